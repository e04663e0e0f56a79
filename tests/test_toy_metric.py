"""A metric and a benchmark that are declared here alone get all of the product."""

import json
from dataclasses import dataclass
from typing import Annotated

import evaluate
import numpy as np
import pytest

from gui_eval import compare
from gui_eval.api import score
from gui_eval.benchmarks.declaration import Benchmark, Config
from gui_eval.cli.main import main
from gui_eval.hub.adapter import FEATURES, GuiMetric
from gui_eval.inputs.fields import Fields
from gui_eval.scoring.figures import Figure, ReplyResult
from gui_eval.scoring.metric import Metric, Reporting
from gui_eval.scoring.verdicts import Verdicts
from gui_eval.settings import Settings, setting
from gui_eval.tasks.metrics import METRICS


@dataclass(kw_only=True, frozen=True)
class CountSettings(Settings):
    slack: int = setting("By how much a count may be off.", 0, metavar="N", read=int, is_rule=True, remark="Slack {}.")


class CountResult(ReplyResult, total=False):
    closeness: Annotated[float, Figure("The share of counts that are near enough.", "headline")]


def judge_counts(cases, settings):
    said = np.array([float(reply) if str(reply).isdecimal() else np.nan for reply in cases.replies])
    correct = abs(said - np.array(cases.gold.require("widgets"), float)) <= settings.slack
    return Verdicts(
        cases=cases, settings=settings, correct=correct, unread=np.isnan(said), resolved={"slack": settings.slack}
    )


COUNT = Metric(
    name="gui_count",
    fields=Fields(("prediction",), "widgets", cluster="site"),
    judge=judge_counts,
    result=CountResult,
    settings=CountSettings,
    reporting=Reporting(by=("theme",), table=("theme",)),
    claim=lambda _, gold: 9 * bool(gold.column_named("widgets")),
)


class GuiCount(GuiMetric, evaluate.Metric):
    METRIC = COUNT

    def _info(self):
        return evaluate.MetricInfo(description="", citation="", features=FEATURES)

    def _compute(self, predictions, references=None, **settings):
        return score(COUNT, predictions, references, **settings)


# The two rows of each site are right or wrong together. With a slack of 1, all of the light ones are right.
GOLD = [{"id": at, "widgets": at, "site": f"site {at // 2}", "theme": "light" if at < 6 else "dark"} for at in range(8)]
REPLIES = ["0", "1", "2", "3", "5", "6", "9", "many"]


def test_compute_takes_its_setting_and_its_clusters():
    metric = GuiCount()
    result = metric.compute(predictions=REPLIES, references=GOLD, slack=1)
    assert (result["closeness"], result["unparsed"], result["by"]["theme"]["light"]["closeness"]) == (75, 1, 100)
    alone = metric.compute(predictions=REPLIES, references=range(8), slack=1)
    assert (result["settings"]["interval"], alone["settings"]["interval"]) == ("clustered", "independent")
    assert result["ci_low"] < alone["ci_low"]
    metric.add_batch(predictions=REPLIES, references=GOLD)
    assert metric.compute(slack=1) == result


def test_a_comparison_counts_each_site_once():
    result = compare(list(map(str, range(8))), REPLIES, GOLD, metric=COUNT)
    # Four rows flip, on two sites.
    assert (result["only_a"], result["p_value"], result["p_value_clustered"]) == (
        4,
        pytest.approx(2 / 2**4),
        pytest.approx(2 / 2**2),
    )


def test_a_benchmark_is_a_value_too():
    acme = Benchmark(name="acme", title="Acme", configs=(Config("v1", COUNT, own_reporting=Reporting(by=("site",))),))
    result = score(COUNT, REPLIES, GOLD, benchmark=acme.config("v1"))
    assert (result["benchmark"], list(result["by"])) == ("acme:v1", ["site"])


def test_the_command_gives_a_score_a_table_and_a_report(tmp_path, monkeypatch, capsys):
    def command(line):
        assert main(line.split(), {**METRICS, COUNT.name: COUNT}) == 0
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    (tmp_path / "run.json").write_text(json.dumps([row | {"response": REPLIES[row["id"]]} for row in GOLD]))
    assert "closeness 75.00 (6 of 8)" in command("score run.json --slack 1 --save loose.json --report one.html")
    assert "closeness 50.00 (4 of 8)" in command("score run.json --save strict.json")
    table = command("table loose.json strict.json --format markdown --report two.html")
    assert "| 0.00 | 100.00 | 75.00 |" in table
    assert "it has slack 0 instead of 1" in table
    assert "A - B: +25.00" in command("compare loose.json strict.json")
    for page in ("one.html", "two.html"):
        assert "The share of counts that are near enough." in (tmp_path / page).read_text(encoding="utf-8")
