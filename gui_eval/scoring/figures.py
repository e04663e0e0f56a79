"""The keys of a result that all metrics share, each number with its meaning."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, TypedDict

# A result of any metric, or a group of one of its breakdowns; and one of its samples. Their keys are the metric's.
Figures = Mapping[str, Any]
Sample = Mapping[str, Any]


class Figure(NamedTuple):
    """A number in a result or a sample."""

    meaning: str
    # headline: the main figure. second: shown with the headline, and compared between runs. weighted: has tables of
    # its own. column: is in the table of each breakdown. beside: follows the overall figure in a table of runs.
    # table: is a dict of rows, each a number or a dict of numbers, and is shown as a table. detail: is printed only
    # on request.
    role: Literal["headline", "second", "weighted", "column", "beside", "table", "detail", "other"] = "other"
    # In place of the key: on a page, and in a table's header.
    title: str = ""
    short: str = ""
    # A sample holds it in 0-1, but a page shows it from 0 to 100.
    is_share: bool = False


ANSWER_FACTS = {
    "answer": Figure("What was read from the reply."),
    "reference": Figure("What the answer is compared with.", title="gold"),
}


class FindingKeys(TypedDict):
    message: str
    # Keywords to add to the call, or None for one to leave out. Empty if no keyword helps.
    arguments: dict[str, object]
    # The headline that the call then gives.
    score: float


class ResultKeys(TypedDict, total=False):
    """The keys that the results of all metrics share. Scores run from 0 to 100."""

    correct: Annotated[int, Figure("Rows that are right.")]
    total: Annotated[int, Figure("Rows that were scored.")]
    missing: Annotated[int, Figure("Rows without a prediction. They count as wrong.")]
    extra: Annotated[int, Figure("Predictions without a reference, which `ignore_extra` left out.")]
    ci_low: Annotated[float, Figure("The lower end of the 95% interval.")]
    ci_high: Annotated[float, Figure("The upper end of the 95% interval.")]
    # Field -> label -> the figures of those rows.
    by: dict[str, dict[str, dict[str, float]]]
    warnings: list[str]
    findings: list[FindingKeys]
    # The `pairing`, and the column of each field; and as `inferred`, any arguments that the evidence has settled.
    reading: dict[str, Any]
    # False if a row has no reply because its request failed or was never made.
    complete: bool
    metric: str
    benchmark: str | None
    benchmark_total: Annotated[
        int | None, Figure("Rows in the benchmark's release, or None. `total` is less for a part.")
    ]
    # Only for a benchmark of the user's: what a table needs in place of its file.
    benchmark_declaration: dict[str, object]
    settings: dict[str, str | float | bool | None]
    signature: str
    samples: list[Sample]
    # Comes with the samples: what a report draws.
    plot: dict[str, Any]


class ReplyResult(ResultKeys, total=False):
    """The keys of every metric that reads a model's replies."""

    unparsed: Annotated[int, Figure("Replies in which no answer could be read. They count as wrong.")]
    ambiguous: Annotated[int, Figure("Replies that hold another answer besides the one that was read.")]
    accuracy_upper_bound: Annotated[
        float, Figure("The accuracy if an ambiguous reply counted as right whenever any of its answers is.")
    ]
    file_agreement: Annotated[float, Figure("The share of rows on which the file's own verdict is the same as ours.")]
    pass_at_k: Annotated[
        dict[str, float],
        Figure("With `attempts`: for each k, the chance that one of k attempts at a row is right.", "table", "pass@k"),
    ]
    vote_accuracy: Annotated[
        float,
        Figure("With `attempts`: the accuracy of each row's commonest answer, or the click nearest to the others."),
    ]
    # Only for the replies of `gui-eval run`.
    # `reused` counts those that the output held before the run began.
    reused: int
    prompt_tokens: int
    completion_tokens: int
    request_seconds: float
    median_seconds: float


def figures_in(result: type) -> dict[str, Figure]:
    """The keys of a TypedDict that are annotated with their Figure."""
    return {key: hint.__metadata__[0] for key, hint in result.__annotations__.items() if hasattr(hint, "__metadata__")}
