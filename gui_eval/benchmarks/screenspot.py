"""ScreenSpot and ScreenSpot-v2: clicks on phones, desktops and the web."""

import posixpath
import re
from dataclasses import replace

from ..errors import InputError, brief, naming_row
from ..inputs.table import Table
from ..patterns import regex
from ..scoring.metric import Reporting
from ..tasks.grounding.metric import GROUNDING
from .declaration import DATA_TYPES, TARGET_COLUMNS, Benchmark, Config, HubRepo, Layout, cell_mean
from .files.annotations import (
    Columns,
    box_columns,
    known_rows,
    measured_sizes,
    read_image_paths,
    read_labels,
    read_names,
    read_texts,
)
from .files.releases import Release, nearest_files, words_in
from .files.screenshots import Screenshots
from .files.targets import config_files, numbered_within, read_annotations, released_boxes, stem_of, target_columns
from .loader import Loader

SCREENSPOT_PLATFORMS = {"mobile": "Mobile", "desktop": "Desktop", "web": "Web"}
_STEMS = {"v1": "screenspot_{}", "v2": "screenspot_{}_v2"}
_SCREENSPOT_FILES = {
    version: [f"{stem.format(each)}.json" for each in SCREENSPOT_PLATFORMS] for version, stem in _STEMS.items()
}
_PLATFORM_OF_PREFIX = {"mobile": "mobile", "pc": "desktop", "web": "web"}
_SHARD = regex(r"-\d+-of-(\d+)")


class ScreenSpotLoader(Loader):
    def read_splits(self) -> dict[str, Columns]:
        release, screenshots = self.open_release()
        names = self._shards(release) or config_files(
            release, _SCREENSPOT_FILES, self.config.name, self.annotation_file
        )
        table, origins = read_annotations(release, names)
        if names[0].lower().endswith(".parquet"):
            columns = _read_parquet(table, release, names, screenshots)
            platforms = _platforms_of_images(table, columns["image_path"])
            stems = list(map(_STEMS[self.config.name].format, platforms))
        else:
            columns = target_columns(table, released_boxes(table, "xywh"), screenshots, names[0])
            platforms = _platforms_of_files(origins) or _platforms_of_images(table, columns["image_path"])
            stems = list(map(stem_of, origins))
        labels = {
            "instruction": read_texts(table, "instruction"),
            "data_type": read_labels(table, "data_type", DATA_TYPES),
            "platform": platforms,
            "data_source": read_names(table, "data_source"),
        }
        return {"test": {"index": numbered_within(stems)} | columns | labels}

    def _shards(self, release: Release) -> list[str]:
        """The files of a copy in Parquet. They do not tell their version, so those in a folder are taken for v1."""
        if self.annotation_file or (self.config.name == "v2" and self.data_dir is not None):
            return []
        if nearest_files(release, "|".join(map(re.escape, _SCREENSPOT_FILES[self.config.name]))):
            return []
        shards = nearest_files(release, r"data/test-[^/]*\.parquet")
        if shards and (due := _SHARD.search(posixpath.basename(shards[0]))) and int(due[1]) != len(shards):
            raise InputError(f"{release} has {len(shards)} of {int(due[1])} files like {shards[0]}. Download it again.")
        return shards


def _read_parquet(table: Table, release: Release, names: list[str], screenshots: Screenshots) -> Columns:
    """Unlike the authors' files, these have xyxy boxes in 0-1, and hold their screenshots."""
    from .parquet import embedded_images

    if name := table.column_named("file_name"):
        table.choose(["image_path"], name)
    boxes = released_boxes(table, "xyxy", 1)
    columns: Columns = {"image_path": read_image_paths(table)}
    found = []
    for row, data in enumerate(data for name in names for data in embedded_images(release.fetch(name))):
        with naming_row(table.where, row):
            found.append(screenshots.from_bytes(data))
    sizes = measured_sizes(found)
    columns |= {"image": [screenshot.file for screenshot in found], "image_size": known_rows(sizes, int)}
    return columns | box_columns(table, boxes, 1, sizes)


def _platforms_of_files(origins: list[str]) -> list[str] | None:
    told = {name: words_in(stem_of(name)).intersection(SCREENSPOT_PLATFORMS) for name in set(origins)}
    return [min(told[name]) for name in origins] if all(len(words) == 1 for words in told.values()) else None


def _platforms_of_images(table: Table, paths: list[str]) -> list[str]:
    """Not from `data_source`, in which one copy calls 80 mobile and desktop rows `shop`."""
    prefixes = [posixpath.basename(path).partition("_")[0] for path in paths]
    for row, prefix in enumerate(prefixes):
        if prefix not in _PLATFORM_OF_PREFIX:
            raise InputError(
                f"{table.where(row)}: the platform is not known, since {brief(paths[row])} starts with none of "
                "mobile_, pc_ and web_. Keep the screenshots' released names."
            )
    return [_PLATFORM_OF_PREFIX[prefix] for prefix in prefixes]


_V1 = Config(
    "v1",
    GROUNDING,
    TARGET_COLUMNS | dict.fromkeys(("data_type", "platform", "data_source"), str),
    Reporting(
        by=("platform", "data_type", "platform/data_type"),
        also={"cell_mean": cell_mean(platform=SCREENSPOT_PLATFORMS, data_type=DATA_TYPES)},
        table=("platform/data_type",),
    ),
    source=HubRepo("rootsautomation/ScreenSpot"),
    total=1272,
)
SCREENSPOT = Benchmark(
    name="screenspot",
    title="ScreenSpot",
    loader=ScreenSpotLoader,
    homepage="https://github.com/njucckevin/SeeClick",
    license="apache-2.0",
    paper_url="https://arxiv.org/abs/2401.10935",
    citation="""\
@article{cheng2024seeclick,
  title   = {{SeeClick}: Harnessing {GUI} Grounding for Advanced Visual {GUI} Agents},
  author  = {Cheng and others},
  journal = {arXiv:2401.10935},
  year    = {2024}
}
@article{wu2024osatlas,
  title   = {{OS-ATLAS}: A Foundation Action Model for Generalist {GUI} Agents},
  author  = {Wu and others},
  journal = {arXiv:2410.23218},
  year    = {2024}
}
""",
    configs=(_V1, replace(_V1, name="v2", source=HubRepo("OS-Copilot/ScreenSpot-v2"))),
    labels=SCREENSPOT_PLATFORMS | DATA_TYPES,
    layouts=(
        Layout(
            ("v1", "v2"),
            frozenset(("img_filename", "bbox", "instruction", "data_type", "data_source")),
            has_widths=True,
        ),
    ),
)
