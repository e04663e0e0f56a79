"""Metrics and data set loaders for the GUI-agent benchmarks AndesUI and MMBench-GUI.

The names in `__all__` are the public interface. Every submodule is internal.
"""

import importlib
from typing import TYPE_CHECKING, Any

from .scoring.errors import InputError, ScaleWarning
from .scoring.version import VERSION

if TYPE_CHECKING:
    from .hub.loading import load_dataset
    from .hub.registration import register
    from .inference.prompts import build_messages
    from .report.overlay import draw
    from .scoring.boxes import convert_boxes
    from .scoring.comparison import compare
    from .scoring.eqa import score_eqa
    from .scoring.exact_match import score_exact_match
    from .scoring.grounding import score_grounding
    from .scoring.referring import score_referring
    from .scoring.reward import grounding_reward

__version__ = VERSION
__all__ = [
    "InputError",
    "ScaleWarning",
    "build_messages",
    "compare",
    "convert_boxes",
    "draw",
    "grounding_reward",
    "load_dataset",
    "register",
    "score_eqa",
    "score_exact_match",
    "score_grounding",
    "score_referring",
]

# Imported on first use, so that `import gui_eval` and `gui-eval --help` load neither NumPy nor Hugging Face.
_HOMES = {
    "build_messages": "inference.prompts",
    "compare": "scoring.comparison",
    "convert_boxes": "scoring.boxes",
    "draw": "report.overlay",
    "grounding_reward": "scoring.reward",
    "load_dataset": "hub.loading",
    "register": "hub.registration",
    "score_eqa": "scoring.eqa",
    "score_exact_match": "scoring.exact_match",
    "score_grounding": "scoring.grounding",
    "score_referring": "scoring.referring",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
