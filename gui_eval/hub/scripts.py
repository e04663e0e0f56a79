"""Finds the metric and loader scripts: inside the package once installed, beside it in a checkout.

This module is also the package of those scripts, so each can be imported as `gui_eval.hub.scripts.NAME`. That name
holds in every process, which workers that unpickle a data set or a metric depend on.
"""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
_ROOT = _PACKAGE if (_PACKAGE / "metrics").is_dir() else _PACKAGE.parent

METRICS_FOLDER = _ROOT / "metrics"
LOADERS_FOLDER = _ROOT / "loaders"

__path__ = [str(folder) for folder in (LOADERS_FOLDER, *sorted(METRICS_FOLDER.glob("gui_*")))]


def module_name(script: str) -> str:
    """The importable name of a script such as `gui_grounding` or `andesui`."""
    return f"{__name__}.{script}"
