"""Right, or refused: runs the pipeline, and settles by evidence what the caller has left unstated.

The audit stands outside the pipeline. It makes other readings of the same rows, calls the pipeline with each, and
compares the verdicts. `hearing.py` has the rules.
"""

from dataclasses import replace

from ..errors import Finding, InputError
from ..pipeline.resolve import Arguments
from ..pipeline.values import Judged, Rows
from ..tasks.eqa.metric import EQA
from ..tasks.exact_match.judge import ExactMatchVerdicts
from .episodes import with_step_limit
from .findings import findings_of
from .hearing import Doubt, Hearing, settle
from .refusals import Offer, better_starts, offers_for_refused_rows, refusal_in_doubt, refusal_of_rows
from .remedies import remedies_for
from .replies import about_replies, row_of_totals
from .trial import Trial, checks_of, stated_by

# These change what is counted, so they are only ever advised.
_NEVER_INFERRED = ("ignore_extra", "attempts")


def audited(rows: Rows, arguments: Arguments) -> Judged:
    """Takes rows and the keywords of `compute()`. Gives the verdicts with every finding, or raises InputError."""
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        first = Trial.of(rows, given)
    except InputError as error:
        first = _remedied(error, rows, given)
    if first.metric is EQA:
        trial = with_step_limit(first)
        return trial.run._replace(
            findings=[*trial.run.findings, *row_of_totals(trial.verdicts)], inferred=trial.changes
        )
    try:
        hearing = settle(first)
    except Doubt as doubt:
        if refusal := doubt.trial.verdicts.refusal:
            offers = offers_for_refused_rows(rows, given, [rival.trial.changes for rival in doubt.rivals])
            raise refusal_of_rows(refusal, rows, given, offers) from None
        if not doubt.rivals:
            _require_no_better_start(doubt.trial)
        raise refusal_in_doubt(doubt) from None
    _require_no_better_start(hearing.trial)
    return _with_findings(hearing)


def _remedied(error: InputError, rows: Rows, given: Arguments) -> Trial:
    """For rows that cannot be judged as they are. Only the file's own verdicts can prove another reading of them."""
    offers = offers_for_refused_rows(rows, given, remedies_for(rows, given))
    if offers and _is_proven(offers[0], given):
        return replace(offers[0].trial, given=given, changes=offers[0].arguments)
    raise refusal_of_rows(error, rows, given, offers) from None


def _is_proven(offer: Offer, given: Arguments) -> bool:
    is_free = offer.arguments.keys().isdisjoint((*stated_by(frozenset(given)), *_NEVER_INFERRED))
    return is_free and offer.trial.gives_file_verdicts and offer.trial.is_beyond_luck


def _require_no_better_start(trial: Trial) -> None:
    """A run at chance may be wrong in two choices at once, or hold lists of replies. No single rival shows that."""
    if offers := better_starts(trial):
        fault = "most replies hold no answer" if trial.is_unread else "the replies score no better than by chance"
        raise refusal_of_rows(InputError(f"As the run was read, {fault}."), trial.rows, trial.given, offers)


def _with_findings(hearing: Hearing) -> Judged:
    trial = hearing.trial
    findings = [*findings_of(hearing), *trial.run.findings, *row_of_totals(trial.verdicts), *_own_findings(trial.run)]
    return trial.run._replace(
        findings=findings or _about_rotations(trial.run),
        figures={"file_agreement": trial.file_verdicts.agreement} if trial.file_verdicts else {},
        inferred=trial.changes,
    )


def _own_findings(run: Judged) -> list[Finding]:
    return [*checks_of(run).findings(), *about_replies(run.verdicts)]


def _about_rotations(run: Judged) -> list[Finding]:
    if not (isinstance(run.verdicts, ExactMatchVerdicts) and run.verdicts.of_rotations):
        return []
    findings = _own_findings(run._replace(verdicts=run.verdicts.of_rotations))
    return [Finding.remark("In the rotations: ", finding.message) for finding in findings]
