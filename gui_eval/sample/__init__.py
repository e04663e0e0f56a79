"""The embedded sample: invented screens laid out as the real downloads are, and scripted replies to them."""

from pathlib import Path

FOLDER = Path(__file__).resolve().parent
