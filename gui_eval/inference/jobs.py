"""Carries out a run's plans: resumes their files, has the model asked what they lack, and scores the replies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from ..audit.audit import audited
from ..errors import Flag, InputError, brief
from ..pipeline.values import Judged, Rows
from ..runs.replies import IDENTITY, settings_of
from ..runs.replies_file import RepliesFile, open_replies
from .options import RunOptions
from .plan import Plan, Query


class OneModel:
    """Keeps the replies of two models out of one run, as far as anything tells them apart."""

    def __init__(self, files: Sequence[RepliesFile], identity: Mapping[str, str]) -> None:
        """`identity` is what is known of this run's model before it has replied."""
        self._identity = identity
        self._stored = {file.path: _identity_in(settings_of(file.table())) for file in files}
        self._require(identity, must_tell=False)

    def stamped(self, line: Mapping[str, Any], path: Path) -> dict[str, Any]:
        """A new line with the model's identity. One that is another model's is refused."""
        identity = {**self._identity, **_identity_in(line)}
        self._require(identity, must_tell=True)
        self._stored[path] |= identity
        return {**line, **identity}

    def _require(self, identity: Mapping[str, str], must_tell: bool) -> None:
        for path, stored in self._stored.items():
            for name, then in stored.items():
                now = identity.get(name)
                # A refusal of one row names no model.
                may_be_absent = not must_tell or name == "response_model"
                if now != then and not (now is None and may_be_absent):
                    raise InputError(
                        f"{path} holds the replies of another model: its {name} is {brief(then)}, but this run's is "
                        f"{'not known' if now is None else brief(now)}. Resume with that model, or choose another ",
                        Flag("output"),
                        ".",
                    )


def _identity_in(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: values[name] for name in IDENTITY if values.get(name) is not None}


@dataclass(frozen=True)
class Job:
    """A plan with its open file, and what that file lacks."""

    plan: Plan
    replies: RepliesFile
    waiting: list[Query]
    one_model: OneModel

    def store(self, line: Mapping[str, Any]) -> None:
        self.replies.append(self.one_model.stamped(line, self.replies.path))


class Model(Protocol):
    """A server, or a model in this process."""

    def identity(self) -> dict[str, str]:
        """What tells it from other models of its name, before it has replied."""

    def ask(self, job: Job) -> int:
        """Asks the job's waiting queries and stores the replies. Returns the number of requests that got none."""


@dataclass(frozen=True)
class Outcome:
    # Of the data set.
    name: str
    run: Judged
    failed_requests: int


def carry_out(
    plans: Sequence[Plan], model: Model, options: RunOptions, tell: Callable[[str], None], **keywords: Any
) -> Iterator[Outcome]:
    """Yields each data set's outcome as soon as it is there. `keywords` go to scoring."""
    with ExitStack() as stack:
        # A file that cannot be resumed is found now, and not after hours of asking for the others.
        files = [stack.enter_context(open_replies(plan.output, plan.settings, options.overwrite)) for plan in plans]
        waiting = [plan.unanswered(file) for plan, file in zip(plans, files, strict=True)]
        one_model = OneModel(files, model.identity())
        for file in files:
            file.mend()
        if not any(waiting) and not options.reuse:
            raise _nothing_to_ask(options.output)
        jobs = [Job(*parts, one_model) for parts in zip(plans, files, waiting, strict=True)]
        # The finished files come last, when new replies have shown that the model is the same.
        for job in sorted(jobs, key=lambda job: not job.waiting):
            yield _finish(job, model, tell, keywords)


def _nothing_to_ask(output: str) -> InputError:
    return InputError(
        f"{output} already holds every reply, so this model would be asked nothing. To score those replies, use "
        "`gui-eval score`, or pass ",
        Flag("reuse", True),
        ". For a new model or checkpoint, choose another ",
        Flag("output"),
        ".",
    )


def _finish(job: Job, model: Model, tell: Callable[[str], None], keywords: Mapping[str, Any]) -> Outcome:
    plan, replies = job.plan, job.replies
    reused = len(plan.own_lines(replies))
    tell(_opening(job, reused))
    try:
        failed = model.ask(job) if job.waiting else 0
    finally:
        if len(replies):
            tell(f"replies in {replies.path}: {len(replies):,}")
    answers = replies.table().take(plan.own_lines(replies))
    if not len(answers):
        raise InputError("Every request has failed, so there is nothing to score.")
    rows = Rows([answers], plan.source.gold.take(plan.chosen), gold_total=len(plan.source.gold))
    run = audited(rows, {**keywords, "metric": plan.source.config.metric})
    if failed:
        tell(f"failed requests: {failed:,}. The same command asks for those rows again.")
    return Outcome(plan.source.name, run._replace(figures={**run.figures, "reused": reused}), failed)


def _opening(job: Job, reused: int) -> str:
    plan = job.plan
    rows = len({query.row for query in job.waiting})
    line = f"{plan.source.name}: {rows:,} of {len(plan.chosen):,} rows to ask"
    if attempts := plan.settings.get("attempts"):
        line += f", {attempts} times each"
    elif len(job.waiting) > rows:
        line += f", in {len(job.waiting):,} requests"
    if reused:
        line += f"; stored replies reused: {reused:,}"
    if not plan.source.config.prompting.coordinates_in:
        return line
    convention = plan.notation.convention
    preset = f"preset {plan.settings['model']}" if plan.settings["model"] else "no preset"
    return f"{line}; {preset}, coordinates in {convention.describe_scale() if convention.scale else 'pixels'}"
