"""The AndroidControl data set. Its card is android_control.md.

gui_eval/benchmarks/android_control.py declares its configs and reads its files.
"""

from gui_eval.benchmarks.android_control import ANDROID_CONTROL
from gui_eval.benchmarks.builder import GuiBuilder


class AndroidControl(GuiBuilder):
    """AndroidControl: take the next action of an episode. `high` gives only the goal, and `low` the step too."""

    BENCHMARK = ANDROID_CONTROL
