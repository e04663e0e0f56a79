"""Runs the pipeline under the first reading of the rows, and then looks for signs that this misreads them."""

from collections.abc import Mapping
from functools import partial

from ..errors import Finding, InputError
from ..pipeline.resolve import Arguments, resolve
from ..pipeline.stages import judged
from ..pipeline.values import Judged, Rows
from ..scoring.verdicts import Verdicts
from ..tasks.action_match.judge import ActionVerdicts
from ..tasks.eqa.metric import EQA
from ..tasks.exact_match.judge import ExactMatchVerdicts
from ..tasks.grounding.verdicts import GroundingVerdicts
from .actions import ActionChecks
from .choices import ChoiceChecks
from .clicks import ClickChecks
from .readings import Trial, with_best_pairing, with_remedy
from .replies import about_replies, row_of_totals
from .rivals import Checks

_CHECKS: Mapping[type, type[Checks]] = {
    GroundingVerdicts: ClickChecks,
    ActionVerdicts: ActionChecks,
    ExactMatchVerdicts: ChoiceChecks,
}


def audited(rows: Rows, arguments: Arguments) -> Judged:
    """The verdicts with every finding. If the rows are refused, the error names a remedy that works."""
    attempt = partial(_attempt, rows)
    try:
        run = attempt(arguments)
        trial = None if run.reading.metric is EQA else Trial(run, _checks(run.verdicts), attempt, arguments)
        of_rivals = trial.findings() if trial else []
        if run.verdicts.refusal and not any(finding.advice for finding in of_rivals):
            raise run.verdicts.refusal
    except InputError as error:
        raise with_remedy(error, attempt, rows, arguments) from None
    findings = [*of_rivals, *run.findings, *row_of_totals(run.verdicts)]
    if trial is None:
        return run._replace(findings=findings)
    findings += _own_findings(run.verdicts)
    return run._replace(findings=findings or _about_rotations(run.verdicts), figures=trial.figures)


def _attempt(rows: Rows, arguments: Arguments) -> Judged:
    return judged(with_best_pairing(resolve(rows, arguments), arguments))


def _checks(verdicts: Verdicts) -> Checks:
    return _CHECKS.get(type(verdicts), Checks)(verdicts)


def _own_findings(verdicts: Verdicts) -> list[Finding]:
    return [*_checks(verdicts).findings(), *about_replies(verdicts)]


def _about_rotations(verdicts: Verdicts) -> list[Finding]:
    rotations = verdicts.of_rotations if isinstance(verdicts, ExactMatchVerdicts) else None
    return (
        [Finding.remark("In the rotations: ", each.message) for each in _own_findings(rotations)] if rotations else []
    )
