"""The ScreenSpot-Pro data set. Its card is screenspot_pro.md.

gui_eval/benchmarks/screenspot_pro.py declares its configs and reads its files.
"""

from gui_eval.benchmarks.builder import GuiBuilder
from gui_eval.benchmarks.screenspot_pro import SCREENSPOT_PRO


class ScreenSpotPro(GuiBuilder):
    """ScreenSpot-Pro: click a small target in professional software, asked in English (en) or Chinese (zh)."""

    BENCHMARK = SCREENSPOT_PRO
