import pytest
import yaml

from gui_eval import InputError, score_grounding
from gui_eval.benchmarks.builtin import CONFIGS
from gui_eval.hub.eval_results import write_eval_results
from gui_eval.runs.saved import as_result


def written(path, benchmark, task=None):
    whole = score_grounding([[5, 5]], [[0, 0, 9, 9]], benchmark=benchmark) | {"benchmark_total": 1}
    write_eval_results(path, as_result(whole), task, CONFIGS.get(whole["benchmark"]))
    return yaml.safe_load(path.read_text(encoding="utf-8"))[0]["dataset"]


@pytest.mark.parametrize(
    ("benchmark", "repo_id"),
    [
        ("andesui:qa", "OPPOer/AndesUI_Benchmark"),
        ("screenspot:v1", "rootsautomation/ScreenSpot"),
        ("screenspot:v2", "OS-Copilot/ScreenSpot-v2"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_config_names_its_own_repo(tmp_path, benchmark, repo_id):
    assert written(tmp_path / "a.yaml", benchmark) == {"id": repo_id, "task_id": benchmark[-2:]}


@pytest.mark.parametrize("benchmark", ["osworld_g:original", "osworld_g:refined"])
def test_a_repo_that_is_not_known_must_be_named(tmp_path, benchmark):
    with pytest.raises(InputError, match=f"known to hold {benchmark}.*--eval-task"):
        written(tmp_path / "a.yaml", benchmark)
    assert list(tmp_path.iterdir()) == []
    assert written(tmp_path / "a.yaml", benchmark, "me/copy:click") == {"id": "me/copy", "task_id": "click"}


def test_a_task_id_of_ours_is_warned_of_where_the_benchmark_has_its_own(tmp_path, recwarn):
    written(tmp_path / "a.yaml", "screenspot_pro:en", "likaixin/ScreenSpot-Pro:overall")
    assert not recwarn
    with pytest.warns(UserWarning, match="'en' is gui-eval's name.*--eval-task"):
        assert written(tmp_path / "a.yaml", "screenspot_pro:en")["task_id"] == "en"
