"""Runs the embedded sample through a real harness, against a loopback server: `python -m tools.harness_runs NAME`.

For every config, the harness's own figure, `gui-eval score` on the file that it wrote, and the score of the replies
that were served must be one number. The replies are scripted from the gold.
"""

import argparse
import io
import json
import os
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from gui_eval import build_messages, load_dataset
from gui_eval.benchmarks.builtin import CONFIGS
from gui_eval.benchmarks.declaration import Config
from gui_eval.cli.main import main as gui_eval
from gui_eval.sample import FOLDER

_LOOPBACK = runpy.run_path(str(Path(__file__).parent.parent / "tests" / "loopback_model.py"))
_CONFIGS = [config for config in CONFIGS.values() if config.metric.prompting]
_PRESET = ("--model", "qwen3-vl")
_SYSTEM = "You find things on screens."
_OFFLINE = {
    **dict.fromkeys(("HF_HUB_OFFLINE", "HF_EVALUATE_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "DO_NOT_TRACK"), "1"),
    **{"HF_UPDATE_DOWNLOAD_COUNTS": "0", "WANDB_MODE": "disabled"},
}

# The words that a row's request must hold, and its screenshot's size.
Cue = tuple[str, tuple[int, ...]]
# A config, the file that the harness wrote for it, and the harness's own figure if it has one.
Outcome = tuple[Config, Path, float | None]


class Script:
    """What the server says. Of a config's rows, every fourth is answered wrongly, and the second request fails."""

    def __init__(self) -> None:
        self.replies: dict[Cue, str | None] = {}
        self.cues: dict[str, dict[Any, Cue]] = {}

    def add(self, config: Config, rows: Sequence[Mapping[str, Any]], prompts: Sequence[str]) -> None:
        self.cues[config.id] = {}
        for number, (row, prompt) in enumerate(zip(rows, prompts, strict=True)):
            cue = self.cues[config.id][row["index"]] = (prompt, tuple(row["image_size"]))
            answer = _right_answer(row) if number % 4 else f"(999, {number})"
            self.replies.setdefault(cue, None if number == 1 else f"<think>Not (1, 2).\n\nNor Z.</think>\n{answer}")

    def answer(self, request: Any) -> Any:
        parts = {part["type"]: part for part in request.body["messages"][-1]["content"]}
        user = request._replace(body={"messages": [{"content": [parts["image_url"], parts["text"]]}]})
        size = Image.open(io.BytesIO(user.image)).size
        fitting = [cue for cue in self.replies if cue[1] == size and cue[0] in user.text]
        reply = self.replies[max(fitting, key=lambda cue: len(cue[0]))]
        return reply or _LOOPBACK["refusal"](400, "The image must be within (500, 500). Answer: A")

    def served(self, config: Config) -> list[dict[str, Any]]:
        return [{"id": index, "prediction": self.replies[cue] or ""} for index, cue in self.cues[config.id].items()]


def _right_answer(row: Mapping[str, Any]) -> str:
    if answer := row.get("answer") or row.get("description"):
        return answer
    if action := row.get("action"):
        stated = {"action": action["type"], "text": action["text"], "direction": action["finger"]}
        if action["point"]:
            sides = zip(action["point"], row["image_size"], strict=True)
            stated["point"] = [round(1000 * at / side) for at, side in sides]
        return json.dumps({key: value for key, value in stated.items() if value})
    if row.get("box_type") == "refusal":
        return "(-1, -1)"
    left, top, right, bottom = row["bbox"]
    return f"({500 * (left + right):.0f}, {500 * (top + bottom):.0f})"


def _rows(config: Config) -> list[dict[str, Any]]:
    return list(load_dataset(config.benchmark_name, config.name, data_dir=FOLDER, split="test", images=False))


def _stem(config: Config) -> str:
    return config.id.replace(":", "_")


def _python(folder: Path, *words: str) -> None:
    environment = os.environ | _OFFLINE | {"LMUData": str(folder), "HF_HOME": str(folder / "hub")}
    subprocess.run([sys.executable, *words], cwd=folder, env=environment, stdout=sys.stderr, check=True)


def _launch(harness: str, folder: Path, script: Script, *arguments: str) -> None:
    for config in _CONFIGS:
        rows = _rows(config)
        messages = (build_messages(row, _PRESET[1], benchmark=config.id) for row in rows)
        script.add(config, rows, [each[0]["content"][1]["text"] for each in messages])
    ours = ("--dataset", *(config.id for config in _CONFIGS), "--data-dir", str(FOLDER), *_PRESET, "--system", _SYSTEM)
    command = "import sys; from gui_eval.cli.main import main; sys.exit(main())"
    _python(folder, "-c", command, "harness", harness, *ours, "--", *arguments)


def _lmms_eval(folder: Path, script: Script, url: str) -> Iterator[Outcome]:
    model = ("--model", "openai", "--model_args", f"model=scripted,base_url={url},api_key=none,max_retries=1")
    _launch("lmms-eval", folder, script, *model, "--log_samples", "--output_path", "out")
    figures = json.loads(next(folder.rglob("*_results.json")).read_bytes())["results"]
    for config in _CONFIGS:
        name = f"gui_eval_{_stem(config)}"
        yield config, next(folder.rglob(f"*_samples_{name}.jsonl")), figures[name][f"{config.metric.headline},none"]


def _vlmevalkit_model(url: str) -> tuple[str, ...]:
    return ("--model", "scripted", "--base-url", url, "--retry", "1", "--api-nproc", "16", "--work-dir", "out")


def _vlmevalkit(folder: Path, script: Script, url: str) -> Iterator[Outcome]:
    _launch("vlmevalkit", folder, script, *_vlmevalkit_model(url))
    statuses = json.loads(next(folder.rglob("status.json")).read_bytes())["datasets"]
    for config in _CONFIGS:
        file = next(folder.rglob(f"scripted_gui_eval_{_stem(config)}_{'[0-9a-f]' * 8}.tsv"))
        yield config, file, statuses[file.stem.removeprefix("scripted_")]["metrics"][config.metric.headline]


def _prepared_tsv(folder: Path, script: Script, url: str) -> Iterator[Outcome]:
    """VLMEvalKit alone, which can ask about a TSV of one's own but not score it."""
    for config in _CONFIGS:
        tsv = folder / f"{_stem(config)}.tsv"
        _printed("prepare", config.id, "--data-dir", FOLDER, "--format", "vlmevalkit", "--output", tsv, *_PRESET)
        script.add(config, _rows(config), list(pd.read_csv(tsv, sep="\t")["question"]))
    _python(folder, "-m", "vlmeval", "--data", *map(_stem, _CONFIGS), "--mode", "infer", *_vlmevalkit_model(url))
    for config in _CONFIGS:
        yield config, next(folder.rglob(f"scripted_{_stem(config)}.xlsx")), None


_RUNS = {"lmms-eval": _lmms_eval, "vlmevalkit": _vlmevalkit, "vlmevalkit-tsv": _prepared_tsv}


def _printed(*words: Any) -> str:
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as messages:
        status = gui_eval(list(map(str, words)))
    if status:
        raise SystemExit(f"gui-eval {' '.join(map(str, words))}\n{messages.getvalue()}")
    return output.getvalue()


def _score(config: Config, file: Path) -> float:
    printed = _printed("score", file, "--dataset", config.id, "--data-dir", FOLDER, *_PRESET, "--json")
    return json.loads(printed)[config.metric.headline]


@contextmanager
def _folder(kept: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as temporary:
        if kept:
            kept.mkdir(parents=True)
        yield (kept or Path(temporary)).resolve()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", choices=_RUNS)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the harness's files")
    args = parser.parse_args()
    script, faults = Script(), 0
    with _folder(args.keep) as folder, _LOOPBACK["LoopbackModel"](script.answer) as server:
        for config, file, own in _RUNS[args.run](folder, script, server.url):
            served = folder / "served.json"
            served.write_text(json.dumps(script.served(config)), encoding="utf-8")
            expected, of_file = _score(config, served), _score(config, file)
            is_sound = of_file == expected and own in (None, expected)
            faults += not is_sound
            print(f"{'ok' if is_sound else 'WRONG':6}{config.id:22} served {expected}, file {of_file}, harness {own}")
        told = sum(_SYSTEM in str(request.body["messages"][0]) for request in server.requests)
        rows = sum(map(len, script.cues.values()))
        print(f"{rows} rows, {len(server.requests)} requests, {told} with the system message")
        faults += len(server.requests) != rows or told != (0 if args.run == "vlmevalkit-tsv" else rows)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
