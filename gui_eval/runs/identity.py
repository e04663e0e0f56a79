"""Which files are one run, and what each run is called.

Replies to different rows that were asked alike are shards. Runs are seeds of one run only if they were given one name,
or if their requests differ only in their `seed`. Any other file is a run of its own.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from os import PathLike
from os.path import abspath
from pathlib import Path
from typing import Any, NamedTuple

from ..api import is_result, upgraded
from ..errors import InputError, brief
from ..files.input_file import require_file
from ..rows.cells import to_key
from ..rows.table import Table
from ..scoring.comparison import NUMBER, natural_key
from .records import Record, record_of, why_not_seeds
from .replies import MARK as REPLIES_MARK
from .replies import reference_rows, settings_of
from .result_files import read_predictions
from .run_inputs import RunInputs
from .saved import begins_with, is_saved, read_record


class _Scored(NamedTuple):
    # One file, or the shards of a run.
    files: list[Path]
    record: Record


def named_records(results: Any, caller: str) -> list[Record]:
    """Of a dict of name to result, or of paths. A path or a list may stand for a result."""
    if isinstance(results, Mapping) and results and not is_result(results):
        records = [record for name, given in results.items() for record in _records_named(str(name), given)]
        return _in_natural_order(_without_repeats(records))
    paths = _as_list(results)
    if not all(isinstance(path, (str, PathLike)) for path in paths):
        raise InputError(f"{caller}() takes results by name, as in {{'mine': result}}, but got {brief(results)}.")
    return open_records(run_files(list(map(Path, paths)), lambda _: None), RunInputs())


def _as_list(given: Any) -> Sequence[Any]:
    return given if isinstance(given, (list, tuple)) and given else [given]


def _records_named(name: str, given: Any) -> list[Record]:
    paths = [Path(run) for run in _as_list(given) if isinstance(run, (str, PathLike))]
    records = [as_record(run, name) for run in _as_list(given) if not isinstance(run, (str, PathLike))]
    scored = _score_files(run_files(paths, lambda _: None), RunInputs())
    return records + [each.record._replace(name=name) for each in scored]


def as_record(run: Any, name: str | None = None) -> Record:
    """Of a result, or of the path of a saved one."""
    if isinstance(run, (str, PathLike)):
        (record,) = open_records([Path(run)], RunInputs())
        return record._replace(name=name or record.name)
    if not is_result(run):
        raise InputError(f"{brief(name or 'The run')} is {brief(run)}, which is not the result of a metric.")
    return Record.of(upgraded(run), name or "")


def open_records(files: Sequence[Path], inputs: RunInputs, by: Sequence[str] | None = None) -> list[Record]:
    """Saved results as they are, and replies scored with their own settings. The seeds of a run share its name."""
    scored = _score_files(files, inputs, by)
    names = _names_of_unnamed(scored)
    records = [record._replace(name=record.name or names[files[0]]) for files, record in scored]
    return _in_natural_order(_without_repeats(records))


def _score_files(files: Sequence[Path], inputs: RunInputs, by: Sequence[str] | None = None) -> list[_Scored]:
    """In the order of the files. A record has a name only if its user gave it one."""
    scored = [_Scored([file], read_record(file, inputs.metrics)) for file in files if is_saved(file)]
    saved = {each.files[0] for each in scored}
    tables = {file: _read_replies(file) for file in files if file not in saved}
    asked_alike = defaultdict(list)
    for file, table in tables.items():
        asked_alike[_way_of_asking(table)].append(file)
    for alike in asked_alike.values():
        for shards in _grouped(alike, lambda group: _are_shards([tables[file] for file in group])):
            scored.append(_score_shards({file: tables[file] for file in shards}, inputs, by))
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


def _score_shards(shards: Mapping[Path, Table], inputs: RunInputs, by: Sequence[str] | None) -> _Scored:
    files = list(shards)
    try:
        record = record_of(inputs.open(list(shards.values())).judge(by=by), "")
    except InputError as error:
        raise error.at(files[0]) from None
    if len(files) > 1:
        listed = ", ".join(map(str, files[:3])) + (", ..." if len(files) > 3 else "")
        record = record._replace(remarks=[f"{listed} are shards of one run, and were scored together."])
    return _Scored(files, record)


def _seeds_together(scored: Sequence[_Scored]) -> list[list[_Scored]]:
    """The runs, each as a list of its seeds."""
    if not any("seed" in each.record.result["settings"] for each in scored):
        return [[each] for each in scored]
    by_file = {each.files[0]: each for each in scored}
    alike: list[list[Path]] = []
    for file, each in by_file.items():
        group = next((group for group in alike if _differ_only_in_seed(each.record, by_file[group[0]].record)), None)
        if group is None:
            alike.append([file])
        else:
            group.append(file)

    def have_own_seeds(files: Sequence[Path]) -> bool:
        return len({repr(by_file[file].record.result["settings"].get("seed")) for file in files}) == len(files)

    return [[by_file[file] for file in seeds] for group in alike for seeds in _grouped(group, have_own_seeds)]


def _differ_only_in_seed(record: Record, other: Record) -> bool:
    own, theirs = record.result, other.result
    if "served_model" not in own["settings"]:
        return False
    if (own["metric"], own["benchmark"]) != (theirs["metric"], theirs["benchmark"]):
        return False
    if own["settings"].get("model_digest") != theirs["settings"].get("model_digest"):
        return False
    return not why_not_seeds(record.metric, own, theirs)


def _names_of_unnamed(scored: Sequence[_Scored]) -> dict[Path, str]:
    """By first file. Each run takes the shortest of its possible names that no other run on its benchmark has."""
    runs = _seeds_together([each for each in scored if not each.record.name])
    given = [(each.record.name, _benchmark_of(each.record)) for each in scored if each.record.name]
    candidates = [_possible_names(run, scored) for run in runs]
    benchmarks = [_benchmark_of(run[0].record) for run in runs]
    while True:
        claims = Counter([*given, *((names[0], key) for names, key in zip(candidates, benchmarks, strict=True))])
        # A name that clashes on one benchmark is given up on all, so that a run's row stays whole.
        clashing = {name for (name, _), count in claims.items() if count > 1}
        yielding = [names for names in candidates if names[0] in clashing and len(names) > 1]
        if not yielding:
            return {each.files[0]: names[0] for run, names in zip(runs, candidates, strict=True) for each in run}
        for names in yielding:
            del names[0]


def _benchmark_of(record: Record) -> str:
    return str(record.result["benchmark"] or record.result["metric"])


def _possible_names(run: Sequence[_Scored], everything: Sequence[_Scored]) -> list[str]:
    """The file's name, its folder's, and then ever more of its path."""
    files = [file for each in run for file in each.files]
    path = Path(abspath(files[0]))
    parts = (*path.parent.parts[1:], path.stem)
    longer = ["/".join(parts[-count:]) for count in range(2, len(parts) + 1)]
    # `run` names the files of an output folder after their benchmarks, which says nothing of whose they are.
    is_named_by_run = path.stem == _benchmark_of(run[0].record).replace(":", "_")
    model = _served_model(run[0])
    if model and (len(files) > 1 or is_named_by_run):
        own = [model] if _is_models_only_place(files, model, everything) else []
        return [*own, path.parent.name, path.stem, *longer, str(path)]
    return [path.stem, path.parent.name, *longer, str(path)]


def _served_model(scored: _Scored) -> str | None:
    return to_key(scored.record.result["settings"].get("served_model"))


def _is_models_only_place(files: Sequence[Path], model: str, everything: Sequence[_Scored]) -> bool:
    """Checkpoints are often served under one name, and then only their folders tell them apart."""
    folders = {file.parent for each in everything if _served_model(each) == model for file in each.files}
    return folders <= {file.parent for file in files}


def _without_repeats(records: Sequence[Record]) -> list[Record]:
    """A copy of a named result is no second seed. Without samples, two seeds may well have equal figures."""
    kept: list[Record] = []
    for record in records:
        twins = [at for at, other in enumerate(kept) if other.name == record.name and other.result == record.result]
        if twins and "samples" in record.result:
            kept[twins[0]] = kept[twins[0]]._replace(remarks=[f"{record.name}: a copy of one result counts once."])
        else:
            kept.append(record)
    return kept


def _in_natural_order(records: Sequence[Record]) -> list[Record]:
    """Names that differ only in their numbers stand together, by those numbers. The others keep their order."""
    families = {record.name: re.sub(NUMBER, "0", record.name) for record in records}
    order = list(dict.fromkeys(families.values()))
    return sorted(records, key=lambda record: (order.index(families[record.name]), natural_key(record.name)))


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
