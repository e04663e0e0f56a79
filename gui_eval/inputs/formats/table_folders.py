"""A folder as the shards of one table: plain files, partitioned Parquet, or what `save_to_disk` writes."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from ...errors import InputError
from ..ordering import natural_key
from ..table import Table
from .input_file import content_suffix
from .tables import read_table
from .trees import is_hidden

TABLE_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".parquet", ".arrow")
# What Arrow and Spark call the partition of the rows that have no value.
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def in_natural_order(paths: Iterable[Path]) -> list[Path]:
    """So that shard 2 comes before shard 10, as a shell would not have it."""
    return sorted(paths, key=lambda path: [natural_key(part) for part in path.parts])


def table_files(folder: Path) -> list[Path]:
    """Those in the folder itself, and in its partitions."""
    entries = in_natural_order(entry for entry in folder.iterdir() if not is_hidden(entry.name))
    if (folder / "dataset_dict.json").is_file():
        return table_files(_only_split(folder, entries))
    if (folder / "state.json").is_file() and (folder / "dataset_info.json").is_file():
        # The others are what `map` has cached.
        return [entry for entry in entries if entry.match("data-*.arrow")]
    files = [entry for entry in entries if entry.is_file() and content_suffix(entry.name) in TABLE_SUFFIXES]
    partitions = [entry for entry in entries if "=" in entry.name and entry.is_dir() and not entry.is_symlink()]
    return files + [file for partition in partitions for file in table_files(partition)]


def _only_split(folder: Path, entries: list[Path]) -> Path:
    splits = [entry for entry in entries if entry.is_dir()]
    if len(splits) != 1:
        raise InputError(f"{folder} holds the splits {', '.join(split.name for split in splits)}. Name one's folder.")
    return splits[0]


def read_part(file: Path, folder: Path, field: str = "prediction") -> Table:
    """One of `table_files(folder)`. Each partition above it, such as `platform=web`, is a column."""
    table = read_table(file, field)
    for part in file.relative_to(folder).parent.parts:
        name, is_partition, value = map(unquote, part.partition("="))
        if is_partition and name not in table.names:
            table = table.with_column(name, [None if value == _NO_PARTITION else value] * len(table))
    return table
