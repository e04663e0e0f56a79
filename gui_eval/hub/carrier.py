"""The part of gui-eval that its metrics need, as one file, since `evaluate` fetches each file with its own request.

`push_to_hub.py` appends the source of each module to this text. The modules are imported from there, under a package
name that no other bundle and no installed gui-eval has.
"""

import importlib
import linecache
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

# By path within the package.
SOURCES: dict[str, str] = {}


class _Importer:
    def __init__(self, package: str) -> None:
        self._package = package

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, *parts = name.split(".")
        for file in ("/".join(parts) + ".py", "/".join([*parts, "__init__.py"])):
            if package == self._package and file in SOURCES:
                return ModuleSpec(name, self, origin=file, is_package=file.endswith("__init__.py"))  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file = vars(module)["__spec__"].origin
        source, name = SOURCES[file], f"{self._package}/{file}"
        # So that a traceback shows its lines.
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        exec(compile(source, name, "exec"), vars(module))


def load(digest: str, module: str) -> ModuleType:
    package = f"gui_eval_{digest[:16]}"
    if package not in sys.modules:
        sys.meta_path.append(_Importer(package))
    return importlib.import_module(f"{package}.{module}")
