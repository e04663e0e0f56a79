"""Which files are one run, and what each run is called.

Replies to different rows that were asked alike are shards. Runs are seeds of one run only if they were given one name,
or if their requests differ only in their `seed`. Any other file is a run of its own.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from os.path import abspath
from pathlib import Path
from typing import Any, NamedTuple

from ..audit.audit import audited
from ..errors import InputError, brief
from ..inputs.cells import to_key
from ..inputs.formats.input_file import require_file
from ..inputs.formats.result_files import read_predictions
from ..inputs.ordering import NUMBER, natural_key
from ..inputs.table import Table
from ..pipeline.read import GoldSource
from ..pipeline.report import describe_inference, report_whole
from ..runs.replies import MARK as REPLIES_MARK
from ..runs.replies import reference_rows, settings_of
from ..runs.saved import as_result, begins_with, is_result, is_saved, read_result
from ..scoring.likeness import why_not_seeds
from ..scoring.result import Result
from ..tasks.metrics import METRICS, Metrics


class _Scored(NamedTuple):
    # One file, or the shards of a run.
    files: list[Path]
    result: Result


def named_results(given: Any, caller: str) -> list[Result]:
    """Of a dict of name to result, or of paths. A path or a list may stand for a result."""
    if isinstance(given, Mapping) and given and not is_result(given):
        results = [result for name, own in given.items() for result in _results_named(str(name), own)]
        return _in_natural_order(_without_repeats(results))
    paths = _as_list(given)
    if not all(isinstance(path, (str, PathLike)) for path in paths):
        raise InputError(f"{caller}() takes results by name, as in {{'mine': result}}, but got {brief(given)}.")
    return open_results(run_files(list(map(Path, paths)), lambda _: None), GoldSource())


def _as_list(given: Any) -> Sequence[Any]:
    return given if isinstance(given, (list, tuple)) and given else [given]


def _results_named(name: str, given: Any) -> list[Result]:
    paths = [Path(run) for run in _as_list(given) if isinstance(run, (str, PathLike))]
    results = [open_result(run, name) for run in _as_list(given) if not isinstance(run, (str, PathLike))]
    scored = _score_files(run_files(paths, lambda _: None), GoldSource())
    return results + [each.result.named(name) for each in scored]


def open_result(run: Any, name: str | None = None) -> Result:
    """Of a result, or of the path of a saved one."""
    if isinstance(run, (str, PathLike)):
        (result,) = open_results([Path(run)], GoldSource())
        return result.named(name or result.name)
    if not is_result(run):
        raise InputError(f"{brief(name or 'The run')} is {brief(run)}, which is not the result of a metric.")
    return as_result(run, name or "")


def open_results(
    files: Sequence[Path], gold: GoldSource, by: Sequence[str] | None = None, metrics: Metrics = METRICS
) -> list[Result]:
    """Saved results as they are, and replies scored with their own settings. The seeds of a run share its name."""
    scored = _score_files(files, gold, by, metrics)
    names = _names_of_unnamed(scored)
    results = [result.named(result.name or names[files[0]]) for files, result in scored]
    return _in_natural_order(_without_repeats(results))


def _score_files(
    files: Sequence[Path], gold: GoldSource, by: Sequence[str] | None = None, metrics: Metrics = METRICS
) -> list[_Scored]:
    """In the order of the files. A result has a name only if its user gave it one."""
    scored = [_Scored([file], read_result(file, metrics)) for file in files if is_saved(file)]
    saved = {each.files[0] for each in scored}
    tables = {file: _read_replies(file) for file in files if file not in saved}
    asked_alike = defaultdict(list)
    for file, table in tables.items():
        asked_alike[_way_of_asking(table)].append(file)
    for alike in asked_alike.values():
        for shards in _grouped(alike, lambda group: _are_shards([tables[file] for file in group])):
            scored.append(_score_shards({file: tables[file] for file in shards}, gold, by, metrics))
    return sorted(scored, key=lambda each: files.index(each.files[0]))


def _read_replies(file: Path) -> Table:
    (table,) = read_predictions([file])
    if REPLIES_MARK not in table.names:
        raise InputError(
            f"{file} is neither a saved result nor a replies file of `gui-eval run`. "
            "Score it first, with `gui-eval score --save`."
        )
    return table


def _way_of_asking(replies: Table) -> str:
    # A server may refuse a field to one shard only.
    settings = {name: value for name, value in settings_of(replies).items() if name != "adapted"}
    return repr((settings, reference_rows(replies)))


def _grouped(files: Sequence[Path], are_one: Callable[[Sequence[Path]], bool]) -> list[Sequence[Path]]:
    """All the files together if they are one run; else those of each folder if these are; else each on its own."""
    if are_one(files):
        return [files]
    groups: list[Sequence[Path]] = []
    for folder in dict.fromkeys(file.parent for file in files):
        neighbours = [file for file in files if file.parent == folder]
        groups += [neighbours] if are_one(neighbours) else [[file] for file in neighbours]
    return groups


def _are_shards(tables: Sequence[Table]) -> bool:
    ids = [set(table.keys or [None]) for table in tables]
    count = sum(map(len, ids))
    return len(set().union(*ids)) == count and count <= (reference_rows(tables[0]) or math.inf)


def _score_shards(
    shards: Mapping[Path, Table], gold: GoldSource, by: Sequence[str] | None, metrics: Metrics
) -> _Scored:
    files = list(shards)
    try:
        result = report_whole(audited(gold.beside(list(shards.values()), metrics), {"by": by}))
    except InputError as error:
        raise error.at(files[0]) from None
    remarks = []
    if len(files) > 1:
        listed = ", ".join(map(str, files[:3])) + (", ..." if len(files) > 3 else "")
        remarks.append(f"{listed} are shards of one run, and were scored together.")
    if said := describe_inference(result["reading"].get("inferred")):
        remarks.append(f"{files[0]}: {said}.")
    return _Scored(files, replace(result, remarks=remarks))


def _seeds_together(scored: Sequence[_Scored]) -> list[list[_Scored]]:
    """The runs, each as a list of its seeds."""
    if not any("seed" in each.result["settings"] for each in scored):
        return [[each] for each in scored]
    by_file = {each.files[0]: each for each in scored}
    alike: list[list[Path]] = []
    for file, each in by_file.items():
        group = next((group for group in alike if _differ_only_in_seed(each.result, by_file[group[0]].result)), None)
        if group is None:
            alike.append([file])
        else:
            group.append(file)

    def have_own_seeds(files: Sequence[Path]) -> bool:
        return len({repr(by_file[file].result["settings"].get("seed")) for file in files}) == len(files)

    return [[by_file[file] for file in seeds] for group in alike for seeds in _grouped(group, have_own_seeds)]


def _differ_only_in_seed(own: Result, theirs: Result) -> bool:
    if "served_model" not in own["settings"]:
        return False
    if (own["metric"], own["benchmark"]) != (theirs["metric"], theirs["benchmark"]):
        return False
    if own["settings"].get("model_digest") != theirs["settings"].get("model_digest"):
        return False
    return not why_not_seeds(own.metric, own, theirs)


def _names_of_unnamed(scored: Sequence[_Scored]) -> dict[Path, str]:
    """By first file. Each run takes the shortest of its possible names that no other run on its benchmark has."""
    runs = _seeds_together([each for each in scored if not each.result.name])
    given = [(each.result.name, _benchmark_of(each.result)) for each in scored if each.result.name]
    candidates = [_possible_names(run, scored) for run in runs]
    benchmarks = [_benchmark_of(run[0].result) for run in runs]
    while True:
        claims = Counter([*given, *((names[0], key) for names, key in zip(candidates, benchmarks, strict=True))])
        # A name that clashes on one benchmark is given up on all, so that a run's row stays whole.
        clashing = {name for (name, _), count in claims.items() if count > 1}
        yielding = [names for names in candidates if names[0] in clashing and len(names) > 1]
        if not yielding:
            return {each.files[0]: names[0] for run, names in zip(runs, candidates, strict=True) for each in run}
        for names in yielding:
            del names[0]


def _benchmark_of(result: Result) -> str:
    return str(result["benchmark"] or result["metric"])


def _possible_names(run: Sequence[_Scored], everything: Sequence[_Scored]) -> list[str]:
    """The file's name, its folder's, and then ever more of its path."""
    files = [file for each in run for file in each.files]
    path = Path(abspath(files[0]))
    parts = (*path.parent.parts[1:], path.stem)
    longer = ["/".join(parts[-count:]) for count in range(2, len(parts) + 1)]
    # `run` names the files of an output folder after their benchmarks, which says nothing of whose they are.
    is_named_by_run = path.stem == _benchmark_of(run[0].result).replace(":", "_")
    model = _served_model(run[0])
    if model and (len(files) > 1 or is_named_by_run):
        own = [model] if _is_models_only_place(files, model, everything) else []
        return [*own, path.parent.name, path.stem, *longer, str(path)]
    return [path.stem, path.parent.name, *longer, str(path)]


def _served_model(scored: _Scored) -> str | None:
    return to_key(scored.result["settings"].get("served_model"))


def _is_models_only_place(files: Sequence[Path], model: str, everything: Sequence[_Scored]) -> bool:
    """Checkpoints are often served under one name, and then only their folders tell them apart."""
    folders = {file.parent for each in everything if _served_model(each) == model for file in each.files}
    return folders <= {file.parent for file in files}


def _without_repeats(results: Sequence[Result]) -> list[Result]:
    """A copy of a named result is no second seed. Without samples, two seeds may well have equal figures."""
    kept: list[Result] = []
    for result in results:
        twins = [at for at, other in enumerate(kept) if other.name == result.name and other.content == result.content]
        if twins and "samples" in result:
            kept[twins[0]] = replace(kept[twins[0]], remarks=[f"{result.name}: a copy of one result counts once."])
        else:
            kept.append(result)
    return kept


def _in_natural_order(results: Sequence[Result]) -> list[Result]:
    """Names that differ only in their numbers stand together, by those numbers. The others keep their order."""
    families = {result.name: re.sub(NUMBER, "0", result.name) for result in results}
    order = list(dict.fromkeys(families.values()))
    return sorted(results, key=lambda result: (order.index(families[result.name]), natural_key(result.name)))


def run_files(paths: Sequence[Path], tell: Callable[[str], None]) -> list[Path]:
    """The files, and the saved results and replies files within the folders; each once."""
    return list({file.resolve(): file for path in paths for file in _run_files(path, tell)}.values())


def _run_files(path: Path, tell: Callable[[str], None]) -> list[Path]:
    if not path.is_dir():
        require_file(path)
        return [path]
    found = []
    for file in sorted(_json_files(path)):
        if is_saved(file) or begins_with(file, REPLIES_MARK):
            found.append(file)
        else:
            tell(f"passed over {file}, which is neither a saved result nor a replies file of `gui-eval run`")
    if not found:
        raise InputError(f"{path} holds no saved result and no replies file. Write one with `gui-eval score --save`.")
    return found


def _json_files(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.suffix.lower() in (".json", ".jsonl") and file.is_file() and not is_hidden:
            yield file
