"""The element grounding of the UI-Vision data set. Its card is ui_vision.md.

gui_eval/benchmarks/ui_vision.py declares its configs and reads its files.
"""

from gui_eval.benchmarks.builder import GuiBuilder
from gui_eval.benchmarks.ui_vision import UI_VISION


class UIVision(GuiBuilder):
    """UI-Vision: click an element that is told by its name (basic), its function, or a neighbour (spatial)."""

    BENCHMARK = UI_VISION
