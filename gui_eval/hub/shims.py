"""Lets programs that never import this package load our metrics by name, through evaluate's modules cache."""

import hashlib
import shutil
from pathlib import Path

from ..files.writing import write_text
from ..scoring.metrics import METRICS
from .scripts import module_name

# evaluate looks for folders with 64-character names. This one is ours alone, so undoing touches nothing else.
_ENTRY = hashlib.sha256(b"gui-eval shim").hexdigest()

# A shim and not a copy, so that it follows upgrades of the package.
_SHIM = '''"""Written by `gui-eval register`; `gui-eval register --undo` removes it."""

from {module} import *
'''


def install_shims() -> Path:
    """Returns the folder that holds them."""
    for name in METRICS:
        write_text(_entry(name) / f"{name}.py", _SHIM.format(module=module_name(name)))
    return _cache()


def remove_shims() -> int:
    """Returns how many there were."""
    entries = [entry for entry in map(_entry, METRICS) if entry.is_dir()]
    for entry in entries:
        shutil.rmtree(entry)
        if not any(entry.parent.iterdir()):
            entry.parent.rmdir()
    return len(entries)


def _cache() -> Path:
    from evaluate import config

    return Path(config.HF_MODULES_CACHE) / config.MODULE_NAME_FOR_DYNAMIC_MODULES / "metrics"


def _entry(name: str) -> Path:
    return _cache() / f"evaluate-metric--{name}" / _ENTRY
