"""The commands that put a benchmark before a model: run, harness and prepare."""

import argparse
import importlib
import json
import os
from pathlib import Path
from typing import Any

from ..catalog.benchmarks import find_config
from ..errors import InputError
from ..keywords import keywords_of, picked
from ..models.convention import Coordinates
from ..report.escaping import for_terminal
from ..runs.records import Record
from ..runs.run_inputs import loader_keywords
from ..scoring.grounding import GroundingSettings
from ..scoring.metrics import Metrics
from ..scoring.summary import summarise
from ..scoring.verdicts import Verdicts
from . import options
from .options import Command, number_from, tell
from .scoring import print_run


class _Default(float):
    """A number that the user did not give, and that a recipe therefore overrides."""


def _run_arguments(parser: argparse.ArgumentParser, metrics: Metrics) -> None:
    parser.add_argument("datasets", nargs="*", metavar="NAME:CONFIG", help="such as mmbench_gui:l2, or a YAML file")
    parser.add_argument(
        "--output", required=True, metavar="FILE.jsonl|DIR", help="a folder gets a file for each data set; resumed"
    )
    parser.add_argument("--limit", type=number_from(1, int), metavar="N", help="only the first N rows")
    parser.add_argument("--shard", type=_shard, default=(1, 1), metavar="I/N", help="every Nth row; I runs from 1 to N")
    parser.add_argument("--json", action="store_true", help="print the result dict and nothing else")

    group = parser.add_argument_group("server (its key, if it needs one, is read from OPENAI_API_KEY)")
    group.add_argument("--base-url", required=True, metavar="URL", help="such as http://localhost:8000/v1")
    group.add_argument("--served-model", required=True, metavar="NAME", help="the model's name on that server")
    group.add_argument(
        "--concurrency", type=number_from(1, int), default=8, metavar="N", help="requests at once (default: 8)"
    )
    group.add_argument("--timeout", type=number_from(0.001, float), default=600, metavar="SECONDS", help="default: 600")
    group.add_argument(
        "--retries", type=number_from(0, int), default=3, metavar="N", help="of each request (default: 3)"
    )

    group = parser.add_argument_group("request")
    _add_prompt_arguments(group)
    group.add_argument("--extra-body", type=_json, metavar="JSON", help="""more fields, such as '{"top_k": 1}'""")
    group.add_argument(
        "--temperature", type=_temperature, default=_Default(0), metavar="T|none", help="default: the recipe's, or 0"
    )
    group.add_argument("--max-tokens", type=number_from(1, int), metavar="N", help="of a reply (default: the server's)")
    group.add_argument(
        "--resize", action="store_true", help="send screenshots at the size that the preset's rule gives"
    )
    group.add_argument("--zoom", type=_ratio, metavar="RATIO", help="ask again on a crop of this share of each side")
    group.add_argument("--circular", action="store_true", help="ask each question in every rotation of its options")
    group.add_argument("--attempts", type=number_from(1, int), metavar="K", help="ask K times, for pass@k and a vote")

    options.add_loader_arguments(parser.add_argument_group("benchmarks (DIR may hold a folder for each)"))
    group = parser.add_argument_group("your own rows, instead of a benchmark")
    group.add_argument("--references", type=Path, metavar="FILE", help="rows with image_path, instruction and gold")
    group.add_argument("--images", type=Path, metavar="DIR", help="their screenshots (default: the file's folder)")
    group.add_argument("--metric", metavar="NAME", help="such as grounding, if the columns do not tell")
    others = [name for name in keywords_of(GroundingSettings) if not name.startswith("reference_")]
    options.add_setting_arguments(group, GroundingSettings, skip=others)
    options.add_setting_arguments(
        parser.add_argument_group("coordinates (by default, the served name's preset)"), Coordinates
    )


def _add_prompt_arguments(group: argparse._ActionsContainer) -> None:
    group.add_argument("--recipe", metavar="FILE", help="YAML with messages and request fields, or an example's name")
    group.add_argument("--system", metavar="TEXT", help="a system message, in place of the recipe's")
    group.add_argument("--template", metavar="TEXT", help="your own wording, with fields such as {question}")


def _run(args: argparse.Namespace) -> int:
    from ..inference.asking import evaluate
    from ..inference.evaluation import planned_for_server

    flags = {name: value for name, value in vars(args).items() if not isinstance(value, _Default)}
    plans, ask = planned_for_server(args.base_url, flags, tell)
    results: dict[str, Any] = {}

    def show_result(name: str, verdicts: Verdicts) -> None:
        result = summarise(verdicts)
        if len(plans) > 1 and args.json:
            results[name] = result
            for warning in result["warnings"]:
                tell(f"warning: {warning}")
            return
        if len(plans) > 1:
            print(f"\n== {name} ==")
        print_run(Record.of(result), "json" if args.json else None)

    failed = evaluate(plans, ask, tell, show_result)
    if results:
        print(json.dumps(results, indent=2))
    return 1 if failed else 0


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        # The value is not quoted, since it may hold a key.
        raise argparse.ArgumentTypeError("""this is not JSON such as '{"top_k": 1}'""") from None


def _temperature(text: str) -> float | None:
    return None if text.lower() == "none" else number_from(0, float)(text)


def _ratio(text: str) -> float:
    if not 0 < float(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share between 0 and 1, such as 0.5")
    return float(text)


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a shard such as 1/4; they are counted from 1 to N")
    return int(index), int(count)


RUN = Command(
    "Ask a served model about every row of benchmarks or of your own file, store its replies, and score them.",
    _run_arguments,
    _run,
)


_HARNESS_MODULES = {"lmms-eval": "lmms", "vlmevalkit": "vlmevalkit"}


def _harness_arguments(parser: argparse.ArgumentParser, metrics: Metrics) -> None:
    parser.add_argument("harness", choices=_HARNESS_MODULES, help="it must be installed")
    parser.add_argument("arguments", nargs="+", metavar="ARGUMENT", help="the harness's own, after --")

    group = parser.add_argument_group("benchmark")
    group.add_argument(
        "--dataset", nargs="+", action="extend", required=True, metavar="NAME:CONFIG", help="such as mmbench_gui:l2"
    )
    options.add_loader_arguments(group)

    _add_prompt_arguments(parser.add_argument_group("prompt"))
    options.add_setting_arguments(parser.add_argument_group("coordinates"), Coordinates)


def _harness(args: argparse.Namespace) -> int:
    from ..harnesses.task import Task
    from ..inference.recipe import Recipe

    recipe = Recipe.of(args.recipe, template=args.template, system=args.system)
    if unsent := [*recipe.request, *recipe.image_fields]:
        tell(f"warning: the harness makes the requests, so the recipe's {', '.join(unsent)} will not be sent.")
    coordinates = picked(Coordinates, vars(args))
    loaded = (Task.load(dataset, loader_keywords(vars(args)), recipe, coordinates) for dataset in args.dataset)
    tasks = list({task.name: task for task in loaded}.values())
    importlib.import_module(f"..harnesses.{_HARNESS_MODULES[args.harness]}", __package__).launch(tasks, args.arguments)
    if os.environ.get("RANK", "0") != "0":
        # Of several processes, only the first scores.
        return 0
    for task in tasks:
        if task.result:
            print(f"\n{task.config.id}")
            print_run(Record.of(task.result))
        else:
            # Both harnesses log a failure and then end as if all were well.
            tell(f"{task.config.id} was not scored. The harness's log above says why.")
    return 0 if all(task.result for task in tasks) else 1


HARNESS = Command(
    "Run benchmarks inside lmms-eval or VLMEvalKit, with our prompts and our scoring.", _harness_arguments, _harness
)


def _prepare_arguments(parser: argparse.ArgumentParser, metrics: Metrics) -> None:
    parser.add_argument("dataset", metavar="NAME:CONFIG", help="such as mmbench_gui:l1 or andesui:grounding")
    parser.add_argument(
        "--output", required=True, type=Path, metavar="FOLDER", help="where to write; for vlmevalkit also a .tsv file"
    )
    parser.add_argument("--format", choices=("parquet", "vlmevalkit"), default="parquet", help="default: parquet")
    parser.add_argument("--no-images", dest="images", action="store_false", help="leave out the screenshots")
    options.add_overwrite(parser)
    options.add_loader_arguments(parser)
    group = parser.add_argument_group("prompts (for vlmevalkit)")
    _add_prompt_arguments(group)
    options.add_setting_arguments(group, Coordinates)


def _prepare(args: argparse.Namespace) -> None:

    declared = find_config(args.dataset)
    from ..data.prepare import prepare_folder
    from ..inference.recipe import Recipe
    from ..inference.vlmevalkit_tsv import prepare_tsv

    keywords = loader_keywords(vars(args)) | {"images": args.images, "overwrite": args.overwrite}
    recipe = Recipe.of(args.recipe, template=args.template, system=args.system)
    coordinates = picked(Coordinates, vars(args))
    if args.format == "vlmevalkit":
        for path, count in prepare_tsv(declared, args.output, recipe, coordinates, **keywords).items():
            print(for_terminal(f"Wrote {count:,} rows to {path}"))
        if not recipe.is_image_and_text:
            tell("warning: a TSV holds one text, after the image. The recipe's texts are joined, and the rest is lost.")
        return
    if (recipe, coordinates) != (Recipe(), Coordinates()):
        raise InputError("Parquet holds no prompts. Add --format vlmevalkit, or leave out the flags for prompts.")
    counts = prepare_folder(declared, args.output, **keywords)
    rows = " and ".join(f"{count:,} {split} rows" for split, count in counts.items())
    print(for_terminal(f"Wrote {rows} to {args.output}. Open them with:"))
    print(for_terminal(f"datasets.load_dataset({str(args.output.absolute())!r}, {declared.name!r}, split='test')"))


PREPARE = Command(
    "Write a data set as a self-contained folder of Parquet, or as a VLMEvalKit TSV.", _prepare_arguments, _prepare
)
