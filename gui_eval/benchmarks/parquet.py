"""Parquet with the screenshots inside: writes a loader's rows so, and reads a release that is kept so."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError

_GROUP_ROWS = 100
_GROUP_BYTES = 128 * 2**20
# Only the image is described. The rest follows from the Arrow types, whereas the description that `datasets` 4 and
# later write for a list cannot be read by 3.6.
_IMAGE_METADATA = {"huggingface": json.dumps({"info": {"features": {"image": {"_type": "Image"}}}})}


def write_parquet(table: pa.Table, path: Path) -> None:
    if "image" not in table.column_names:
        pq.write_table(table.replace_schema_metadata(None), path)
        return
    table = table.replace_schema_metadata(_IMAGE_METADATA)
    files, names = [image["path"] for image in table["image"].to_pylist()], table["image_path"].to_pylist()
    position, field = table.column_names.index("image"), table.schema.field("image")
    # With room in its dictionary, a row group stores a screenshot once, however many of its rows show it.
    with pq.ParquetWriter(path, table.schema, dictionary_pagesize_limit=2 * _GROUP_BYTES) as writer:
        for rows in _row_groups(files):
            images = pa.array(
                [{"bytes": Path(files[row]).read_bytes(), "path": names[row]} for row in rows], field.type
            )
            writer.write_table(table.slice(rows.start, len(rows)).set_column(position, field, images))


def embedded_images(path: Path, column: str = "image") -> Iterator[bytes | None]:
    """Each row's screenshot, a few at a time. None for a row that has none."""
    try:
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(batch_size=16, columns=[column]):
                for cell in batch.column(column).to_pylist() if batch.num_columns else [None] * len(batch):
                    data = cell.get("bytes") if isinstance(cell, dict) else cell
                    yield data if isinstance(data, bytes) else None
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: its screenshots cannot be read ({error}). Download it again.") from None


def _row_groups(files: list[str]) -> Iterator[range]:
    """Small ones, since both this writer and a reader hold a whole group in memory."""
    start = byte_count = 0
    for row, size in enumerate(map(os.path.getsize, files)):
        if row > start and (row - start == _GROUP_ROWS or byte_count + size > _GROUP_BYTES):
            yield range(start, row)
            start, byte_count = row, 0
        byte_count += size
    yield range(start, len(files))
