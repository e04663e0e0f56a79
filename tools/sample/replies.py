"""Scripts the replies, and records which of them are meant to be right."""

from dataclasses import dataclass
from string import Template

from tools.sample.clicks import Target, aim
from tools.sample.families import Family
from tools.sample.geometry import Box
from tools.sample.storage import Row

STATED_CHOICES = (
    "$letter",
    "$letter. $option",
    "Answer: $letter",
    "The answer is ($letter).",
    "<think>At first $other looks likely, but the screen says otherwise.</think>\n$letter",
    "Based on the screenshot, the correct option is **$letter**.",
    "$option",
    "答案：$letter",
    "A closer look rules out option $other.\n\nFinal answer: $letter",
    "<answer>$letter</answer>",
    '{"answer": "$letter"}',
)
UNSTATED_CHOICES = {
    "refusal": "Sorry, the screenshot is too small for me to read.",
    "undecided": "It is either $letter or $other.",
    "cut_off": "<think>Option $letter seems to fit, but let me check the",
}


@dataclass(frozen=True)
class Script:
    rows: list[Row]
    right: list[int] | list[str]


def script_clicks(targets: list[Target], family: Family, mistakes: dict[int, str]) -> Script:
    return _numbered([_click(target, family, mistakes.get(i), i) for i, target in enumerate(targets)], set(mistakes))


def script_choices(questions: list[Row], mistakes: dict[int, str]) -> Script:
    return _numbered([_choice(question, mistakes.get(i), i) for i, question in enumerate(questions)], set(mistakes))


def script_descriptions(descriptions: list[str], replies: list[str]) -> Script:
    pairs = enumerate(zip(descriptions, replies, strict=True))
    return _numbered(replies, {i for i, (description, reply) in pairs if set(description).isdisjoint(reply)})


def _numbered(replies: list[str], wrong: set[int]) -> Script:
    rows = [{"id": i, "prediction": reply} for i, reply in enumerate(replies)]
    return Script(rows, [i for i in range(len(replies)) if i not in wrong])


def _click(target: Target, family: Family, mistake: str | None, turn: int) -> str:
    width, height = grid = family.grid(target.screenshot.size)
    box = aim(target, mistake, turn).on_grid(grid)
    x, y = (round(value) for value in box.centre)
    if mistake == "refusal":
        template = family.refusal
    elif mistake == "cut_off":
        template = family.cut_off
    else:
        template = family.answers[turn % len(family.answers)]
        _check_verdict(target, Box((x - 1) / width, (y - 1) / height, (x + 1) / width, (y + 1) / height), mistake)
    return Template(template).substitute(box._asdict(), x=x, y=y, text=target.text)


def _check_verdict(target: Target, click: Box, mistake: str | None) -> None:
    """`click` reaches one unit around the point, so that no verdict hangs on rounding."""
    inside = target.box.contains(click.left, click.top) and target.box.contains(click.right, click.bottom)
    if target.box.overlaps(click) if mistake else not inside:
        raise ValueError(f"The reply to {target.text!r} is not clearly {'wrong' if mistake else 'right'}.")


def _choice(question: Row, mistake: str | None, turn: int) -> str:
    letters = list(question["options"])
    letter = question["answer"]
    other = letters[letters.index(letter) - 1]
    if mistake == "wrong":
        letter, other = other, letter
    stated = STATED_CHOICES[turn % len(STATED_CHOICES)]
    template = stated if mistake is None or mistake == "wrong" else UNSTATED_CHOICES[mistake]
    return Template(template).substitute(letter=letter, other=other, option=question["options"][letter])
