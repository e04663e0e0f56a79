"""Regenerates the embedded sample: `python -m tools.sample`."""

import argparse
import shutil
import tempfile
from pathlib import Path

from tools.sample import andesui, mmbench_gui, tasks
from tools.sample.render import chromium
from tools.sample.storage import write_json, write_jsonl

SAMPLE = Path(__file__).parents[2] / "gui_eval" / "sample"


def build(folder: Path) -> None:
    with chromium() as browser:
        scripts = mmbench_gui.build(browser, folder / "mmbench_gui") | andesui.build(browser, folder / "andesui")
    scripts |= tasks.build(folder / "mmbench_gui" / "tasks")
    for name, script in scripts.items():
        write_jsonl(folder / "scripted" / f"{name}.jsonl", script.rows)
    write_json(
        folder / "scripted" / "intended.json", {f"{name}.jsonl": script.right for name, script in scripts.items()}
    )


def main() -> None:
    argparse.ArgumentParser(prog="python -m tools.sample", description="Regenerate gui_eval/sample.").parse_args()
    # Building elsewhere first means that a failed run leaves the sample whole, and a good one leaves no stale files.
    with tempfile.TemporaryDirectory() as staging:
        build(Path(staging))
        for part in Path(staging).iterdir():
            shutil.rmtree(SAMPLE / part.name, ignore_errors=True)
            shutil.move(part, SAMPLE / part.name)


if __name__ == "__main__":
    main()
