"""Runs `gui-eval` in a process of its own, on files made from the real L2 run."""

import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from .scoring import read_lines
from .timing import Ratio, peak_of_command

GUI_EVAL = Path(sys.executable).with_name("gui-eval")
# Times the work alone, since start-up would hide its growth.
_TIMED = """
import sys, time
from gui_eval.cli.main import main
start = time.perf_counter()
assert main(sys.argv[1:]) == 0
print(time.perf_counter() - start)
"""


def output_of(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return done.stdout


def growth(name: str, larger: list[object], baseline_name: str, smaller: list[object], limit: float) -> Ratio:
    """Of the command's work with two sets of arguments, which take turns."""

    def seconds(arguments: list[object]) -> float:
        return float(output_of(sys.executable, "-c", _TIMED, *arguments).split()[-1])

    ours, theirs = zip(*((seconds(larger), seconds(smaller)) for _ in range(3)), strict=True)
    return Ratio(name, min(ours), baseline_name, min(theirs), limit, peak_of_command([GUI_EVAL, *larger]))


def l2_copies(real_data: Path, copies: int) -> Iterator[dict[str, Any]]:
    """The run over and over, each time with ids and screenshots of its own."""
    rows = read_lines(real_data / "mmbench_gui" / "l2_mai_ui_8b.jsonl")
    for copy in range(copies):
        for row in rows:
            yield row | {"id": copy * len(rows) + row["id"], "img_filename": f"{copy}/{row['img_filename']}"}


def write_lines(path: Path, rows: Iterable[dict[str, Any]]) -> Path:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path
