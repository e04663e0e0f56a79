"""A YAML file -> plain data, for recipes and benchmark files."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from ...errors import InputError, brief
from ...limits import MAX_YAML_CHARS
from .json_text import json_document
from .text import read_text


def read_yaml(path: Path) -> Any:
    """YAML or JSON, as plain data."""
    text = read_text(path)
    # YAML 1.1 would take JSON's 1e-6 for text, and refuse its tabs.
    with suppress(InputError):
        return json_document(text, str(path))
    try:
        _check_nodes(yaml.compose(text, yaml.SafeLoader), path)
        return yaml.safe_load(text)
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        # The library's own message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise InputError(f"{place}: not valid YAML. Put text with braces or colons in quotes, or below `|-`.") from None


def _check_nodes(root: yaml.Node | None, path: Path) -> None:
    """An alias is visited each time that it is used, as whatever reads the data would."""
    waiting, size = [root], 0
    while waiting:
        node = waiting.pop()
        children: list[yaml.Node | None] = []
        if isinstance(node, yaml.MappingNode):
            _require_distinct_keys(node, path)
            children = [child for pair in node.value for child in pair]
        elif isinstance(node, yaml.SequenceNode):
            children = node.value
        size += len(node.value) if isinstance(node, yaml.ScalarNode) else len(children)
        if size > MAX_YAML_CHARS:
            raise InputError(f"{path} is over the limit of {MAX_YAML_CHARS:,} characters, with aliases written out.")
        waiting += children


def _require_distinct_keys(mapping: yaml.MappingNode, path: Path) -> None:
    """The library keeps the last of a repeated key without a word."""
    seen = set()
    for key, _ in mapping.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen:
                line = key.start_mark.line + 1
                raise InputError(f"{path}, line {line}: the key {brief(key.value)} is repeated. Keep one.")
            seen.add(key.value)
