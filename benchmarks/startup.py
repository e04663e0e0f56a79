"""How soon the command answers."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from .timing import RSS_UNIT, Ratio, race

_PEAK_OF_CHILD = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def measure(real_data: Path) -> list[Ratio]:
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    command = [str(Path(sys.executable).with_name("gui-eval")), "--help"]
    baseline = partial(run, [sys.executable, "-c", "import numpy"])
    peak = RSS_UNIT * int(subprocess.check_output([sys.executable, "-c", _PEAK_OF_CHILD, *command]))
    return [race("`gui-eval --help`", partial(run, command), "importing NumPy", baseline, 3, peak=lambda _: peak)]
