"""Writes the task files of L3 and L4 in the style of OSWorld, and scripts an episode for each."""

from pathlib import Path

from tools.sample.replies import Script
from tools.sample.storage import Row, read_data, write_json

MAX_STEPS = 50


def build(folder: Path) -> dict[str, Script]:
    episodes: dict[str, list[Row]] = {"l3": [], "l4": []}
    for task in sorted(read_data("tasks"), key=lambda task: task["path"]):
        platform, app, number = task["path"].split("/")
        path = f"{task['path']}.json"
        write_json(folder / path, _task_file(f"{app}_{number}", task))
        episode = {"id": path, "platform": platform, "steps": task["steps"], "reward": float(task["reward"])}
        episodes["l4" if app == "multi_app" else "l3"].append(episode)
    return {
        level: Script(rows, [row["id"] for row in rows if row["reward"] == 1 and row["steps"] <= MAX_STEPS])
        for level, rows in episodes.items()
    }


def _task_file(name: str, task: Row) -> Row:
    function, source, expected = task["check"]
    return {
        "id": name,
        "instruction": task["instruction"],
        "related_apps": task["apps"],
        "config": [{"type": "launch", "parameters": {"command": [app]}} for app in task["apps"]],
        "evaluator": {
            "func": function,
            "result": {"type": "app_state", "path": source},
            "expected": {"type": "rule", "rules": {"expected": expected}},
        },
    }
