"""The OSWorld-G data set. Its card is osworld_g.md.

gui_eval/benchmarks/osworld_g.py declares its configs and reads its files.
"""

from gui_eval.benchmarks.builder import GuiBuilder
from gui_eval.benchmarks.osworld_g import OSWORLD_G


class OSWorldG(GuiBuilder):
    """OSWorld-G: click a box or a polygon, or refuse if it is not there. `refined` has more explicit instructions."""

    BENCHMARK = OSWORLD_G
