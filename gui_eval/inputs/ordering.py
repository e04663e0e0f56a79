"""Natural order, in which 2 comes before 10."""

import re
from typing import Any

# Splits a name so that its numbers stand at the odd places.
NUMBER = r"([0-9]+(?:\.[0-9]+)?)"


def natural_key(text: str) -> list[Any]:
    """Numbers count by their value, and a bin such as `<16` comes before `16-24`."""
    parts = re.split(NUMBER, re.sub("^<(?=[0-9])", "", text))
    return [(float(part), text[0] != "<") if at % 2 else part for at, part in enumerate(parts)]
