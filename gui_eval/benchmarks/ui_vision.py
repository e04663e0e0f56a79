"""UI-Vision's element grounding: basic, functional and spatial."""

from dataclasses import replace

from ..errors import InputError
from ..scoring.metric import Reporting
from ..tasks.grounding.metric import GROUNDING
from .declaration import DATA_TYPES, TARGET_COLUMNS, Benchmark, Config, HubRepo, Layout, cell_mean
from .files.annotations import Columns, read_labels, read_names, read_texts
from .files.releases import words_in
from .files.targets import config_files, numbered_within, read_annotations, released_boxes, stem_of, target_columns
from .loader import Loader

UI_VISION_TASKS = {"basic": "Basic", "functional": "Functional", "spatial": "Spatial"}
_FILE_OF_TASK = {task: f"element_grounding_{task}.json" for task in UI_VISION_TASKS}
_UI_VISION_FILES = {"all": list(_FILE_OF_TASK.values())} | {task: [name] for task, name in _FILE_OF_TASK.items()}


class UIVisionLoader(Loader):
    def read_splits(self) -> dict[str, Columns]:
        release, screenshots = self.open_release()
        names = config_files(release, _UI_VISION_FILES, self.config.name, self.annotation_file)
        tasks = {name: self._task_of(name) for name in names}
        table, origins = read_annotations(release, names)
        columns = {
            "index": numbered_within(list(map(stem_of, origins))),
            "instruction": read_texts(table, "prompt_to_evaluate"),
            "data_type": read_labels(table, "element_type", DATA_TYPES),
            "task": [tasks[name] for name in origins],
            "category": read_names(table, "category"),
            # The files' `platform` is the application.
            "app_name": read_names(table, "platform"),
        }
        return {"test": columns | target_columns(table, released_boxes(table), screenshots, names[0])}

    def _task_of(self, name: str) -> str:
        told = {self.config.name}.intersection(UI_VISION_TASKS) or words_in(stem_of(name)).intersection(UI_VISION_TASKS)
        if len(told) != 1:
            raise InputError(f"The name {name} does not tell its task. Load it as one of {', '.join(UI_VISION_TASKS)}.")
        return told.pop()


_ALL = Config(
    "all",
    GROUNDING,
    TARGET_COLUMNS | dict.fromkeys(("data_type", "task", "category", "app_name"), str),
    Reporting(by=("task", "data_type"), also={"cell_mean": cell_mean(task=UI_VISION_TASKS)}, table=("task",)),
    source=HubRepo("ServiceNow/ui-vision"),
    total=5479,
)
UI_VISION = Benchmark(
    name="ui_vision",
    title="UI-Vision",
    loader=UIVisionLoader,
    homepage="https://huggingface.co/datasets/ServiceNow/ui-vision",
    license="mit",
    paper_url="https://arxiv.org/abs/2503.15661",
    citation="""\
@article{nayak2025uivision,
  title   = {{UI-Vision}: A Desktop-centric {GUI} Benchmark for Visual Perception and Interaction},
  author  = {Nayak and others},
  journal = {arXiv:2503.15661},
  year    = {2025}
}
""",
    configs=(
        _ALL,
        *(
            replace(_ALL, name=task, own_reporting=Reporting(by=("data_type",)), total=total)
            for task, total in zip(UI_VISION_TASKS, (1772, 1772, 1935), strict=True)
        ),
    ),
    labels=UI_VISION_TASKS | DATA_TYPES,
    layouts=(
        Layout(
            ("basic", "functional", "spatial"),
            frozenset(
                ("image_path", "image_size", "prompt_to_evaluate", "bbox", "platform", "category", "element_type")
            ),
            needs_name=True,
        ),
    ),
)
