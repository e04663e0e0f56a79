"""Checks of descriptions."""

import numpy as np

from ..tasks.referring.judge import ReferringVerdicts
from .checks import Checks


class ReferringChecks(Checks):
    marks_name = "Character F1"

    @staticmethod
    def marks_of(verdicts: ReferringVerdicts) -> np.ndarray:
        """The headline cannot tell readings apart: nearly any two English texts share a character."""
        return verdicts.measures["char_f1"]
