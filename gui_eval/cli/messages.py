"""What the command says on standard error."""

import re
import sys

from ..report.escaping import for_terminal

_VALUE = r"(?:'([^'\s]*)'|([\w.-]*\w))"
_KEYWORD_WITH_VALUE = re.compile(
    rf"(?<![\w/'-])(model|parser|metric|max_steps|m(?:in|ax)_pixels|\w+_(?:scale|format))={_VALUE}"
)
_KEYWORD = re.compile(
    r"(?<![\w/'-])(?:(?:prediction|reference)_(?:scale|format)|m(?:in|ax)_pixels|data_dir)\b(?![./'])"
)


def tell(message: str) -> None:
    """Prints a message of the library, with its keywords spelled as flags."""
    message = _KEYWORD_WITH_VALUE.sub(lambda found: f"{_flag(found[1])} {found[2] or found[3] or repr('')}", message)
    message = _KEYWORD.sub(lambda found: _flag(found[0]), message)
    message = message.replace("Pass image_sizes", "Pass --references, --dataset, --images or --image-size")
    print(for_terminal(message), file=sys.stderr)


def _flag(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")
