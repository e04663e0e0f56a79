import pytest
from hypothesis import given
from hypothesis import strategies as st

from gui_eval import InputError
from gui_eval.inference.template import fill

FIELDS = {"question": "Q", "width": "9"}


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{question} {width}{width}", "Q 99"),
        ('{question} {"x": 1, "y": 2}', 'Q {"x": 1, "y": 2}'),
        ('{"a": {"b": "{question}"}}', '{"a": {"b": "Q"}}'),
        ('{"a": {"b": {question}}}', '{"a": {"b": Q}}'),
        ('{"arguments": {}} {question}', '{"arguments": {}} Q'),
        ("{x: 1, y: 2} {question}", "{x: 1, y: 2} Q"),
        ('{{"a": {{"b": {question}}}}}', '{"a": {"b": Q}}'),
        ('{{x}} {"a": {"b": 1}} {question}', '{x} {"a": {"b": 1}} Q'),
        ("{{{question}}}", "{Q}"),
        ("} {question} {", "} Q {"),
        (r"\1 %s $x {question}", r"\1 %s $x Q"),
    ],
)
def test_braces(template, expected):
    assert fill(template, FIELDS, ["question"]) == expected


@given(st.text("{}\\1 ") | st.sampled_from(["{width}", "{answer}", "{{x}}"]))
def test_a_rows_text_is_never_read_as_a_template(text):
    assert fill("<{question}>", FIELDS | {"question": text}, ["question"]) == f"<{text}>"


@pytest.mark.parametrize(
    "template",
    [
        *(f"{{question}} {field}" for field in ("{answer}", "{0}", "{width:d}", "{width!r}", "{width.real}")),
        *("{question[0]}", "{{question}}", "{question", "prompt.txt", "", 7, ["{question}"]),
    ],
)
def test_a_bad_template_lists_the_fields(template):
    with pytest.raises(InputError, match=r"\{question\}, \{width\}"):
        fill(template, FIELDS, ["question"])
