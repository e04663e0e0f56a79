"""Reads each step's reply and gold, and puts both in pixels for the protocols."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...coordinates.boxes import Scale, read_scale, rescale
from ...coordinates.clicks import Clicks, Interpretation, collect_clicks
from ...coordinates.convention import Convention, resolve_convention
from ...coordinates.regions import Regions
from ...errors import InputError, Option
from ...inputs.cells import to_text
from ...inputs.table import Column, Table
from ...limits import LARGEST_RELATIVE
from ...parsing.actions import OPPOSITE, POINTING, TYPES, WRITING, ActionReader, Said
from ...parsing.official import gui_r1_fields
from ...parsing.reasoning import final_answer
from ...scoring.cases import Cases
from ...scoring.verdicts import ALL, Selection, count
from ...settings import one_of, setting
from ..screens import WAYS_TO_SIZES, ScreenSettings, read_sizes
from .gold import Action, centre_of, read_actions
from .protocols import NO_TYPE, PROTOCOLS, Actions, Steps

SCROLLS = ("finger", "content")
_CODES = {kind: code for code, kind in enumerate(TYPES)}
_UNSAID = Said("")


@dataclass(frozen=True, kw_only=True)
class ActionSettings(ScreenSettings):
    protocol: str | None = setting(
        "Whose rules give the headline. By default the benchmark's, or else os-atlas.",
        metavar="|".join(PROTOCOLS),
        check=one_of(PROTOCOLS),
        is_rule=True,
        remark="Steps are judged by the protocol {}.",
        is_main=True,
    )
    scroll: str | None = setting(
        "What a reply's direction word moves. By default the preset's, or else the finger.",
        metavar="|".join(SCROLLS),
        check=one_of(SCROLLS),
        is_main=True,
    )


@dataclass(frozen=True)
class Recording:
    """Replies beside their gold, as they were written."""

    replies: Column
    said: Sequence[Said]
    gold: Sequence[Action]
    # Its regions are the gold points.
    starts: Interpretation
    ends: Clicks
    scroll: str

    def take(self, rows: np.ndarray) -> "Recording":
        replies, said, gold = ([each[row] for row in rows.tolist()] for each in (self.replies, self.said, self.gold))
        return Recording(replies, said, gold, self.starts.take(rows), self.ends.take(rows), self.scroll)

    @cached_property
    def steps(self) -> Steps:
        """In pixels. Where a size is not known, points stay as they are."""
        read, gold = self.starts, self.gold
        sizes = np.broadcast_to(read.sizes, (len(gold), 2))

        def in_pixels(values: np.ndarray, convention: Convention, rows: Selection = ALL) -> np.ndarray:
            extent = np.broadcast_to(convention.extent(read.sizes), sizes.shape)[rows]
            scaled = rescale(values, extent, sizes[rows])
            return np.where(np.isnan(scaled), values, scaled)

        points, ends = (in_pixels(each.centres(read.predicted), read.predicted) for each in (read.written, self.ends))
        types, _, texts, _, words, named = map(list, zip(*self.said, strict=True))
        if self.scroll == "content":
            words = list(map(OPPOSITE.get, words))
        fingers = [finger or word for finger, word in zip(named, words, strict=True)]
        for row in np.flatnonzero(~np.isnan(ends[:, 0])).tolist():
            fingers[row] = _finger_of(*(ends[row] - points[row]))
        predicted = Actions(_coded(types), points, texts, fingers)

        owners = np.array([row for row, action in enumerate(gold) for _ in action.boxes or ()], dtype=np.intp)
        boxes = np.array([box for action in gold for box in action.boxes or ()], dtype=float).reshape(-1, 4)
        types, _, texts, fingers, _ = map(list, zip(*gold, strict=True))
        recorded = Actions(_coded(types), in_pixels(read.boxes[:, :2], read.gold), texts, fingers)
        return Steps(predicted, recorded, sizes, in_pixels(boxes, read.gold, owners), owners, self._misread(predicted))

    def _misread(self, predicted: Actions) -> Actions:
        types, texts = predicted.types.copy(), list(predicted.texts)
        for row in np.flatnonzero(predicted.are("scroll", *WRITING)).tolist():
            if fields := gui_r1_fields(final_answer(to_text(self.replies[row]))):
                types[row], texts[row] = NO_TYPE if fields[0] == "swipe" else types[row], fields[1]
        return replace(predicted, types=types, texts=texts)


def _coded(types: list[str]) -> np.ndarray:
    return np.array([_CODES.get(kind, NO_TYPE) for kind in types])


def _finger_of(across: float, down: float) -> str | None:
    if abs(across) > abs(down):
        return "right" if across > 0 else "left"
    return "down" if down > 0 else "up" if down else None


def record_steps(cases: Cases, given: ActionSettings) -> Recording:
    preset, convention = resolve_convention(given)
    gold, sizes, read = read_actions(cases.gold), read_sizes(cases, given.image_sizes), ActionReader().read
    said = [read(reply) or _UNSAID for reply in cases.replies]
    starts, ends = collect_clicks(each.point for each in said), collect_clicks(each.end for each in said)
    for row in np.flatnonzero(np.isnan(starts.numbers[:, 0])).tolist():
        if said[row].type in POINTING:
            said[row] = _UNSAID  # Its numbers are beyond any screen.
    points = np.array(list(map(_gold_point, gold)), dtype=float)
    scale = _gold_scale(cases.gold, points, given.reference_scale)
    convention = convention._replace(scale=convention.scale or starts.likely_scale())
    interpretation = Interpretation(starts, Regions(np.tile(points, 2)), sizes, convention, Convention(scale=scale))
    if (unsized := np.isnan(sizes[:, 0]) & ~np.isnan(points[:, 0] + starts.numbers[:, 0])).any():
        place = cases.gold.where(int(unsized.argmax()))
        raise InputError(f"{place}: the image size is needed, since clicks are judged by it. Pass ", WAYS_TO_SIZES, ".")
    return Recording(
        cases.replies, said, gold, interpretation, ends, given.scroll or (preset.scroll if preset else "finger")
    )


def _gold_point(action: Action) -> list[float]:
    return action.point or (centre_of(action.boxes[0]) if action.boxes else [np.nan, np.nan])


def _gold_scale(gold: Table, points: np.ndarray, given: Scale | None) -> Scale:
    if given is not None:
        return read_scale("reference_scale", given)
    reach = points.max(axis=1)
    relative, pixels = (reach > 0) & (reach <= 1), reach >= LARGEST_RELATIVE
    if relative.any() and pixels.any():
        odd, usual = (gold.where(int(rows.argmax())) for rows in sorted((relative, pixels), key=count))
        raise InputError(
            f"{odd}: its gold point and that of {usual} mix 0-1 and pixels. Write them in one scale, or pass ",
            Option("reference_scale"),
            " if they already are.",
        )
    return 1 if relative.any() else "pixel"
