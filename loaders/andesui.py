"""The AndesUI data set: grounding, referring and question answering on phone screens. Its card is andesui.md.

gui_eval/benchmarks/andesui.py declares its configs and reads its files.
"""

from gui_eval.benchmarks.andesui import ANDESUI
from gui_eval.benchmarks.builder import GuiBuilder


class AndesUI(GuiBuilder):
    """AndesUI: find a described widget (grounding), name a boxed one (referring), or answer with a click (qa)."""

    BENCHMARK = ANDESUI
