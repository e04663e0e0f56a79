"""What the command says on standard error."""

import re
import sys

from ..report.escaping import for_terminal

_UNMISTAKABLE = r"(?:prediction|reference)_(?:scale|format)|m(?:in|ax)_pixels|max_steps|data_dir|data_files|repo_id"
# Not inside a path, a quoted value or a column's name.
_START = r"(?<![\w/'`-])"
_WITH_VALUE = re.compile(rf"{_START}({_UNMISTAKABLE}|model|parser|metric|platform)=(?:'([^'\s]+)'|([\w.-]*\w))")
_BARE = re.compile(rf"{_START}({_UNMISTAKABLE})\b(?![/']|\.\w)=?")
_PHRASES = {
    "Pass image_sizes": "Pass --references, --dataset, --images or --image-size",
    "images=False": "--no-images",
}


def tell(message: str) -> None:
    """Prints a message of the library, with its keywords spelled as flags."""
    message = _WITH_VALUE.sub(lambda found: f"{_flag(found[1])} {found[2] or found[3]}", message)
    message = _BARE.sub(lambda found: _flag(found[1]), message)
    for phrase, flags in _PHRASES.items():
        message = message.replace(phrase, flags)
    print(for_terminal(message), file=sys.stderr)


def _flag(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")
