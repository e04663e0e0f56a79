"""Finds the action that a reply takes. One grammar serves every model family.

Each family writes a statement: an object, a call, or a verb in capitals. Its fields have roles, and the roles give the
action. A string is always taken whole, so typed text and a `thought` field are never searched.
"""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

from ..inputs.cells import is_absent, to_numbers, to_text
from ..inputs.containers import to_plain, unwrap_reply
from ..inputs.fields import plain_name
from ..patterns import regex
from .reasoning import Span, final_answer, locate_answer, looks_like_an_error
from .targets import NO_TARGET, THOUGHT, TO_LAYOUT, Reading, TargetReader, to_target

_VERBS = {
    "click": "tap left_click",
    "long_press": "longpress long_click",
    "type": "write typewrite input input_text",
    "scroll": "hscroll swipe drag slide",
    "open": "open_app launch",
    "back": "press_back navigate_back",
    "home": "press_home navigate_home",
    "enter": "press_enter keyboard_enter",
    "recent": "press_recent menu appselect",
    "wait": "sleep",
    "stop": "terminate finish finished complete done answer",
    "impossible": "infeasible",
}
TYPES = tuple(_VERBS)
KEYS = ("back", "home", "enter", "recent")
POINTING, WRITING = ("click", "long_press"), ("type", "open")
OPPOSITE = {"up": "down", "down": "up", "left": "right", "right": "left"}

_TYPE_OF = {verb: kind for kind, verbs in _VERBS.items() for verb in (kind, *verbs.split())}
_PRESSING = ("system_button", "key", "hotkey", "press")
_ENDINGS = dict.fromkeys(("finish", "satisfied", "success"), "stop") | dict.fromkeys(
    ("impossible", "infeasible", "failure", "fail", "interrupt", "need_feedback"), "impossible"
)
# Of a role's fields, the earliest here counts.
_FIELDS = {
    "verb": "action action_type type name",
    "point": "point coordinate start_box start_point start_coordinate start from from_coord position point_2d "
    "bbox bbox_2d box element",
    "end": "coordinate2 end_box end_point end_coordinate end to to_coord",
    "text": "TYPE text content input_text message app app_name value",
    "key": "button key keys press",
    "status": "status goal_status",
    "page": "page clicks",
    **{name: name for name in ("x", "y", "direction", "finger", "duration", "arguments")},
}
_ROLE_OF = {name: (role, rank) for role, names in _FIELDS.items() for rank, name in enumerate(names.split())}
# AgentCPM holds a point for longer than this many milliseconds to press it long.
_LONGEST_TAP = 200

_LABEL = regex(r"(?i)<tool_call>|(?<![\w\"'])actions?\**:\**")
_LINE = regex(r"\n")
_INLINE = regex(r"(?<![\w.])[\w.]+\(|\{")
_OPENING = regex(r"(?:[\s\[`]|(?<=```)[a-z]+)*(?P<start>\{|(?:\w+\.)*(?P<call>\w+)\(|(?P<capitals>[A-Z][A-Z_]+)\b)")
_NUMBERS = r"[-+\d.,\s]"
# Models leave apostrophes unescaped, so only a quote before a delimiter ends a string.
_TOKEN = regex(
    rf"""(?: (?P<around>["']?)(?P<key>\w{{1,40}})(?P=around) \s{{0,40}}[:=]\s{{0,40}} (?:<[^<>]{{1,40}}>)? )?
         (?: (?P<quote>["']) (?P<string>(?:[^\\"']+|\\.|(?!(?P=quote)\s{{0,40}}(?:[,}})\]]|$)).)*) (?P<shut>(?P=quote))?
           | (?P<numbers>[(\[](?:{_NUMBERS}|[(\[]{_NUMBERS}{{0,80}}[)\]]){{1,200}}[)\]])
           | (?P<bare>[-+\w.]+) | (?P<opens>[{{(\[]) | (?P<closes>[}})\]]) | <[^<>]{{1,40}}> )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_AFTER_CAPITALS = regex(r"(?m)[ \t:]*(?:\[(?P<bracketed>.*)\]|(?P<place><(?:point|box)>.*|\(.*\)))?[ \t.\r]*$")
_REST_OF_LINE = regex(r"(?m)[\]}\ \t.;`\r]*(?:$|<|#)")
_ESCAPES = regex(r"""\\'|(?:\\u[0-9a-fA-F]{4}|\\[nrt"\\/])+""")
_MOST_PLACES, _MAX_DEPTH = 40, 3
_MAX_LAYOUT, _MAX_REMEMBERED = 300, 20_000


class Said(NamedTuple):
    """An action as it was written. It may have a point or a text that its type does not need."""

    type: str
    point: Reading = NO_TARGET
    text: str | None = None
    # A scroll has one of these: where its swipe ends, a word that may mean the finger or the content, or the finger's.
    end: Reading = NO_TARGET
    word: str | None = None
    finger: str | None = None


class _Statement(NamedTuple):
    # The name of the call, if it is one.
    verb: str
    # Each role's place in the answer. `bare` is that of the arguments that have no name.
    roles: dict[str, slice]
    span: Span
    # Its fields' names hold no digit, so it is the same in any answer that differs only in its digits.
    is_general: bool = True


def type_of(verb: object) -> str | None:
    return _TYPE_OF.get(verb) or _TYPE_OF.get(plain_name(verb)) if isinstance(verb, str) and verb else None


class ActionReader:
    """Reads the replies of one run, remembering the layouts that it has seen."""

    def __init__(self) -> None:
        self._targets = TargetReader()
        self._layouts: dict[bytes, _Statement] = {}

    def read(self, prediction: Any, depth: int = 0) -> Said | None:
        """Of a reply's text, or of a dict. None if it holds no whole action."""
        reply = prediction if type(prediction) is str else unwrap_reply(prediction)
        if isinstance(reply, Mapping):
            return self._action("", _roles_of(reply), depth)
        if not isinstance(reply, str):
            return None
        answer = final_answer(reply)
        layout = answer.encode("utf-8", "replace").translate(TO_LAYOUT) if len(answer) < _MAX_LAYOUT else b""
        if (statement := self._layouts.get(layout)) is None:
            if (statement := _statement_in(answer)) is None:
                return None
            if layout and statement.is_general and len(self._layouts) < _MAX_REMEMBERED:
                self._layouts[layout] = statement
        roles = {role: answer[place] for role, place in statement.roles.items()}
        if "\\" in answer:
            roles = {role: _ESCAPES.sub(_unescaped, value) for role, value in roles.items()}
        return self._action(statement.verb, roles, depth)

    def _action(self, call: str, roles: dict[str, Any], depth: int) -> Said | None:
        verb = roles.get("verb", "") if type_of(call) is None and call not in _PRESSING else call
        bare, text = roles.get("bare"), roles.get("text")
        kind = type_of(verb) or _implied_type(plain_name(verb), roles)
        if kind is None:
            # The statement may stand in a string.
            inner = (self.read(roles[role], depth + 1) for role in ("arguments", "verb") if role in roles)
            return next(filter(None, inner), None) if depth < _MAX_DEPTH else None
        named = f"x={roles['x']}, y={roles['y']}" if "x" in roles and "y" in roles else None
        point = self._place(roles.get("point", named or (bare if kind in POINTING else None)))
        if kind == "scroll":
            return self._scroll(verb, roles, point)
        if kind == "stop" and "status" in roles:
            kind = _ENDINGS.get(plain_name(roles["status"]), kind)
        text = bare if text is None and kind in WRITING else text
        if (kind in POINTING and not point[0]) or (kind in WRITING and text is None):
            return None
        return Said(kind, point, text if text is None or type(text) is str else to_text(text))

    def _scroll(self, verb: str, roles: dict[str, Any], point: Reading) -> Said | None:
        if (finger := plain_name(roles.get("finger"))) in OPPOSITE:
            return Said("scroll", point, finger=finger)
        if point[0] and (end := self._place(roles.get("end")))[0]:
            return Said("scroll", point, end=end)
        for role in ("direction", "end", "text", "bare"):
            if role in roles and (word := str(roles[role]).strip().lower()) in OPPOSITE:
                return Said("scroll", point, word=word)
        numbers = to_numbers(str(roles.get("page", roles.get("bare")))) or []
        if len(numbers) == 4 and verb != "scroll":
            return Said("scroll", (numbers[:2], None), end=(numbers[2:], None))
        if len(numbers) == 1 and numbers[0]:
            word = "right" if verb == "hscroll" else "up"
            return Said("scroll", point, word=word if numbers[0] > 0 else OPPOSITE[word])
        return None

    def _place(self, value: Any) -> Reading:
        if value is None:
            return NO_TARGET
        reading = self._targets.read(value) if type(value) is str else (to_target(value) or (), None)
        # GUI-R1 writes negative numbers where an action has no point.
        return reading if reading[0] and (float(reading[0][0]) >= 0 or float(reading[0][1]) >= 0) else NO_TARGET


def span_of_action(prediction: Any) -> Span | None:
    """The statement, as offsets into the reply."""
    reply = unwrap_reply(prediction)
    statement = _statement_in(final_answer(reply)) if isinstance(reply, str) else None
    return statement and locate_answer(reply, *statement.span)


def _implied_type(verb: str, roles: Mapping[str, Any]) -> str | None:
    """Of a key, which its argument names; and of AgentCPM's objects, which have no verb."""
    if verb and verb not in _PRESSING:
        return None
    if not verb and (ending := _ENDINGS.get(plain_name(roles.get("status")))):
        return ending
    if verb or "key" in roles:
        key = next((roles[role] for role in ("key", "text", "bare") if role in roles), "")
        kind = type_of(plain_name(key).removeprefix("keycode_"))
        return kind if kind in KEYS else None
    if "point" in roles:
        is_long = (to_numbers(str(roles.get("duration"))) or [0])[0] > _LONGEST_TAP
        return "scroll" if "end" in roles else "long_press" if is_long else "click"
    return "type" if "typed" in roles else "wait" if "duration" in roles else None


def _give_role(roles: dict[str, Any], ranks: dict[str, int], name: str, value: Any) -> None:
    role, rank = _ROLE_OF.get(name) or _ROLE_OF.get(plain_name(name), ("", 0))
    if role and rank < ranks.get(role, len(_ROLE_OF)):
        roles[role], ranks[role] = value, rank
        if name == "TYPE":
            roles["typed"] = value


def _roles_of(call: Mapping[Any, Any]) -> dict[str, Any]:
    roles: dict[str, Any] = {}
    ranks: dict[str, int] = {}
    levels = [call]
    for level in islice(levels, _MOST_PLACES):
        for name, value in zip(level, map(to_plain, level.values()), strict=True):
            if isinstance(value, Mapping):
                levels.append(value)
            elif isinstance(value, str) or not is_absent(value):
                _give_role(roles, ranks, str(name), value)
    return roles


def _statement_in(answer: str) -> _Statement | None:
    """The one that opens the answer, follows a label, or has a line to itself; or else the one that ends its prose."""
    if type_of(answer):
        return _Statement(answer, {}, (0, len(answer)))
    if looks_like_an_error(answer):
        return None
    labels = _ends(_LABEL, answer, 0)
    start = labels[0] if labels else 0
    for at in chain([0], labels, _ends(_LINE, answer, start)):
        if (statement := _statement_at(answer, at)) and (
            at in labels or _REST_OF_LINE.match(answer, statement.span[1])
        ):
            return statement
    if not labels and THOUGHT.match(answer):
        return None
    starts = (found.start() for found in islice(_INLINE.finditer(answer, start), _MOST_PLACES))
    inline = filter(None, (_statement_at(answer, at) for at in starts))
    return next((each for each in inline if not answer[each.span[1] :].strip(" \n`].。")), None)


def _ends(pattern: re.Pattern[str], answer: str, start: int) -> list[int]:
    return [found.end() for found in islice(pattern.finditer(answer, start), _MOST_PLACES)]


def _statement_at(answer: str, at: int) -> _Statement | None:
    if not (opening := _OPENING.match(answer, at)):
        return None
    verb, start = opening["call"] or opening["capitals"] or "", opening.start("start")
    if verb and not type_of(verb) and verb not in (*_PRESSING, "do", "mobile_use"):
        return None
    if opening["capitals"]:
        if not (rest := _AFTER_CAPITALS.match(answer, opening.end())):
            return None
        given = {"bare": slice(*rest.span(rest.lastgroup))} if rest.lastgroup else {}
        return _Statement(verb, given, (start, rest.end()))

    roles: dict[str, slice] = {}
    ranks: dict[str, int] = {}
    end, is_general = None, True
    for token, place in _tokens(answer, opening.end()):
        end = token.end() if token["closes"] or (token["quote"] and not token["shut"] and place) else None
        if place and token["key"]:
            _give_role(roles, ranks, token["key"], place)
            is_general &= not any(map(str.isdecimal, token["key"]))
        elif place and verb and "bare" not in roles:
            roles["bare"] = place
        elif place and verb and not token["quote"] and answer[roles["bare"].start - 1] not in "\"'":
            roles["bare"] = slice(roles["bare"].start, place.stop)
    # A reply that stops inside its statement may have lost a digit or a word.
    return None if end is None else _Statement(verb, roles, (start, end), is_general)


def _tokens(answer: str, start: int) -> Iterator[tuple[re.Match[str], slice | None]]:
    """Up to the bracket that closes the statement, each with the place of its value."""
    depth = 1
    for token in _TOKEN.finditer(answer, start):
        kind = next(filter(token.group, ("quote", "numbers", "bare")), None)
        first, last = token.span("string" if kind == "quote" else kind or 0)
        if kind == "quote" and not token["shut"]:
            # Before the closing brackets, a quote was forgotten and no word was lost.
            kept = first + len(token["string"].rstrip("})]"))
            kind, last = kind if kept < last else None, kept
        if kind or token["opens"] or token["closes"] or token["quote"]:
            yield token, slice(first, last) if kind and token["bare"] not in ("null", "None") else None
        if not (depth := depth + bool(token["opens"]) - bool(token["closes"])):
            return


def _unescaped(escapes: re.Match[str]) -> str:
    return "'" if escapes[0] == "\\'" else json.loads(f'"{escapes[0]}"')
