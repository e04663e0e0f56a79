"""Several files as the shards of one run."""

from collections.abc import Callable, Hashable, Sequence

from ..errors import InputError
from .fields import RANKED_NAMES, USUAL_NAMES, Fields
from .table import Table, to_keys


def stacked(tables: Sequence[Table], fields: Fields | None = None) -> Table:
    """Tables whose columns differ get standard names first. With `fields`, only the metric's own gold is looked for."""
    if len(tables) == 1:
        return tables[0]
    if len({frozenset(table.names) for table in tables}) == 1:
        return Table.stack(tables)
    if fields is None:
        # A generic name could be any metric's gold, and has to stay generic.
        own = [field for field in RANKED_NAMES if _is_named_so(field, tables)]
    else:
        own = [field for field in RANKED_NAMES if field in (fields.gold, *fields.answer)]
    others = [field for field in USUAL_NAMES if field not in RANKED_NAMES]
    return Table.stack([table.standardised((*others, *own, "grounding_type")) for table in tables])


def _is_named_so(field: str, tables: Sequence[Table]) -> bool:
    return any(field in "".join(table.columns_for(field)) for table in tables)


def require_one_run(shards: Sequence[Table], subjects_of: Callable[[Table], Sequence[Hashable]]) -> None:
    """`subjects_of` gives what tells each row of a shard from all others.

    A benchmark asks a few questions twice, so only a file that mostly repeats earlier ones is another run.
    """
    if len(shards) == 1:
        return
    first_seen: dict[Hashable, int] = {}
    for at, shard in enumerate(shards):
        subjects = subjects_of(shard)
        earlier = [first_seen[subject] for subject in subjects if subject in first_seen]
        if earlier and 2 * len(earlier) > min(len(subjects), len(shards[earlier[0]])):
            raise InputError(
                f"{origin_of(shard)}: its questions are repeated from {origin_of(shards[earlier[0]])}, so "
                "these are different runs, and not shards of one. Score each on its own, or use `gui-eval compare A B`."
            )
        first_seen = dict.fromkeys(subjects, at) | first_seen


def keys_in(table: Table, *fields: str) -> list[list[str | None]]:
    """Those of the fields that the table has, each as a column of keys."""
    return [to_keys(column) for column in map(table.get, fields) if column is not None]


def origin_of(table: Table) -> str:
    first, last = (place.rpartition(", ")[0] or place for place in map(table.place, (0, len(table) - 1)))
    return first if first == last else f"{first} to {last}"
