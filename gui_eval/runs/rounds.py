"""Judges a run's replies, of which a row may have several: one on a crop, or one for each order of its options."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from ..api import first_reading
from ..catalog.benchmarks import GOLD_KEYWORDS
from ..errors import Flag, InputError, Message, Remedy
from ..geometry.boxes import from_corners, rescale
from ..models.convention import Convention
from ..patterns import regex
from ..rows.cells import is_absent, to_numbers
from ..rows.inputs import as_matrix
from ..rows.table import Table, index_by_id, to_keys
from ..scoring.audit import audit
from ..scoring.clicks import Clicks, read_clicks
from ..scoring.exact_match import EXACT_MATCH, ExactMatchVerdicts, Questions, has_options, read_questions
from ..scoring.grounding import GROUNDING, GroundingVerdicts
from ..scoring.metric import Metric
from ..scoring.verdicts import Verdicts, percent
from .replies import MARK, REFERENCE_ROWS, rounds_of, settings_of, signature_of, usage_of


def judge_replies(metric: Metric, answers: Table, gold: Table | None, settings: Mapping[str, Any]) -> Verdicts:
    if gold is None:
        return first_reading(metric, answers, gold, settings)
    asked, gold = settings_of(answers), _first_round(gold)
    settings = {**_box_keywords(metric, answers, gold), **settings}
    second_round = metric.prompting and metric.prompting.second_round
    if second_round == "zoom" and "zoom" in asked:
        verdicts = judge_zoomed(answers, gold, rounds_of(answers), settings)
    elif second_round == "circular" and "circular" in asked:
        verdicts = judge_rotated(answers, gold, rounds_of(answers), settings)
    elif second_round == "circular" and not asked and (unfolded := unfold_indexes(answers, gold)):
        verdicts = judge_rotated(*unfolded, settings)
    else:
        verdicts = first_reading(metric, answers, gold, settings)

    if asked:
        verdicts.resolved |= signature_of(asked)
        verdicts.also |= usage_of(answers)
    if "adapted" in asked and (others := sum(key != asked["adapted"] for key in to_keys(answers.column("adapted")))):
        verdicts.batch.warnings.append(
            f"The server refused a field in mid-run, so {len(answers) - others:,} of {len(answers):,} replies were "
            f"asked with: {asked['adapted']}. The others were not."
        )
    if MARK in gold.names and REFERENCE_ROWS in gold.names:
        _note_unanswered(verdicts)
    return verdicts


def _box_keywords(metric: Metric, answers: Table, gold: Table) -> dict[str, Any]:
    """How a run was told that its own rows write boxes. It holds only for gold that has those very boxes."""
    for table in (gold, answers):
        told = {name: value for name, value in settings_of(table).items() if name in GOLD_KEYWORDS}
        if told and _boxes(metric, table) & _boxes(metric, gold):
            return told
    return {}


def _boxes(metric: Metric, table: Table) -> set[str]:
    columns = (
        column for column in map(table.get, (metric.fields.gold, *metric.fields.other_gold)) if column is not None
    )
    shapes = (to_numbers(cell) or cell for column in columns for cell in column if not is_absent(cell))
    return set(map(str, shapes))


def _first_round(gold: Table) -> Table:
    """Replies that serve as their own gold hold it once for each round."""
    rounds = rounds_of(gold)
    return gold.take([row for row, number in enumerate(rounds) if not number]) if any(rounds) else gold


def _note_unanswered(verdicts: Verdicts) -> None:
    total = max(to_numbers(list(verdicts.batch.gold.column(REFERENCE_ROWS))) or [0])
    if (answered := len(verdicts) // verdicts.batch.attempts) < total:
        note = f"Only the {answered:,} answered rows of {total:,.0f} are scored."
        verdicts.batch.warnings.append(
            Message(note, Remedy(" To count the others wrong, add ", Flag("references"), "."))
        )


# The crop, as left, top, right and bottom in pixels. The first reply is stored with it, or with null if it leads to
# none, so that neither resuming nor scoring depends on how a later release reads that reply.
CROP = "zoom_crop"
_UNREAD_SHARE = 0.1


def crop_around(reply: str, convention: Convention, size: tuple[int, int], ratio: float) -> list[int] | None:
    """Shifted to lie within the screen. None for a reply without a click."""
    written, sides = read_clicks([reply], "default"), np.array([size], dtype=float)
    if not _has_click(written)[0]:
        return None
    click = rescale(written.centres(convention), convention.extent(sides), sides)
    span = np.maximum(1, np.round(sides * ratio))
    start = np.round(click - span / 2).clip(0, sides - span)
    return [int(edge) for edge in (*start[0], *(start + span)[0])]


def judge_zoomed(answers: Table, gold: Table, rounds: Sequence[int], settings: Mapping[str, Any]) -> Verdicts:
    """The second reply counts if it holds a click, and else the first."""
    firsts, seconds = (
        answers.take([row for row, at in enumerate(rounds) if bool(at) is late]) for late in (False, True)
    )
    before = cast(GroundingVerdicts, first_reading(GROUNDING, firsts, gold, settings))
    verdicts, zoomed = _with_seconds(before, firsts, seconds, gold, settings) if len(seconds) else (before, 0)

    verdicts.also |= {"accuracy_before_zoom": percent(before.correct), "zoomed": zoomed}
    if (unasked := sum(not is_absent(crop) for crop in firsts.require(CROP)) - len(seconds)) > 0:
        verdicts.batch.warnings.append(
            f"{unasked:,} rows lack their reply to the crop, and count by their first reply."
        )
    if len(seconds) - zoomed >= max(1, _UNREAD_SHARE * len(seconds)):
        verdicts.batch.warnings.append(
            f"{len(seconds) - zoomed:,} of {len(seconds):,} replies to a crop hold no click, so the first reply counts."
        )
    return verdicts


def _with_seconds(
    before: GroundingVerdicts, firsts: Table, seconds: Table, gold: Table, settings: Mapping[str, Any]
) -> tuple[Verdicts, int]:
    """Second clicks are judged as the numbers that would name the same places on the whole screenshot."""
    place_of = {key: row for row, key in enumerate(before.batch.answers.keys or ())}
    for key, row in index_by_id(seconds).items():
        if key not in place_of:
            raise InputError(f"{seconds.where(row)} answers a crop, but the first reply is gone. Remove that line.")
    places = np.array([place_of[key] for key in seconds.keys or ()])
    sizes = np.broadcast_to(before.interpretation.sizes, (len(before), 2))[places]
    if np.isnan(sizes).any():
        raise InputError(f"{seconds.where(int(np.isnan(sizes[:, 0]).argmax()))}: a crop needs the row's image_size.")
    crops, convention = as_matrix(seconds.require(CROP), 4, "a crop", seconds), before.interpretation.predicted
    written = read_clicks(seconds.require("prediction"), before.setup.settings.parser, seconds.where)
    moved, has_click = _on_whole_screen(written, convention, crops, sizes), _has_click(written)

    second_of = {key: row for key, row in index_by_id(seconds).items() if has_click[row]}
    chosen = [len(firsts) + second_of[key] if key in second_of else row for row, key in enumerate(firsts.keys or ())]
    both = Table.stack([table.standardised(("id", "prediction")) for table in (firsts, seconds)])
    # A reply that was cut off matters even where the other one counts.
    cut = {
        key for key, ending in zip(both.keys or (), both.get("finish_reason") or (), strict=False) if ending == "length"
    }
    final = both.take(chosen).with_field(
        "finish_reason", ["length" if key in cut else None for key in firsts.keys or ()]
    )
    numbers = {key: moved.numbers[row][~np.isnan(moved.numbers[row])].tolist() for key, row in second_of.items()}
    texts = dict(zip(final.keys or (), final.require("prediction"), strict=True))
    predictions = [numbers.get(str(key), text) for key, text in texts.items()]
    after = cast(
        GroundingVerdicts, first_reading(GROUNDING, final.with_field("prediction", predictions), gold, settings)
    )

    # Samples and reports show what the model wrote.
    shown = after.batch.answers
    after.batch.answers = shown.with_field("prediction", [texts.get(key) for key in shown.keys or ()])
    if written.rivals is not None and after.doubts:
        rows = written.rival_rows
        rivals = _on_whole_screen(written.rivals, convention, crops[rows], sizes[rows])
        hits = after.interpretation.take(places[rows], rivals).correct()
        after.doubts.ambiguous[places[rows[has_click[rows]]]] = True
        after.doubts.rival_correct[places[rows[has_click[rows] & hits]]] = True
    return after, len(second_of)


def _on_whole_screen(written: Clicks, convention: Convention, crops: np.ndarray, sizes: np.ndarray) -> Clicks:
    extent = convention.extent(sizes)

    def move(points: np.ndarray) -> np.ndarray:
        pixels = crops[:, :2] + rescale(points, extent, crops[:, 2:] - crops[:, :2])
        return rescale(pixels, sizes, extent) - convention.offset

    numbers = move(written.centres(convention))[:, :: -1 if convention.format == "yxyx" else 1]
    if written.has_boxes:
        corners = written.boxes(convention)
        boxes = from_corners(np.hstack([move(corners[:, :2]), move(corners[:, 2:])]), convention.format)
        numbers = np.where(np.isnan(corners[:, :1]), np.hstack([numbers, np.full_like(numbers, np.nan)]), boxes)
    return replace(written, numbers=numbers, named=np.zeros(len(numbers), dtype=bool), rivals=None)


def _has_click(written: Clicks) -> np.ndarray:
    return ~(np.isnan(written.numbers[:, 0]) | written.abstained)


# VLMEvalKit gives rotation i the index of the original plus i times this.
_INDEX_STEP = 1_000_000
_ROTATED_INDEX = regex(r"(?:[1-9]|1\d|2[0-5])\d{6}")
_LONE_CAPITAL = regex(r"(?<![A-Za-z])[A-Z](?![A-Za-z])")


def later_rounds(letters: str, texts: Sequence[str]) -> range:
    """None if an option is a letter, or names two of the options, since another order would change its meaning."""
    for text in texts:
        if _LONE_CAPITAL.fullmatch(text.strip()) or len({*_LONE_CAPITAL.findall(text)} & {*letters}) > 1:
            return range(0)
    return range(1, len(texts))


def rotated(questions: Questions, row: int, turns: int) -> dict[str, Any]:
    """The row's options and answer, each option moved `turns` places towards the front."""
    answer, letters, texts = (column[row] for column in questions)
    options = dict(zip(letters, [*texts[turns:], *texts[:turns]], strict=True))
    return {"options": options, "answer": letters[letters.index(answer) - turns]}


def unfold_indexes(answers: Table, gold: Table) -> tuple[Table, Table, list[int]] | None:
    """VLMEvalKit's rotated rows under their originals' ids, the originals' gold, and each row's round. Or None."""
    if not (answers.keys and gold.keys) or not any(len(key or "") > 6 for key in answers.keys):
        return None
    known = {*gold.keys}
    rounds = [_turns(key) for key in answers.keys]
    ids = [
        str(int(key) % _INDEX_STEP) if key and turns else key for key, turns in zip(answers.keys, rounds, strict=True)
    ]
    pairs = [(key, original) for key, original in zip(answers.keys, ids, strict=True) if key != original]
    pairs = [(key, original) for key, original in pairs if original in known]
    if not pairs or not _are_rotations(pairs, gold):
        return None
    originals = gold.take([row for row, key in enumerate(gold.keys) if not _turns(key)])
    if gold is not answers and not _has_options(answers) and any(key in known for key, _ in pairs):
        # The references are the rotated questions themselves, and so tell the order that each reply saw.
        questions, row_of = read_questions(gold), index_by_id(gold)
        rows = [row_of.get(str(key)) for key in answers.keys]
        if None not in rows:
            seen = [rotated(questions, row, 0) for row in rows if row is not None]
            for name in ("options", "answer"):
                answers = answers.with_field(name, [question[name] for question in seen])
    return answers.with_field("id", ids, answers.columns_for("id")[0]), originals, rounds


def judge_rotated(answers: Table, gold: Table, rounds: Sequence[int], settings: Mapping[str, Any]) -> Verdicts:
    """The verdicts are those of the original order. A rotation without a reply counts as wrong."""
    firsts = answers.take([row for row, turns in enumerate(rounds) if not turns])
    verdicts = cast(ExactMatchVerdicts, first_reading(EXACT_MATCH, firsts, gold, settings))
    questions, known = verdicts.questions, {*(gold.keys or ())}
    row_of = {key: row for row, key in enumerate(verdicts.batch.answers.keys or ())}
    later = [row for row, turns in enumerate(rounds) if turns]
    replies, turned = answers.take(later), [rounds[row] for row in later]
    # Another tool's rows say themselves which order was shown. Ours hold the original one, if any.
    shown = read_questions(replies) if later and MARK not in replies.names and _has_options(replies) else None

    said = replies.require("prediction") if later else []
    cases: dict[tuple[int, int], dict[str, Any]] = {}
    for at, (key, turns) in enumerate(zip(replies.keys or (), turned, strict=True)):
        row = row_of.get(key)
        if row is None and (key in known or MARK in replies.names):
            continue  # The original has no reply, so the question is wrong already.
        if row is None or turns >= len(questions.texts[row]):
            raise InputError(f"{replies.where(at)} is rotation {turns}, but no question of that id has one. Remove it.")
        if (row, turns) in cases:
            raise InputError(f"{replies.where(at)}: rotation {turns} is repeated. Keep one row for it.")
        question = rotated(shown, at, 0) if shown else rotated(questions, row, turns)
        cases[row, turns] = question | {"id": len(cases), "prediction": said[at]}

    always = verdicts.correct.copy()
    if cases:
        table = Table.from_rows(list(cases.values()), replies.place)
        others = first_reading(EXACT_MATCH, table, table, {"parser": verdicts.setup.settings.parser})
        always[np.array([row for row, _ in cases])[~others.correct]] = False
        if not (verdicts.batch.warnings or any(audit(verdicts))):
            verdicts.batch.warnings += [Message("In the rotations: ", str(found)) for found in audit(others)]
    lacking = [
        row
        for row in np.flatnonzero(~verdicts.batch.missing).tolist()
        if any((row, turns) not in cases for turns in later_rounds(questions.letters[row], questions.texts[row]))
    ]
    if lacking:
        always[lacking] = False
        verdicts.batch.warnings.append(
            f"{len(lacking):,} questions lack a reply to some rotation, and count as wrong in circular_accuracy."
        )
    verdicts.also["circular_accuracy"] = percent(always)
    verdicts.resolved["circular"] = True
    return verdicts


def _turns(key: str | None) -> int:
    return int(key) // _INDEX_STEP if key and _ROTATED_INDEX.fullmatch(key) else 0


def _has_options(table: Table) -> bool:
    return bool(table.columns_for("answer")) and has_options(table)


def _are_rotations(pairs: Sequence[tuple[str | None, str | None]], gold: Table) -> bool:
    """Large ids may be questions of their own. They are not if the gold lacks them, or reorders the same options."""
    if not _has_options(gold):
        return False
    row_of = {key: row for row, key in enumerate(gold.keys or ())}
    listed = [row_of[key] for pair in pairs if pair[0] in row_of for key in pair]
    if not listed:
        return True
    texts = read_questions(gold.take(listed)).texts
    compared = list(zip(texts[::2], texts[1::2], strict=True))
    return all(sorted(own) == sorted(first) for own, first in compared) and any(own != first for own, first in compared)
