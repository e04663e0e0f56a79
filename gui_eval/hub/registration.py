"""Makes `evaluate.load` and `datasets.load_dataset` know our metrics and data sets by their bare names."""

import functools
import hashlib
import shutil
from os import PathLike
from pathlib import Path
from typing import Any

from ..benchmarks.catalog import REGISTERED, find_benchmark, names_file
from ..benchmarks.declaration import plain
from ..errors import InputError, brief
from ..outputs.writing import write_text
from ..tasks.metrics import METRICS
from ..version import VERSION
from .scripts import module_name


def register(*benchmarks: str | PathLike[str]) -> None:
    """Let `evaluate.load("gui_grounding")` and `datasets.load_dataset("mmbench_gui", ...)` work in this process.

    Neither library has a plug-in registry, so this wraps the function with which each finds a name. Every other name
    goes to the original. It makes no request and writes no file, and calling it again changes nothing.

    Args:
        *benchmarks: YAML files of your own benchmarks. Their names then work wherever a built-in one does.
    """
    for path in benchmarks:
        if not names_file(path) or (benchmark := find_benchmark(path)[0]) is None:
            raise InputError(f"register() takes benchmarks' YAML files, such as 'acme.yaml', but got {brief(path)}.")
        REGISTERED[plain(benchmark.name)] = benchmark
    _register_metrics()
    register_datasets()


@functools.cache
def _register_metrics() -> None:
    from evaluate import loading

    original = loading.evaluation_module_factory

    @functools.wraps(original)
    def find_module(path: str, *args: Any, **kwargs: Any) -> Any:
        if path in METRICS:
            return loading.ImportableModule(module_name(path), hash=f"{path}-{VERSION}")
        return original(path, *args, **kwargs)

    loading.evaluation_module_factory = find_module


@functools.cache
def register_datasets() -> None:
    """Teaches `datasets` our names. Every other name goes to its own function."""
    import datasets.inspect
    import datasets.load

    from ..benchmarks.builder import script_of

    original = datasets.load.dataset_module_factory

    @functools.wraps(original)
    def find_module(path: str, revision: Any = None, download_config: Any = None, *args: Any, **kwargs: Any) -> Any:
        # A file's `:CONFIG` cannot be passed on from here, and any name with a colon is someone else's.
        if (benchmark := find_benchmark(path)[0] if ":" not in str(path)[2:] else None) is None:
            return original(path, revision, download_config, *args, **kwargs)
        # `datasets` gives these two to the factory alone, so they are passed on to the builder from here.
        passed_on = {"revision": revision, "download_config": download_config}
        return datasets.load.DatasetModule(script_of(benchmark), VERSION, passed_on)

    # `get_dataset_config_names` holds its own reference to the function.
    datasets.load.dataset_module_factory = datasets.inspect.dataset_module_factory = find_module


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
