"""The MMBench-GUI data set: four levels of GUI tasks on six platforms. Its card is mmbench_gui.md.

gui_eval/benchmarks/mmbench_gui.py declares its configs and reads its files.
"""

from gui_eval.benchmarks.builder import GuiBuilder
from gui_eval.benchmarks.mmbench_gui import MMBENCH_GUI


class MMBenchGUI(GuiBuilder):
    """MMBench-GUI: content understanding (l1), element grounding (l2), task automation (l3) and collaboration (l4)."""

    BENCHMARK = MMBENCH_GUI
