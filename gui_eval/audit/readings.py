"""Where rows can be read in more than one way, scores each way and compares the verdicts.

A reading says which columns hold the fields, how the rows pair, and which convention applies. Names and settings give
the first reading, and a rival differs from it in one choice. Rivals are screened on a few hundred rows. One that is
worth a finding is then tried on the whole run, through the very call that the user would make.
"""

import math
import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, pairwise, product
from typing import Any

import numpy as np

from ..errors import Advice, Finding, InputError, Message, Remedy, brief
from ..inputs.cells import are_same
from ..inputs.column_search import first_cells, fit, rank, usual_columns
from ..inputs.fields import PANDAS_INDEX, SAVED_INDEX, Fields
from ..inputs.named_columns import with_named_columns
from ..inputs.table import Table, to_keys
from ..inputs.values import IMAGE_COLUMNS
from ..inputs.ways import POSITION
from ..patterns import regex
from ..pipeline.attempts import likely_attempts
from ..pipeline.pair import beside_references
from ..pipeline.resolve import Arguments, choose_metric
from ..pipeline.values import Judged, Reading, Rows
from ..scoring.cases import Cases
from ..scoring.metric import Metric
from ..scoring.verdicts import count, percent
from ..tasks.eqa.metric import EQA
from .replies import LIST_THEM
from .rivals import Checks, OtherRule, Rival, is_far_higher

# Keywords -> the verdicts of the whole run, without findings.
Attempt = Callable[[Mapping[str, Any]], Judged]

_SCREENED_ROWS = 256
# With fewer rows, a score says too little about chance.
_FEWEST_FOR_CHANCE = 20
_SHUFFLES, _ROWS_FOR_A_GLANCE = 8, 64
# Each shuffle parses the replies again. A longer one is most likely a loop, and is taken for a miss.
_LONGEST_SHUFFLED = 50_000
# Two readings are nearly the same if they differ in at most this share of the verdicts.
_NEARLY = 0.02
_MOST_COLUMNS = 40
# A refusal is delayed by trying at most about this many rows.
_ROWS_FOR_REMEDIES = 200_000
_BETTER_SHOWN = 3
_STEPS = regex("(?i)step|length|turn|action")
VERDICT_COLUMNS = ("correctness", "is_correct", "correct", "hit")
_VERDICT_WORDS = {
    **dict.fromkeys(("correct", "true", "yes", "right", "hit", "1"), 1.0),
    **dict.fromkeys(("incorrect", "wrong", "wrong_format", "false", "no", "miss", "0"), 0.0),
    "": np.nan,
}


def with_best_pairing(reading: Reading, keywords: Arguments) -> Reading:
    """A wrong pairing cannot flatter a model, so scores may choose it. The ways that they do not rule out stay."""
    ways = reading.arrangement.pairings
    if len(ways) == 1:
        return reading
    batches = [beside_references(reading.paired_by(way)) for way in ways]
    orders = np.array([range(len(batches[0])) if way.rows is None else way.rows for way in ways])
    rows = _spaced(np.flatnonzero((orders != orders[0]).any(axis=0)))
    verdicts = [_correct(cases.take(rows), reading) for cases in batches]
    best = max(range(len(ways)), key=lambda at: count(verdicts[at]))
    # With few rows nothing is clear. A guess then still gives way to a pairing that loses none of its hits.
    is_better = not ways[0].is_sure and not (verdicts[0] & ~verdicts[best]).any()
    is_clear = len(batches[0]) >= _FEWEST_FOR_CHANCE and _is_clearly_better(verdicts[best], verdicts[0])
    chosen = best if (is_better or is_clear) and keywords.get("id_column") is None else 0

    def is_ruled_out(at: int) -> bool:
        own, other = count(verdicts[chosen]), count(verdicts[at])
        if ways[chosen].is_sure:
            return not is_far_higher(other, own, len(rows))
        return other < own or bool((verdicts[at] == verdicts[chosen]).all())

    kept = [ways[chosen], *(way for at, way in enumerate(ways) if not is_ruled_out(at))]
    return replace(reading, arrangement=reading.arrangement._replace(pairings=kept))


class Trial:
    """The first reading of a run of replies, against its rivals."""

    def __init__(self, run: Judged, checks: Checks, attempt: Attempt, keywords: Mapping[str, Any]) -> None:
        self.verdicts, self.attempt, self.checks = run.verdicts, attempt, checks
        self.keywords = {name: value for name, value in keywords.items() if value is not None}
        self.reading, self.metric, verdicts = run.reading, run.reading.metric, run.verdicts
        self.figures: dict[str, float] = {}
        replied = np.flatnonzero(~verdicts.cases.missing)
        self.rows = _spaced(replied)
        self.sample, self.correct = verdicts.cases.take(self.rows), verdicts.correct[self.rows]
        self.is_unread = 2 * count(verdicts.unreadable) > len(replied)

    def findings(self) -> list[Finding]:
        verdicts = self.verdicts
        if not len(self.rows):
            return []
        hits, total = count(self.correct), len(self.rows)
        chance = _chance(self.sample, self.reading, hits)
        is_at_chance = _is_at_chance(hits, chance, total) and chance < 0.9 * total
        conventions = list(self.checks.conventions(self.rows)) if is_far_higher(total, hits, total) else []
        known = self._column_rivals(self.rows, anywhere=False)
        is_in_doubt = is_at_chance or self.is_unread or verdicts.refusal
        columns = self._column_rivals(self.rows, anywhere=True) if is_in_doubt else []
        columns = [rival for rival in known if is_in_doubt or "image_size_column" in rival.arguments] + columns
        explained = self._explanation(conventions, columns)
        conflicts = [] if explained and explained.advice else self._conflicts(known, chance)
        found = [
            explained,
            *conflicts,
            *map(self._other_pairing, (way.name for way in self.reading.arrangement.pairings[1:])),
        ]
        found += [self._against_the_file(), *map(self._other_rule, self.checks.other_rules())]
        if verdicts.cases.attempts == 1 and (self.is_unread or verdicts.cases.answers.repeats):
            found.append(self._as_attempts())
        is_told = self.is_unread or explained or any(each and (each.score or 0) > verdicts.score for each in found)
        if is_at_chance and total >= _FEWEST_FOR_CHANCE and not is_told:
            found.append(self._at_chance(100 * chance / total))
        return list(filter(None, found))

    def _explanation(self, conventions: list[Rival], columns: list[Rival]) -> Finding | None:
        """The reading that scores far higher. A wrong convention also looks like a drift, so only the best is told."""
        verdicts, hits = self.verdicts, count(self.correct)
        better = sorted(
            (rival for rival in (*conventions, *columns) if is_far_higher(count(rival.correct), hits, len(self.rows))),
            key=lambda rival: -count(rival.correct),
        )
        found = []
        # Limits that no image reaches give one and the same reading, so each score is tried once.
        distinct = {count(rival.correct): rival for rival in reversed(better)}
        for rival in [distinct[key] for key in sorted(distinct, reverse=True)[:_BETTER_SHOWN]]:
            is_convention = any(rival is each for each in conventions)
            finding = (Finding.about_scale if is_convention else Finding.of)(self._as_read(), Advice(rival.arguments))
            check = "which convention was really used" if is_convention else "which columns are meant"
            outcome = f" would give {{:.2f}}. The score is unchanged: check {check}."
            if (tried := self._tried(finding, outcome)) and self._is_far_higher(tried):
                found.append(tried)
        for finding in self.checks.misreadings():
            outcome = f", and would give {{:.2f}} instead of {verdicts.score:.2f}. The score is unchanged."
            if tried := self._tried(finding, outcome) if finding.advice else finding:
                found.append(tried)
        return max(found, key=lambda finding: finding.score or 0, default=None)

    def _conflicts(self, rivals: list[Rival], chance: float) -> list[Finding]:
        """Columns with a usual name for the reply or the gold, which give other verdicts and are plausible too."""
        found: dict[str, Finding] = {}
        total = len(self.rows)
        for rival in rivals:
            keyword, name = next(iter(rival.arguments.items()))
            field = self.metric.fields.column_keywords[keyword]
            table = self._table_of(field)
            first = table.columns_for(field)[0]
            hits, differing = count(rival.correct), count(rival.correct != self.correct)
            is_equal = rank(table, field, str(name)) <= rank(table, field, first)
            is_equal &= fit(table, field, str(name)) >= fit(table, field, first)
            if total < _FEWEST_FOR_CHANCE:
                is_plausible = is_equal or (hits > 0 and differing > 2)
            else:
                is_plausible = not _is_at_chance(hits, chance, total) and (is_equal or differing > 2)
            if is_plausible and differing > _NEARLY * total and keyword not in (*found, "image_size_column"):
                doubt = f"`{first}` was read as the {keyword.removesuffix('_column')}, but `{name}` could be too. "
                finding = Finding.of(doubt, self._as_read(), Advice(rival.arguments))
                tried = self._tried(
                    finding, " would give {:.2f}. The score is unchanged: name the column that is meant."
                )
                found[keyword] = tried or Finding.of(doubt, "Keep only the column that is meant.")
        return list(found.values())

    def _other_pairing(self, name: str) -> Finding | None:
        doubt = f"Rows were paired by {self.reading.pairing.name}, but another way fits too. "
        finding = Finding.of(doubt, self._as_read(), Advice({"pair_by": name}))
        return self._tried(finding, " would give {:.2f}. Name the way that is meant.")

    def _other_rule(self, doubt: OtherRule) -> Finding:
        finding = Finding.of(doubt.evidence, " ", self._as_read(), Advice(doubt.arguments))
        return self._tried(finding, " would give {:.2f}.") or Finding.of(doubt.evidence)

    def _as_attempts(self) -> Finding | None:
        """Ids also repeat where each shard counts from 0, and such rows are refused as attempts."""
        each = likely_attempts(self.verdicts.cases.answers)
        finding = self._other_rule(OtherRule(f"Most rows have {each} replies.", {"attempts": each})) if each else None
        return finding if finding and finding.advice else None

    def _against_the_file(self) -> Finding | None:
        """Also gives `file_agreement`."""
        verdicts = self.verdicts
        name, theirs = _own_verdicts(verdicts.cases.answers)
        if not name or not (judged := ~np.isnan(theirs) & ~verdicts.cases.missing).any():
            return None
        if verdicts.counted is not None and not (judged := judged & verdicts.counted).any():
            return None
        differing = judged & ((theirs == 1) != verdicts.correct)
        self.figures["file_agreement"] = 100 - percent(differing[judged])
        if 100 * count(differing) <= count(judged):
            return None
        row = int(differing.argmax())
        evidence = (
            f"The file's own `{name}` differs on {count(differing):,} of {count(judged):,} rows: it counts "
            f"{count(judged & (theirs == 1)):,} right, and we {count(judged & verdicts.correct):,}. The first is "
            f"{verdicts.cases.row_name(row)}, which we find {verdicts.statuses()[row].replace('_', ' ')}."
        )
        if shapes := self.checks.explain_difference(differing):
            return Finding.of(evidence, shapes)
        rows = np.union1d(_spaced(np.flatnonzero(differing)), _spaced(np.flatnonzero(judged)))
        rivals = chain(
            self.checks.conventions(rows),
            *(self._column_rivals(rows, each, theirs[rows] == 1) for each in (False, True)),
        )
        for rival in rivals:
            # A column that says nothing would "explain" every row that the file calls wrong.
            if count(rival.correct != (theirs[rows] == 1)) <= 0.1 * count(differing[rows]) and rival.correct.any():
                finding = Finding.of(evidence, " ", Advice(rival.arguments))
                outcome = " gives the file's verdicts, and a score of {:.2f}. The score is unchanged."
                if tried := self._tried(finding, outcome):
                    return tried
        return Finding.of(
            evidence, " Check the settings and the gold", Remedy("; ", LIST_THEM, " gives each reason"), "."
        )

    def _at_chance(self, shuffled: float) -> Finding:
        cases, row = self.verdicts.cases, int(self.rows[self.correct.argmin()])
        gold = cases.gold.get(self.metric.fields.gold)
        return Finding.of(
            f"The score, {self.verdicts.score:.2f}, is about what the replies get when they are shuffled "
            f"({shuffled:.2f}). In {self.verdicts.cases.row_name(row)}, the reply is {brief(cases.replies[row])} "
            f"and the gold {brief(None if gold is None else gold[row])}. Unless the model only guesses, check the "
            "columns, the order of the rows and the settings."
        )

    def _column_rivals(self, rows: np.ndarray, anywhere: bool, wanted: np.ndarray | None = None) -> list[Rival]:
        """The other columns with a usual name for a field; or, `anywhere`, all the rest whose content fits it.

        Of the forms in which a parsed reply may be written, the one nearest to the `wanted` verdicts counts.
        """
        fields, rivals = self.metric.fields, []
        sample = self.sample if rows is self.rows else self.verdicts.cases.take(rows)
        usual = self.verdicts.correct[rows] if wanted is None else wanted
        for keyword, field in fields.column_keywords.items():
            table = self._table_of(field)
            if field in ("id", "options") or (keyword in self.keywords and not anywhere):
                continue
            for name in _rival_columns(table, fields, field, anywhere):
                tried: list[Rival] = []
                for rival in self._forms(sample, keyword, name):
                    if usual.any() and (rival.correct == usual).all():
                        tried = [rival]
                        break
                    tried.append(rival)
                tried.sort(key=lambda each: -count(each.correct if wanted is None else each.correct == wanted))
                if tried and not self._is_echo(rows, sample, tried[0], table, field, name, anywhere):
                    rivals.append(tried[0])
        return rivals

    def _is_echo(
        self, rows: np.ndarray, sample: Cases, rival: Rival, table: Table, field: str, name: str, anywhere: bool
    ) -> bool:
        """A parsed answer that is taken for the gold, or a copy of the gold for the reply, is right every time."""
        fields = self.metric.fields
        if field in fields.context or (
            rank(table, field, name) <= rank(table, field, next(iter(table.columns_for(field)), "")) and not anywhere
        ):
            return False
        if field == fields.gold:
            return count(rival.correct) >= (1 - _NEARLY) * (len(sample) - count(self.verdicts.unread[rows]))
        golds = sample.gold.get(fields.gold)
        is_copy = golds is not None and are_same(list(map(str, sample.answers.column(name))), list(map(str, golds)))
        return is_copy or (anywhere and len(sample) >= _FEWEST_FOR_CHANCE and bool(rival.correct.all()))

    def _table_of(self, field: str) -> Table:
        cases, fields = self.verdicts.cases, self.metric.fields
        return (
            cases.answers if field in fields.answer else cases.gold if field == fields.gold else cases.source_of(field)
        )

    def _forms(self, sample: Cases, keyword: str, name: str) -> Iterator[Rival]:
        """A column as it is, and in each form in which a parsed reply may be written. Not those that are refused."""
        reading, fields = self.reading, self.metric.fields
        for form in ({}, *(self.metric.parsed_forms if fields.column_keywords[keyword] in fields.answer else ())):
            changes: dict[str, Any] = {key: value for key, value in form.items() if value != self.keywords.get(key)}
            with suppress(InputError):
                other = replace(reading, settings=replace(reading.settings, **changes))
                answers, gold = with_named_columns(sample.answers, sample.gold, fields, {keyword: name})
                correct = _correct_or_refused(replace(sample, answers=answers, gold=gold), other)
                yield Rival({keyword: name} | changes, correct)

    def _tried(self, finding: Finding, outcome: str) -> Finding | None:
        """Tries a finding's advice on the whole run, and ends its message with the outcome. None if it is refused."""
        assert finding.advice
        other = _attempted(self.attempt, self.keywords, finding.advice.arguments)
        if other is None:
            return None
        score = other.verdicts.score
        return replace(finding, message=Message(*finding.message.parts, outcome.format(score)), score=score)

    def _is_far_higher(self, finding: Finding) -> bool:
        total = len(self.verdicts)
        return is_far_higher(
            round((finding.score or 0) * total / 100),
            round(self.verdicts.score * total / 100),
            total - count(self.verdicts.cases.missing),
        )

    def _as_read(self) -> str:
        title = self.metric.figures[self.metric.headline].title or "The score"
        return f"{title} is {self.verdicts.score:.2f} as read, but "


def _remedies_for(rows: Rows, keywords: Mapping[str, Any]) -> Iterator[Mapping[str, object]]:
    """As many as can be tried without making the user wait. Where the columns do not tell the metric, each one's."""
    try:
        metrics = [choose_metric(rows, keywords)]
    except InputError:
        metrics = [] if "metric" in keywords else list(rows.metrics.values())
    most = min(2 * _MOST_COLUMNS, max(2, _ROWS_FOR_REMEDIES // len(rows.shards[0])))
    for metric in metrics:
        named = {"metric": metric.name.removeprefix("gui_")} if len(metrics) > 1 else {}
        for arguments in islice(_remedies(rows.shards[0], rows.gold, metric, keywords), most):
            yield {**named, **arguments}


def _remedies(
    answers: Table, gold: Table | None, metric: Metric, keywords: Mapping[str, object]
) -> Iterator[Mapping[str, object]]:
    """The keywords that might let a refused run be read: for the fields that it lacks, else for any one choice."""
    gold, fields, are_episodes = answers if gold is None else gold, metric.fields, metric is EQA
    if not are_episodes and (each := likely_attempts(answers)) and each != keywords.get("attempts"):
        yield {"attempts": each}
    tables = {keyword: answers if field in fields.answer else gold for keyword, field in fields.column_keywords.items()}
    needed = fields.answer if are_episodes else (*fields.answer, fields.gold)
    lacking = [
        key
        for key, field in fields.column_keywords.items()
        if field in needed and key not in keywords and not tables[key].columns_for(field)
    ]

    def candidates(keyword: str) -> list[str]:
        field = fields.column_keywords[keyword]
        return [name for anywhere in (False, True) for name in _rival_columns(tables[keyword], fields, field, anywhere)]

    if lacking:
        # A run of episodes needs only some of its fields, so each may also stay unnamed.
        for names in product(*([*candidates(key), *[None] * are_episodes] for key in lacking)):
            if (given := list(filter(None, names))) and len({*given}) == len(given):
                yield {key: name for key, name in zip(lacking, names, strict=True) if name}
    if not lacking or are_episodes:
        if gold is not answers:
            yield {"ignore_extra": True}
            yield {"pair_by": POSITION}
        for keyword in (key for key in tables if key not in ("id_column", *keywords, *lacking) and not are_episodes):
            yield from ({keyword: name} for name in candidates(keyword))


def with_remedy(error: InputError, attempt: Attempt, rows: Rows, keywords: Mapping[str, Any]) -> InputError:
    keywords = {name: value for name, value in keywords.items() if value is not None}
    working = []
    with suppress(InputError):
        for arguments in _remedies_for(rows, keywords):
            if run := _attempted(attempt, keywords, arguments):
                working.append((_merit(run, arguments), run.verdicts.score, arguments))
    merit, score, arguments = max(working, key=lambda entry: entry[0], default=(0, 0, {}))
    if merit <= 0:
        return error
    return InputError(
        f"{error.without_remedies()} With ".lstrip(), Advice(arguments), f" the run can be read, and gives {score:.2f}."
    )


def _merit(run: Judged, arguments: Mapping[str, object]) -> float:
    """How far a reading is above chance. One that is right every time may echo the gold, and counts for little."""
    verdicts = run.verdicts
    if run.reading.metric is EQA or arguments.keys() & {"ignore_extra", "attempts"}:
        return 0.001 * len(arguments)
    rows = _spaced(np.flatnonzero(~verdicts.cases.missing))
    hits = count(verdicts.correct[rows])
    chance = _chance(verdicts.cases.take(rows), run.reading, hits) if len(rows) > 2 else 0
    return 0 if _is_at_chance(hits, chance, len(rows)) else 0.01 if hits == len(rows) else (hits - chance) / len(rows)


def _attempted(attempt: Attempt, keywords: Mapping[str, Any], arguments: Mapping[str, object]) -> Judged | None:
    with suppress(InputError):
        run = attempt({**keywords, **arguments})
        return None if run.verdicts.refusal else run
    return None


def _rival_columns(table: Table, fields: Fields, field: str, anywhere: bool) -> list[str]:
    """A size may be two neighbouring columns, which are named with a comma between them."""
    usual = usual_columns(table, field)
    if not anywhere:
        return [name for name in usual if name not in table.sources_of(field) and first_cells(table, name)]
    others = ("id", "question", "image_path", fields.gold, *fields.answer, *fields.context)
    taken = {
        *usual,
        *IMAGE_COLUMNS,
        PANDAS_INDEX,
        SAVED_INDEX,
        *(name for each in others for name in table.columns_for(each)),
    }
    names = [
        name
        for name in table.names[:_MOST_COLUMNS]
        if isinstance(name, str) and name not in taken and not name.startswith("__")
    ]
    # Many columns hold whole numbers, so a count of steps has to be called one.
    found = [name for name in names if fit(table, field, name) and (field != "steps" or _STEPS.search(name))]
    if field == "prediction":
        found = [name for name in found if not fit(table, "steps", name)]
    if field == "image_size":
        found += [",".join(pair) for pair in pairwise(names) if all(fit(table, "steps", name) for name in pair)]
    return found


def _correct(sample: Cases, reading: Reading) -> np.ndarray:
    """All false if the rows cannot be read so."""
    with suppress(InputError):
        return _correct_or_refused(sample, reading)
    return np.zeros(len(sample), dtype=bool)


def _correct_or_refused(sample: Cases, reading: Reading) -> np.ndarray:
    verdicts = reading.metric.judge(sample, reading.settings)
    if verdicts.refusal:
        raise verdicts.refusal
    return verdicts.correct


def _chance(sample: Cases, reading: Reading, hits: int) -> float:
    """How many rows are right when the replies are shuffled. A glance does for a run that is far above that."""
    replies = [None if type(reply) is str and len(reply) > _LONGEST_SHUFFLED else reply for reply in sample.replies]
    shuffler = random.Random(0)

    def shuffled_hits(rows: Cases) -> float:
        answers = rows.answers.with_field("prediction", shuffler.sample(replies, len(rows)))
        return (
            count(_correct(replace(rows, answers=answers, unfinished=None, rounds=None), reading))
            * len(sample)
            / len(rows)
        )

    glance = shuffled_hits(sample.take(np.arange(len(sample))[:: math.ceil(len(sample) / _ROWS_FOR_A_GLANCE)]))
    if hits - glance > max(len(sample) / 4, 8):
        return glance
    return sum(shuffled_hits(sample) for _ in range(_SHUFFLES)) / _SHUFFLES


def _is_at_chance(hits: int, chance: float, total: int) -> bool:
    """Within three standard deviations of it. A small run gets about half that margin, or a fair model would be."""
    spread = math.sqrt(chance)
    return hits < chance + min(3 * spread + 1, max(0.05 * total, 1.3 * spread))


def _is_clearly_better(own: np.ndarray, other: np.ndarray) -> bool:
    """By a sign test, at three standard deviations."""
    won, lost = count(own & ~other), count(other & ~own)
    return won - lost >= max(1, 3 * math.sqrt(won + lost))


def _spaced(rows: np.ndarray) -> np.ndarray:
    return rows[:: math.ceil(len(rows) / _SCREENED_ROWS) or 1]


def _own_verdicts(answers: Table) -> tuple[str | None, np.ndarray]:
    """The column, as 1, 0, or NaN for an empty cell. A column with anything else, such as letters, is passed over."""
    for name in filter(None, map(answers.column_named, VERDICT_COLUMNS)):
        keys = to_keys(answers.column(name))
        values = {key: _VERDICT_WORDS.get((key or "").lower()) for key in set(keys)}
        if None not in values.values():
            return name, np.fromiter(map(values.__getitem__, keys), float, len(keys))
    return None, np.zeros(0)
