"""ScreenSpot-Pro: small targets in professional applications."""

import posixpath
import warnings
from dataclasses import replace

from ..errors import InputError
from ..scoring.metric import Reporting
from ..tasks.grounding.metric import GROUNDING
from .declaration import DATA_TYPES, TARGET_COLUMNS, Benchmark, Config, HubRepo
from .files.annotations import Columns, read_labels, read_names, read_texts
from .files.releases import DATA_DIR, Release, nearest_files
from .files.targets import read_annotations, read_ids, released_boxes, stem_of, target_columns
from .loader import Loader

PRO_GROUPS = ("Dev", "Creative", "CAD", "Scientific", "Office", "OS")
PRO_PLATFORMS = {"windows": "Windows", "macos": "macOS", "linux": "Linux"}
_INSTRUCTIONS = {"en": "instruction", "zh": "instruction_cn"}
_PRO_FILE = rf"[^/]+_({'|'.join(PRO_PLATFORMS)})\.json"
_APPLICATIONS = {
    *("android_studio", "autocad", "blender", "davinci", "eviews", "excel", "fruitloops", "illustrator", "inventor"),
    *("linux_common", "macos_common", "matlab", "origin", "photoshop", "powerpoint", "premiere", "pycharm", "quartus"),
    *("solidworks", "stata", "unreal_engine", "vivado", "vmware", "vscode", "windows_common", "word"),
}


class ScreenSpotProLoader(Loader):
    def read_splits(self) -> dict[str, Columns]:
        release, screenshots = self.open_release()
        names = [self.annotation_file] if self.annotation_file else _find_annotations(release)
        if not self.annotation_file:
            _warn_if_partial(release, names)
        table, _ = read_annotations(release, names)
        columns = {
            "index": read_ids(table),
            "instruction": read_texts(table, _INSTRUCTIONS[self.config.name]),
            "data_type": read_labels(table, "data_type", DATA_TYPES),
            "group": read_labels(table, "group", PRO_GROUPS),
            "platform": read_labels(table, "platform", PRO_PLATFORMS),
            "app_name": read_names(table, "app_name"),
        }
        return {"test": columns | target_columns(table, released_boxes(table), screenshots, names[0])}


def _find_annotations(release: Release) -> list[str]:
    """As in the authors' script, every JSON file in `annotations/` counts."""
    if found := nearest_files(release, f"annotations/{_PRO_FILE}"):
        beside = [name for name in release.files(found[0].count("/")) if name.lower().endswith(".json")]
        return [name for name in beside if posixpath.dirname(name) == posixpath.dirname(found[0])]
    if found := nearest_files(release, _PRO_FILE):
        return found
    raise InputError(
        f"{release} has no files such as annotations/word_macos.json. Pass the release's folder as ", DATA_DIR, "."
    )


def _warn_if_partial(release: Release, names: list[str]) -> None:
    """As after a download that broke off. A folder with none of the released applications is the user's own."""
    absent = sorted(_APPLICATIONS.difference(stem_of(name).rpartition("_")[0] for name in names))
    if 0 < len(absent) < len(_APPLICATIONS):
        warnings.warn(
            f"{release} lacks the annotations of {len(absent)} of the {len(_APPLICATIONS)} applications, such as "
            f"{absent[0]}, so these rows are not the whole benchmark. Download it again.",
            stacklevel=2,
        )


_ENGLISH = Config(
    "en",
    GROUNDING,
    TARGET_COLUMNS | dict.fromkeys(("data_type", "group", "platform", "app_name"), str),
    Reporting(by=("group", "data_type", "group/data_type"), table=("group/data_type", "data_type")),
    source=HubRepo("likaixin/ScreenSpot-Pro", names_tasks=True),
    total=1581,
)
SCREENSPOT_PRO = Benchmark(
    name="screenspot_pro",
    title="ScreenSpot-Pro",
    loader=ScreenSpotProLoader,
    homepage="https://huggingface.co/datasets/likaixin/ScreenSpot-Pro",
    license="mit",
    paper_url="https://arxiv.org/abs/2504.07981",
    citation="""\
@article{li2025screenspotpro,
  title   = {{ScreenSpot-Pro}: {GUI} Grounding for Professional High-Resolution Computer Use},
  author  = {Li and others},
  journal = {arXiv:2504.07981},
  year    = {2025}
}
""",
    configs=(_ENGLISH, replace(_ENGLISH, name="zh")),
    labels={group: group for group in PRO_GROUPS} | PRO_PLATFORMS | DATA_TYPES,
)
