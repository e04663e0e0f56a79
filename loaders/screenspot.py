"""The ScreenSpot data set and its second version. Its card is screenspot.md.

gui_eval/benchmarks/screenspot.py declares its configs and reads its files.
"""

from gui_eval.benchmarks.builder import GuiBuilder
from gui_eval.benchmarks.screenspot import SCREENSPOT


class ScreenSpot(GuiBuilder):
    """ScreenSpot: click what an instruction asks for, on a phone, a desktop or the web. v2 corrects v1's labels."""

    BENCHMARK = SCREENSPOT
