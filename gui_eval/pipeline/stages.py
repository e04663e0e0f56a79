"""The pipeline. Every score is made by these five stages, each a function from one frozen value to the next:

    read      anything a user has   -> Rows       read.py
    resolve   Rows + arguments      -> Reading    resolve.py
    pair      Reading               -> Cases      pair.py
    judge     Cases                 -> Verdicts   the metric's own, in tasks/
    report    Verdicts + findings   -> Result     report.py

The audit calls the middle three once for each reading that it tries.
"""

from ..errors import InputError
from ..scoring.cases import Cases
from ..tasks.eqa.metric import EQA
from .episodes import pair_episodes
from .pair import pair
from .values import Judged, Reading


def cases_of(reading: Reading) -> Cases:
    return pair_episodes(reading) if reading.metric is EQA else pair(reading)


def judged(reading: Reading) -> Judged:
    """Pairs and judges the rows under one reading, and gathers what each stage has found."""
    cases = cases_of(reading)
    verdicts = reading.metric.judge(cases, reading.settings)
    if verdicts.counted is not None and not verdicts.counted.any():
        raise InputError(f"No row counts, so there is nothing to score. {verdicts.reason(0)}")
    return Judged(reading, verdicts, [*reading.findings, *cases.findings, *verdicts.findings])
