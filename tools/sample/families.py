"""How each model family writes a place on the screen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from tools.sample.geometry import Size, smart_resize


@dataclass(frozen=True)
class Family:
    """Templates may use $x and $y, $left, $top, $right and $bottom, and $text, the instruction."""

    grid: Callable[[Size], Size]
    answers: tuple[str, ...]
    refusal: str
    cut_off: str


def thousandths(_: Size) -> Size:
    return 1000, 1000


QWEN2_VL = Family(
    grid=thousandths,
    answers=(
        "<|object_ref_start|>$text<|object_ref_end|><|box_start|>($left,$top),($right,$bottom)<|box_end|>",
        "<|box_start|>($left,$top),($right,$bottom)<|box_end|>",
        "($left,$top),($right,$bottom)",
    ),
    refusal="抱歉，图中没有找到这个控件。",
    cut_off="<|object_ref_start|>$text",
)
QWEN2_5_VL = Family(
    grid=partial(smart_resize, min_pixels=3_136),
    answers=(
        '<tool_call>\n{"name": "computer_use", "arguments": {"action": "left_click", "coordinate": [$x, $y]}}\n'
        "</tool_call>",
        '```json\n[\n\t{"bbox_2d": [$left, $top, $right, $bottom], "label": "$text"}\n]\n```',
    ),
    refusal="I can't find that element in the screenshot.",
    cut_off='<tool_call>\n{"name": "computer_use", "arguments": {"action": "left_click", "coord',
)
UI_TARS_1_5 = Family(
    grid=partial(smart_resize, min_pixels=78_400),
    answers=(
        'Thought: The request is "$text". I can see the control for it, so I will click it.\n'
        "Action: click(start_box='($x,$y)')",
        "Action: click(start_box='<|box_start|>($x,$y)<|box_end|>')",
        "Thought: One click should do it.\nAction: click(point='<point>$x $y</point>')",
    ),
    refusal="Thought: Nothing on this screen matches the request.\nAction: call_user()",
    cut_off="Thought: I should look through the sidebar first, and then compare it with the",
)
MAI_UI = Family(
    grid=thousandths,
    answers=(
        '<grounding_think>\nThought: The request is "$text". One control on the screen fits it.\n</grounding_think>\n'
        '<answer>\n{"coordinate":[$x,$y]}\n</answer>',
    ),
    refusal="<grounding_think>\nThought: No control fits.\n</grounding_think>\n<answer>\nNot found.\n</answer>",
    # The right place appears in the reasoning, where a scorer must not take it for an answer.
    cut_off="<grounding_think>\nThought: It could be the control at [$x,$y], but before answering I should check the",
)
GEMINI_2_5 = Family(
    grid=thousandths,
    answers=(
        '```json\n[\n  {"box_2d": [$top, $left, $bottom, $right], "label": "$text"}\n]\n```',
        '{"box_2d": [$top, $left, $bottom, $right]}',
        '```json\n[\n  {"point": [$y, $x], "label": "$text"}\n]\n```',
    ),
    refusal="I'm sorry, but I don't see an element that matches this description.",
    cut_off='```json\n[\n  {"box_',
)
INTERNVL3 = Family(
    grid=thousandths,
    answers=(
        "<ref>$text</ref><box>[[$left, $top, $right, $bottom]]</box>",
        "应该点击这里：<box>[[$left, $top, $right, $bottom]]</box>",
    ),
    refusal="抱歉，这个页面上没有相关的入口。",
    cut_off="<think>可能是 [[$left, $top, $right, $bottom]] 这一项，不过还要再看看",
)
