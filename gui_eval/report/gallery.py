"""The rows that a page shows, each as a card with every run's answer, kept within a size budget."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain
from typing import Any, NamedTuple

from ..audit.file_verdicts import VERDICT_COLUMNS
from ..errors import Flag, InputError, OneOf, Remedy
from ..inputs.cells import to_key
from ..inputs.fields import plain_name
from ..inputs.labels import UNKNOWN
from ..scoring.breakdowns import labels_of
from ..scoring.figures import Sample
from ..scoring.matching import paired_with
from ..scoring.metric import SampleView
from ..scoring.result import Result
from .escaping import for_terminal
from .overlay import Scene, scene_of
from .pictures import CLOSE_UP, Area, Claim, Picture, Pictures, Place, ReadImage, Size, load_pictures
from .standings import benchmark_title

_MOST_CLOSE_UPS = 4
# A click this near the edge of a close-up gets one of its own.
_MARGIN = 16
_LONGEST_NAME, _LONGEST_LABEL = 300, 80
# The length of the note that stands in a text's middle. A cut that saves less is not made.
_CUT_NOTE = 30

# The order in which cards claim the budget: the runs differ, a run misses, neither.
_FLIP, _MISS, _SETTLED = range(3)

Labels = dict[str, list[str]]


@dataclass(eq=False)
class Card:
    """One row with every run's answer. Cards are dict keys, and each is equal only to itself."""

    id: str
    view: SampleView
    # Those that no sample holds.
    own_labels: Labels
    # By the run's number: its sample, and the keys of the sample that are labels.
    answers: dict[int, Sample] = field(default_factory=dict)
    label_fields: dict[int, Sequence[str]] = field(default_factory=dict)

    @property
    def gold(self) -> Sample:
        return next(iter(self.answers.values()))

    @cached_property
    def place(self) -> Place | None:
        for sample in self.answers.values():
            if isinstance(path := sample.get("image_path"), str) and path != UNKNOWN:
                return path, to_key(sample.get("platform"))
        return None

    @cached_property
    def rank(self) -> int:
        counted = [sample for sample in self.answers.values() if sample["correct"] is not None]
        if len({bool(sample["correct"]) for sample in counted}) > 1:
            return _FLIP
        return _SETTLED if all(sample[key] for sample in counted for key in self.view.settled_by) else _MISS

    def scenes(self, file_size: Size | None) -> dict[int, Scene]:
        """Each run's, in one frame. None for rows that point at nothing."""
        size = self._size or file_size
        if self.view.has_clicks:
            frame = scene_of(self.gold, size).frame
            return {run: scene_of(sample, frame) for run, sample in self.answers.items()}
        if widget := self.gold.get("widget"):
            return {-1: scene_of({"bbox": widget, "point_scale": 1 if max(widget) <= 1 else "pixel"}, size)}
        return {}

    def sharp_areas(self, file_size: Size | None) -> list[Area]:
        return list(self._close_ups(self.scenes(file_size)))

    def shown(self, picture: Picture | None) -> dict[str, Any]:
        """`picture` is the screenshot, if the page has it."""
        file_size = picture.size if picture else None
        gold, scenes = self.gold, self.scenes(file_size)
        scene = next(iter(scenes.values()), None)
        has_shapes = any(any(each[1:]) for each in scenes.values())
        question = next(filter(None, (sample.get("instruction") for sample in self.answers.values())), "")
        labels, of_run = self._labels()
        card = {
            "id": _short(self.id, _LONGEST_NAME),
            "rank": self.rank,
            "labels": labels,
            "question": _short(question),
            "file": self.place and _short(self.place[0], _LONGEST_NAME),
            "facts": self._facts(scene, file_size, has_shapes),
            "options": [_short(option) for option in gold.get("options") or ()],
            "gold": _short(gold.get("reference") or ""),
            "frame": scene.frame if scene and (has_shapes or picture) else file_size,
            **({"target": scene.gold, "polygon": scene.polygon, "goldPoint": scene.gold_point} if scene else {}),
            "closeUps": self._shown_close_ups(scenes, picture),
            "answers": [self._answer(run, scenes.get(run), of_run[run], question) for run in self.answers],
        }
        return {key: value for key, value in card.items() if value}

    @property
    def _size(self) -> Size | None:
        sizes = (sample.get("image_size") for sample in self.answers.values())
        return next(((size[0], size[1]) for size in sizes if size and min(size) > 0), None)

    def _labels(self) -> tuple[Labels, dict[int, Labels]]:
        """Those of the row; and those that tell of one run's answer, or on which the runs disagree."""
        given: dict[str, dict[int, list[str]]] = defaultdict(dict)
        for run, sample in self.answers.items():
            for name in filter(sample.__contains__, self.label_fields[run]):
                given[name][run] = [for_terminal(label[:_LONGEST_LABEL]) for label in labels_of(sample, name)]
        of_row, of_run = dict(self.own_labels), defaultdict[int, Labels](dict)
        for name, by_run in given.items():
            first, *others = by_run.values()
            if name in self.view.run_labels or _is_verdict(name) or any(other != first for other in others):
                for run, labels in by_run.items():
                    of_run[run][name] = labels
            else:
                of_row[name] = first
        return of_row, of_run

    def _shown_close_ups(self, scenes: dict[int, Scene], picture: Picture | None) -> list[dict[str, Any]]:
        close_ups = self._close_ups(scenes)
        if picture and scenes:
            frame = next(iter(scenes.values())).frame
            return [each | {"stored": _stored(picture, area, frame)} for area, each in close_ups.items()]
        # Without the screenshot, only the gold's shows anything: how near the click came.
        return [each for each in close_ups.values() if self._size and each["of"] is None]

    def _answer(self, run: int, scene: Scene | None, labels: Labels, question: str) -> dict[str, Any]:
        view, sample = self.view, self.answers[run]
        answer = {
            "right": sample["correct"],
            "skipped": sample["correct"] is None,
            "status": sample["status"],
            "labels": labels,
            # Paired rows can have other ids, and other instructions.
            "id": str(sample.get("id", self.id)) != self.id and _short(str(sample["id"]), _LONGEST_NAME),
            "question": sample.get("instruction") != question and _short(sample.get("instruction") or ""),
            "ambiguous": sample.get("ambiguous"),
            "reason": sample.get("reason") or (sample["correct"] is not None and view.praise(sample)),
            "chose": "options" in sample and sample["answer"],
            "outcome": view.shows_outcome and _short(view.outcome(sample)),
            **self._marked_texts(sample),
            "point": scene and sample["status"] != "abstained" and scene.point,
            "box": scene and scene.box,
        }
        return {"run": run} | {key: value for key, value in answer.items() if value}

    def _marked_texts(self, sample: Sample) -> dict[str, Any]:
        """The gold and the reply, each cut at the part to mark."""
        reply, gold_span = sample.get("prediction") or "", self.view.gold_span(sample)
        gold = sample.get("reference") if self.view.shows_outcome else gold_span and sample[self.view.gold]
        return {
            "gold": gold and list(map(_short, _parts(gold, gold_span))),
            "reply": reply and _parts(reply, sample.get("span")),
        }

    def _facts(self, scene: Scene | None, file_size: Size | None, has_shapes: bool) -> str:
        is_sized = bool(self._size or file_size)
        facts = [self._describe_target(scene, is_sized)] if scene else []
        if not file_size and (has_shapes or self.place):
            facts.append("The screenshot is not in this page.")
        if scene and has_shapes and not is_sized:
            facts.append("The screen's size is unknown, so the frame is invented.")
        return " ".join(filter(None, facts))

    def _describe_target(self, scene: Scene, is_sized: bool) -> str:
        """In pixels, or as it was written if the screen's size is not known."""
        if is_sized:
            box, point, unit = scene.gold, scene.gold_point, " on a screen of {:g} × {:g}".format(*scene.frame)
        else:
            box, point, unit = self.gold.get("bbox") or self.gold.get("widget"), self.gold.get("gold_point"), ""
        numbers = ", ".join(f"{value:.0f}" if is_sized else f"{value:.5g}" for value in box or point or ())
        if box:
            shape = "Gold polygon within" if scene.polygon else "Gold box" if self.view.has_clicks else "Widget"
            return f"{shape} [{numbers}]{unit}."
        if point:
            return f"Gold point ({numbers}){unit}."
        return "" if self.view.shows_outcome else f"No target{unit}."

    def _close_ups(self, scenes: Mapping[int, Scene]) -> dict[Area, dict[str, Any]]:
        """One around the gold, and one around each wrong click that no earlier one shows."""
        if self.rank == _SETTLED or not scenes:
            return {}
        first = next(iter(scenes.values()))
        gold, frame = first.gold_point * 2 if first.gold_point else first.gold, first.frame
        views = [{"view": _view_around(gold, frame), "of": None}] if gold else []
        for run, scene in scenes.items():
            is_on_screen = scene.point and all(0 <= scene.point[at] <= frame[at] for at in (0, 1))
            is_wanted = is_on_screen and self.answers[run]["correct"] not in (True, None)
            if scene.point and is_wanted and not any(_shows(each["view"], scene) for each in views):
                views.append({"view": _view_around(scene.point * 2, frame), "of": run})
        return {_area_of(each["view"], frame): each for each in views[:_MOST_CLOSE_UPS]}


@cache
def _is_verdict(label_field: str) -> bool:
    return plain_name(label_field) in VERDICT_COLUMNS


def _area_of(view: Any, frame: Size) -> Area:
    (x, y, across, down), (width, height) = view, frame
    return x / width, y / height, (x + across) / width, (y + down) / height


def _stored(picture: Picture, area: Area, frame: Size) -> float:
    """How many of the screen's pixels, side by side, one stored pixel stands for. The file may be a scaled copy."""
    return round(frame[0] / picture.size[0] * (1 if area in picture.patches else picture.reduced), 1)


def _view_around(box: Sequence[float], frame: Size) -> Any:
    """Left, top, width and height: at one to one if the box fits, and within the frame as far as it can be."""
    zoom = max(1, *((box[at + 2] - box[at]) / (CLOSE_UP[at] - _MARGIN) for at in (0, 1)))
    size = [round(zoom * side) for side in CLOSE_UP]
    centred = [(box[at] + box[at + 2] - size[at]) / 2 for at in (0, 1)]
    return [*(round(max(0, min(centred[at], frame[at] - size[at]))) for at in (0, 1)), *size]


def _shows(view: Any, scene: Scene) -> bool:
    point = scene.point or []
    return all(
        view[at] + _MARGIN * (view[at] > 0)
        <= point[at]
        <= view[at] + view[at + 2] - _MARGIN * (view[at] + view[at + 2] < scene.frame[at])
        for at in (0, 1)
    )


def _parts(text: str, span: Sequence[int] | None) -> list[str]:
    """What comes before the span, the span, and the rest."""
    return [text[: span[0]], text[span[0] : span[1]], text[span[1] :]] if span else [text]


def _short(text: str, limit: int | None = None) -> str:
    if limit and len(text) > limit + _CUT_NOTE:
        text = f"{text[: limit // 2]} [… {len(text) - limit:,} characters …] {text[-(limit // 2) :]}"
    return for_terminal(text.replace("\r\n", "\n"))


# The lengths through which a reply grows, as far as there is room. None is whole.
_REPLY_LIMITS = (200, 1_000, 10_000, None)
# Hardly any card is smaller, so more cards than the budget has of these are not tried.
_LEAST_CARD_BYTES = 400
# About what a card grows by when it gets its screenshot.
_PICTURED_BYTES = 120
_PICTURE_WEIGHTS = {_FLIP: 6, _MISS: 3, _SETTLED: 1}


class Gallery(NamedTuple):
    # JSON that is safe within a script element.
    data: str
    # What the page lacks, and why.
    notices: list[str]


class _Fitted(NamedTuple):
    shown: dict[str, Any]
    text: str
    size: int
    is_whole: bool


def gallery(
    sections: Sequence[Sequence[Result]],
    marks: Mapping[str, str],
    read_image: ReadImage | None,
    only_misses: bool,
    room: float,
) -> Gallery:
    """Only the runs of one section share cards. `marks` stand for the runs' names in pictures. `room` is in bytes."""
    sections = [[result for result in section if "samples" in result] for section in sections]
    runs, every = _cards(sections, marks)
    every = [card for card in every if card.rank != _SETTLED or not only_misses]
    head = {"runs": runs, "total": len(every), **_about_labels(list(chain.from_iterable(sections)))}
    room -= len(_as_json(head).encode())
    by_need = sorted(every, key=lambda card: card.rank)[: max(0, int(room // _LEAST_CARD_BYTES))]
    fitted = _fit(by_need, Pictures({}, ()), room)
    pictures = Pictures({}, {card.place for card in fitted if card.place})
    if read_image:
        pictures = _pictures_for(fitted, read_image, room)
    images = [each._asdict() | {"patches": list(each.patches.values())} for each in pictures.found.values()]
    if images:
        fitted = _fit(list(fitted), pictures, room - len(_as_json(images)))
    texts = ",".join(fitted[card].text for card in every if card in fitted)
    data = f'{_as_json(head | {"images": images})[:-1]},"cards":[{texts}]}}'
    return Gallery(data, _notices(every, fitted, pictures, read_image is not None))


def _about_labels(results: Sequence[Result]) -> dict[str, Any]:
    """What the page's filters need to know."""
    return {
        "titles": {label: title for result in results for label, title in result.reporting.titles.items()},
        "clusters": list({result.metric.fields.cluster: None for result in results}),
        "verdicts": list({name: None for result in results for name in result.labels if _is_verdict(name)}),
    }


def _pictures_for(fitted: Mapping[Card, "_Fitted"], read_image: ReadImage, room: float) -> Pictures:
    """Screenshots may take half of the room, and all that the text leaves."""
    left = room - sum(each.size + _PICTURED_BYTES for each in fitted.values())
    is_tight = sum(each.size for card, each in fitted.items() if card.rank != _SETTLED) > room / 2
    cards = [card for card in fitted if card.rank != _SETTLED or not is_tight]
    claims = [Claim(card.place, card.sharp_areas, _PICTURE_WEIGHTS[card.rank]) for card in cards if card.place]
    return load_pictures(claims, read_image, max(left, room / 2))


def _fit(cards: Sequence[Card], pictures: Pictures, room: float) -> dict[Card, _Fitted]:
    """Flips and misses get a place, and then their whole replies, before any other row gets a place."""
    numbers: dict[Place | None, int] = {place: number for number, place in enumerate(pictures.found)}
    fitted: dict[Card, _Fitted] = {}

    def shown(card: Card) -> dict[str, Any]:
        picture = pictures.found.get(card.place) if card.place else None
        return card.shown(picture) | ({"image": numbers[card.place]} if picture else {})

    for is_settled in (False, True):
        growing = [card for card in cards if (card.rank == _SETTLED) == is_settled]
        for limit in _REPLY_LIMITS:
            grown = []
            for card in growing:
                before = fitted.get(card)
                after = _within(before.shown if before else shown(card), limit)
                if (cost := after.size - (before.size if before else 0)) <= room:
                    fitted[card], room = after, room - cost
                    grown += [] if after.is_whole else [card]
            growing = grown
    return fitted


def _within(shown: dict[str, Any], limit: int | None) -> _Fitted:
    """Only replies and reasons are cut. Each part keeps its ends, so what was read keeps its surroundings."""
    answers, longest = [dict(answer) for answer in shown["answers"]], 0
    for answer in answers:
        longest = max(longest, len(answer.get("reason", "")), *map(len, answer.get("reply", ())))
        if "reply" in answer:
            answer["reply"] = [_short(part, limit) for part in answer["reply"]]
        if "reason" in answer:
            answer["reason"] = _short(answer["reason"], limit)
    text = _as_json(shown | {"answers": answers})
    return _Fitted(shown, text, len(text.encode()) + 1, limit is None or longest <= limit + _CUT_NOTE)


def titles_of(section: Sequence[Result]) -> list[str]:
    """Runs that name no benchmark go by that of the others."""
    return list(dict.fromkeys(map(benchmark_title, [each for each in section if each["benchmark"]] or section)))


def _cards(sections: Sequence[Sequence[Result]], marks: Mapping[str, str]) -> tuple[list[dict[str, str]], list[Card]]:
    """The runs, and a card for each row of any of them."""
    seeded = {name for each in sections for name, count in Counter(run.name for run in each).items() if count > 1}
    runs: dict[tuple[str, str], int] = {}
    every: list[Card] = []
    for section in sections:
        labels = {"benchmark": titles_of(section)} if len(sections) > 1 else {}
        pairing, seeds = _Pairing(labels), Counter[str]()
        for result in section:
            seeds[result.name] += 1
            mark, name, seed = marks[result.name], for_terminal(result.name), seeds[result.name]
            named = (f"{mark}.{seed}", f"{name}, seed {seed}") if result.name in seeded else (mark, name)
            run = runs.setdefault(named, len(runs))
            cluster = {result.metric.fields.cluster} - {"image_path"}
            fields = list(dict.fromkeys(["attempt", *cluster, *result.labels]))
            for card, sample in pairing.add(result):
                card.answers[run], card.label_fields[run] = sample, fields
        every += (card for alike in pairing.by_id.values() for card in alike)
    return [{"mark": mark, "name": name} for mark, name in runs], every


class _Pairing:
    """Finds the card of each sample, run after run."""

    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self.by_id: dict[object, list[Card]] = defaultdict(list)
        self.earlier: list[tuple[Sequence[Sample], list[Card]]] = []

    def add(self, result: Result) -> list[tuple[Card, Sample]]:
        samples = result["samples"]
        for rows, cards in self.earlier:
            with suppress(InputError):
                return list(zip(cards, paired_with(result.metric, rows, samples), strict=True))
        # A run that a comparison would refuse, such as a part, still shares the rows with the same id and gold.
        cards, repeats = [], Counter[object]()
        for position, sample in enumerate(samples):
            name = str(sample.get("id", position))
            repeats[row := (name, sample.get("attempt", 1))] += 1
            # Rows without ids are the same only in runs of the same length.
            alike = self.by_id[row, repeats[row], "id" in sample or len(samples)]
            card = next((card for card in alike if card.view.have_same_gold(card.gold, sample)), None)
            if card is None:
                alike.append(card := Card(name, result.metric.samples, self.labels))
            cards.append(card)
        self.earlier.append((samples, cards))
        return list(zip(cards, samples, strict=True))


def _as_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    # Only these two can end a script element, or keep it from ending.
    return text.replace("</", "<\\/").replace("<!", "\\u003c!").encode("utf-8", "backslashreplace").decode()


def _notices(every: Sequence[Card], fitted: Mapping[Card, _Fitted], pictures: Pictures, were_given: bool) -> list[str]:
    notices, places = [], {card.place for card in fitted if card.place}
    if absent := places.intersection(pictures.absent):
        fault = f"{len(absent):,} of {len(places):,} screenshots are absent or unreadable."
        remedy = Remedy(" Name their folder with ", OneOf(Flag("images"), Flag("data_dir")), ".")
        notices.append(f"{fault if were_given else 'No screenshots were given.'}{remedy}")
    dropped = Counter(card.rank for card in every if card not in fitted)
    blurred = sum(
        area not in picture.patches
        for card in fitted
        if card.place and (picture := pictures.found.get(card.place)) and picture.reduced > 1
        for area in card.sharp_areas(picture.size)
    )
    losses = {
        "rows on which the runs differ": dropped[_FLIP],
        "rows with a miss": dropped[_MISS],
        "rows without a miss": dropped[_SETTLED],
        "screenshots": len(places - absent - pictures.found.keys()),
        "rows' full replies": sum(not each.is_whole for each in fitted.values()),
        "sharp close-ups": blurred,
    }
    if lost := "; ".join(f"{count:,} {what}" for what, count in losses.items() if count):
        held = f"This page has room for {len(fitted):,} of {len(every):,} rows. " if dropped else ""
        larger = Remedy(" Allow more megabytes with ", Flag("report_size"), ".")
        whole = Remedy(" ", Flag("samples"), " writes every row.") if dropped else ""
        notices.append(f"{held}Left out to keep the page small: {lost}.{larger}{whole}")
    return notices
