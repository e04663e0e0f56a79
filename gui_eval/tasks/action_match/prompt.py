"""How a model is asked for the next action."""

from collections.abc import Collection

from ...coordinates.convention import Notation
from ...coordinates.gold import own_sizes, required_size
from ...errors import InputError
from ...inputs.cells import to_structure, to_text
from ...inputs.table import Column, Table, first_text, question_of
from ...scoring.metric import QUESTION_FIELDS, Prompting
from .gold import read_actions

_PROMPT = """\
You are operating an Android phone, and the screenshot shows its screen.

{task}

Steps so far:
{history}

Reply with the next action as one JSON object, and nothing else. It is one of:
{"action": "click", "point": [{order}]}
{"action": "long_press", "point": [{order}]}
{"action": "swipe", "from": [{order}], "to": [{order}]}
{"action": "type", "text": "..."}
{"action": "open", "text": "the app's name"}
{"action": "back"}, {"action": "home"}, {"action": "enter"}, {"action": "wait"} or {"action": "stop"}

Points are {coordinates}."""


def _prompt_fields(row: Table, notation: Notation, used: Collection[str]) -> dict[str, str]:
    instruction = question_of(row, "goal")
    goal = first_text(row, "goal") or instruction
    is_low = instruction not in ("", goal)
    if is_low and {*used}.isdisjoint(("task", *QUESTION_FIELDS)):
        raise InputError(
            f"{row.where(0)} has an instruction for its step, but the prompt lacks {{instruction}}. Add it."
        )
    earlier = to_structure((row.get("history") or [None])[0])
    if isinstance(earlier, list):
        earlier = "\n".join(f"{number}. {step}" for number, step in enumerate(earlier, 1))
    size = required_size(row) if notation.in_pixels and "coordinates" in used else own_sizes(row)
    return dict.fromkeys(QUESTION_FIELDS, instruction or goal) | {
        "goal": goal,
        "task": f"Goal: {goal}\nDo this next: {instruction}" if is_low else f"Goal: {goal}",
        "history": to_text(earlier).strip() or "None.",
        "order": notation.point_order,
        "coordinates": notation.describe(size),
    }


def _stored_gold(rows: Table) -> dict[str, Column]:
    questions = [question_of(rows.take([row]), "goal") for row in range(len(rows))]
    others = {
        name: column for name in ("goal", "history", "episode_id", "step") if (column := rows.get(name)) is not None
    }
    return {"question": questions, "action": [action.as_dict() for action in read_actions(rows)]} | others


ACTION_PROMPTING = Prompting(
    _PROMPT, _prompt_fields, _stored_gold, ("goal", "task", *QUESTION_FIELDS), coordinates_in="reply"
)
