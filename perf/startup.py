"""How soon the command answers."""

import compileall
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from gui_eval.folders import PACKAGE_FOLDER

from .commands import GUI_EVAL, output_of
from .timing import Ratio, peak_of_command, race


def measure(real_data: Path) -> list[Ratio]:
    # As pip does when it installs, and as NumPy has been.
    compileall.compile_dir(PACKAGE_FOLDER, quiet=1)
    folder = real_data / "mmbench_gui"
    numpy = [sys.executable, "-c", "import numpy"]
    score = [GUI_EVAL, "score", folder / "l2_mai_ui_8b.jsonl", "--model", "mai-ui"]
    with_dataset = [*score, "--dataset", "mmbench_gui:l2", "--data-dir", folder]
    return [
        _against("score, the L2 file, whole process", score, "importing NumPy", numpy, 2.5),
        _against("the same with `--dataset mmbench_gui:l2`", with_dataset, "without it", score, 1.5),
    ]


def _against(
    name: str, command: Sequence[object], baseline_name: str, baseline: Sequence[object], limit: float
) -> Ratio:
    ours, theirs = partial(output_of, *command), partial(output_of, *baseline)
    return race(name, ours, baseline_name, theirs, limit, 25, lambda _: peak_of_command(command))
