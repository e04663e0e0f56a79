"""The short path of episodes, which have no replies and may have no gold: their part of `resolve`, and their `pair`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..inputs.cells import trailing_paths
from ..inputs.fields import CRASHED, Fields
from ..inputs.joins import Pairing
from ..inputs.pairing import pairings
from ..inputs.repeats import first_rows
from ..inputs.shards import keys_in, require_one_run, stacked
from ..inputs.table import Table, to_keys
from ..inputs.ways import POSITION, SAME_ROW
from ..scoring.cases import Cases
from ..settings import Settings
from ..tasks.eqa.strictness import require_one_row_a_task, with_crashes_marked, with_one_outcome, with_task_ids
from .pair import beside_references, other_answers, other_questions, with_missing_settled, without_rows
from .values import Arrangement, Reading


def resolve_episodes(shards: Sequence[Table], gold: Table | None, fields: Fields, settings: Settings) -> Arrangement:
    require_one_run(shards, lambda shard: list(zip(*keys_in(shard, *fields.key), strict=True)) if shard.keys else [])
    episodes = stacked(shards, fields)
    is_id_named = "id" in episodes.explicit_fields
    episodes = with_task_ids(episodes if gold is None else _with_task_paths(episodes, gold), not (gold and gold.keys))
    require_one_row_a_task(episodes)
    episodes, findings = with_one_outcome(episodes)
    episodes, pair_by = with_crashes_marked(episodes), settings.pair_by
    if gold is None:
        no_gold = Table([], episodes.column, len(episodes), episodes.place)
        return Arrangement([Pairing(SAME_ROW, episodes, no_gold)], findings=findings)
    # An episode's id puts it in order. Its task may be given without one, unless the id is all that finds it.
    if episodes.keys and not gold.keys and not is_id_named and len(episodes) == len(gold):
        pair_by = pair_by or POSITION
    return Arrangement(pairings(episodes, gold, fields, pair_by, settings.ignore_extra)[:1], findings=findings)


def pair_episodes(reading: Reading) -> Cases:
    """One episode for each task. One that crashed, or that a task lacks, is missing."""
    cases = beside_references(reading)
    cases = replace(cases, missing=cases.missing | crashed(cases))
    return with_missing_settled(_without_copies(cases), reading.settings.only_predicted)


def crashed(cases: Cases) -> np.ndarray:
    if CRASHED not in cases.answers.names:
        return np.zeros(len(cases), dtype=bool)
    return np.array(list(map(bool, cases.answers.column(CRASHED))))


def _without_copies(cases: Cases) -> Cases:
    """Episodes that only share an id may be of different platforms, and are checked where they are put in order."""
    firsts = first_rows(cases.source_of("id"))
    if not firsts or other_questions(cases, firsts) or other_answers(cases, firsts):
        return cases
    return without_rows(cases, firsts)


def _with_task_paths(episodes: Table, tasks: Table) -> Table:
    """A task's id is its file's path; a run calls it `domain/name`, or by the task's own id. Unique matches count."""
    paths = _paths_by_ending(tasks) if episodes.keys else {}
    if not paths:
        return episodes

    def path_of(key: str | None) -> str | None:
        endings = trailing_paths(key.split("/")) if key else []
        # Without its domain, `1` could be any app's first task.
        for ending in endings[:-1] or endings:
            if ending in paths:
                return next(iter(paths[ending])) if len(paths[ending]) == 1 else key
        return key

    return episodes.with_field("id", list(map(path_of, episodes.keys or ())))


def _paths_by_ending(tasks: Table) -> dict[str, set[str]]:
    if (column := tasks.column_named("id")) is None:
        return {}
    task_ids = to_keys(tasks.require("task_id")) if tasks.column_named("task_id") else [None] * len(tasks)
    paths = defaultdict(set)
    for path, task_id in zip(to_keys(tasks.column(column)), task_ids, strict=True):
        if path and path.endswith(".json"):
            *folders, name = path.removesuffix(".json").split("/")
            for ending in (*trailing_paths([*folders, name]), *trailing_paths([*folders, task_id or name])):
                paths[ending].add(path)
    return paths
