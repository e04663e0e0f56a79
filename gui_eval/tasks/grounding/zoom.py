"""Zoom: a row is asked again on a crop around its first click, and the second click counts if there is one."""

from dataclasses import replace

import numpy as np

from ...coordinates.boxes import from_corners, rescale
from ...coordinates.clicks import Clicks, read_clicks
from ...coordinates.convention import Convention
from ...errors import Finding, InputError
from ...inputs.cells import is_absent
from ...inputs.failures import CUT_OFF
from ...inputs.table import Table
from ...inputs.values import as_matrix
from ...scoring.cases import Cases, Rounds
from ...scoring.verdicts import count, percent
from .judge import judge_clicks
from .verdicts import GroundingVerdicts

# The crop, as left, top, right and bottom in pixels. The first reply is stored with it, or with null if it leads to
# none, so that neither resuming nor scoring depends on how a later release reads that reply.
CROP = "zoom_crop"
_UNREAD_SHARE = 0.1


def crop_around(reply: str, convention: Convention, size: tuple[int, int], ratio: float) -> list[int] | None:
    """Shifted to lie within the screen. None for a reply without a click."""
    written, sides = read_clicks([reply], "default"), np.array([size], dtype=float)
    if not written.clicked[0]:
        return None
    click = rescale(written.centres(convention), convention.extent(sides), sides)
    span = np.maximum(1, np.round(sides * ratio))
    start = np.round(click - span / 2).clip(0, sides - span)
    return [int(edge) for edge in (*start[0], *(start + span)[0])]


def after_zoom(before: GroundingVerdicts, rounds: Rounds) -> GroundingVerdicts:
    """Takes the verdicts on the first replies, and the replies to the crops."""
    cases = before.cases
    row_of = {key: row for row, key in enumerate(cases.answers.keys or ())}
    own = [at for at, key in enumerate(rounds.replies.keys or ()) if key in row_of]
    seconds = rounds.replies.take(own)
    verdicts, zoomed = before, 0
    if own:
        verdicts, zoomed = _with_second_clicks(before, seconds, np.array([row_of[key] for key in seconds.keys or ()]))

    unasked = max(0, sum(not is_absent(crop) for crop in cases.answers.require(CROP)) - len(seconds))
    unread = len(seconds) - zoomed
    remarks = []
    if unasked:
        remarks.append(f"{unasked:,} rows lack their reply to the crop, and count by their first reply.")
    if unread >= max(1, _UNREAD_SHARE * len(seconds)):
        remarks.append(f"{unread:,} of {len(seconds):,} replies to a crop hold no click, so the first reply counts.")
    return replace(
        verdicts,
        figures_of_rounds={"accuracy_before_zoom": percent(before.correct), "zoomed": zoomed},
        lacking_rounds=unasked,
        findings=(*verdicts.findings, *map(Finding.remark, remarks)),
    )


def _with_second_clicks(before: GroundingVerdicts, seconds: Table, rows: np.ndarray) -> tuple[GroundingVerdicts, int]:
    """Judges each second click as the numbers that would name the same place on the whole screenshot.

    `rows` are the cases that the `seconds` answer. Also returns how many of those hold a click.
    """
    cases, convention = before.cases, before.interpretation.predicted
    sizes = np.broadcast_to(before.interpretation.sizes, (len(before), 2))[rows]
    if np.isnan(sizes).any():
        raise InputError(f"{seconds.where(int(np.isnan(sizes[:, 0]).argmax()))}: a crop needs the row's image_size.")
    crops = as_matrix(seconds.require(CROP), 4, "a crop", seconds)
    written = read_clicks(seconds.require("prediction"), before.settings.parser, seconds.where)
    moved = _on_whole_screen(written, convention, crops, sizes)

    predictions = list(cases.replies)
    for row, numbers in zip(rows[written.clicked], moved.numbers[written.clicked], strict=True):
        predictions[row] = numbers[~np.isnan(numbers)].tolist()
    answers = cases.answers.with_field("prediction", predictions)
    after = judge_clicks(replace(cases, answers=answers, unfinished=None), before.settings)

    if written.rivals is not None and after.ambiguity:
        at = written.rival_rows
        rivals = _on_whole_screen(written.rivals, convention, crops[at], sizes[at])
        hits = after.interpretation.take(rows[at], rivals).correct()
        after.ambiguity.rows[rows[at[written.clicked[at]]]] = True
        after.ambiguity.other_is_right[rows[at[written.clicked[at] & hits]]] = True
    return replace(after, cases=_as_written(cases, seconds, rows, written.clicked)), count(written.clicked)


def _as_written(cases: Cases, seconds: Table, rows: np.ndarray, counts: np.ndarray) -> Cases:
    """The cases with the text of the reply that `counts`, for samples and reports."""
    texts = list(cases.answers.require("prediction"))
    endings = list(cases.answers.get("finish_reason") or [None] * len(cases))
    second_endings = seconds.get("finish_reason") or [None] * len(seconds)
    for at, row in enumerate(rows):
        if counts[at]:
            texts[row] = seconds.require("prediction")[at]
        # A reply that was cut off matters even where the other one counts.
        if second_endings[at] in CUT_OFF:
            endings[row] = second_endings[at]
    answers = cases.answers.with_field("prediction", texts).with_field("finish_reason", endings)
    unfinished = cases.unfinished
    if unfinished is not None:
        unfinished = unfinished & ~np.isin(np.arange(len(cases)), rows[counts])
    return replace(cases, answers=answers, unfinished=unfinished)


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
