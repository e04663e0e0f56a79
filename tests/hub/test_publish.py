import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import datasets
import pytest
from huggingface_hub import constants
from loopback_hub import Reply, json_reply
from loopback_uploads import TOKEN, UploadHub

import gui_eval
from gui_eval.benchmarks.builtin import CONFIGS
from gui_eval.benchmarks.prepare import prepare_folder
from gui_eval.cli.publish import main
from gui_eval.hub.bundle import bundle
from gui_eval.sample import FOLDER

FRONT = Path(__file__).parents[2] / "push_to_hub.py"
SPACES = ["org/gui_grounding", "org/gui_referring", "org/gui_exact_match", "org/gui_eqa", "org/gui_action_match"]

CASES = {
    "gui_referring": {"predictions": ["返回按钮", "设置", None], "references": ["搜索按钮", "设置图标", "菜单"]},
    "gui_exact_match": {"predictions": ["The answer is B.", "答案是C", "A or D"], "references": ["B", "C", "D"]},
    "gui_eqa": {"predictions": [{"success": True, "steps": 20}, {"success": True, "steps": 5}], "max_steps": 15},
    "gui_action_match": {"predictions": ["press_back()"], "references": [{"type": "back"}]},
}
STRANGER = """
import json, sys
sys.modules["gui_eval"] = None
import datasets, evaluate

cases = json.load(sys.stdin)
l2 = datasets.load_dataset("org/mmbench_gui", "l2", split="test")
cases["gui_grounding"]["references"] = l2
results = {name: evaluate.load(f"org/{name}").compute(**case, return_samples=True) for name, case in cases.items()}
eqa = evaluate.load("org/gui_eqa")
eqa.add_batch(predictions=cases["gui_eqa"]["predictions"])
print(json.dumps([results, eqa.compute(max_steps=15)["eqa"], l2[0]["image"].size]))
"""


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with UploadHub() as hub:
        hub.serve_this_process(monkeypatch, tmp_path / "cache")
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        yield hub


@pytest.fixture
def push(hub, capsys):
    def run(*arguments):
        status = main(["--namespace", "org", *map(str, arguments)])
        out, err = capsys.readouterr()
        assert TOKEN not in out + err
        return status, out, err

    return run


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared") / "mmbench_gui"
    prepare_folder(CONFIGS["mmbench_gui:l2"], folder, data_dir=str(FOLDER / "mmbench_gui"))
    (folder / "notes.txt").write_text("Not for the Hub.")
    return folder


@pytest.fixture
def data_set(prepared):
    return "--only", "mmbench_gui", "--dataset", f"mmbench_gui={prepared}"


def test_a_process_without_the_package_gets_the_same_results_from_the_hub(hub, push, prepared, tmp_path):
    environment = os.environ | hub.environment() | {"HF_HOME": str(tmp_path / "home")}
    arguments = ["--dataset", f"mmbench_gui={prepared}", "--public"]

    def python(*words, **options):
        done = subprocess.run([sys.executable, *words], env=environment, cwd=tmp_path, capture_output=True, **options)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    python(FRONT, "--namespace", "org", *arguments)
    once = dict.fromkeys([*SPACES, "org/mmbench_gui"], 1)
    assert hub.commit_counts() == once
    # This process has another hash seed, so this also shows that bundles are deterministic.
    status, out, _ = push(*arguments)
    assert (status, out.count("unchanged; public"), hub.commit_counts()) == (0, 6, once)

    lines = (FOLDER / "scripted" / "l2_qwen2.5-vl.jsonl").read_text(encoding="utf-8").splitlines()
    cases = CASES | {"gui_grounding": {"predictions": list(map(json.loads, lines)), "model": "qwen2.5-vl"}}
    del environment["HF_TOKEN"]
    results, added_eqa, size = json.loads(python("-c", STRANGER, input=json.dumps(cases).encode()))

    l2 = gui_eval.load_dataset("mmbench_gui", "l2", split="test", data_dir=str(FOLDER / "mmbench_gui"))
    cases["gui_grounding"]["references"] = l2
    scorers = {
        name: getattr(gui_eval, name.replace("gui", "score").replace("action_match", "actions")) for name in cases
    }
    assert results == {name: scorers[name](**case, return_samples=True) for name, case in cases.items()}
    assert 0 < results["gui_grounding"]["correct"] < results["gui_grounding"]["total"] == 48
    assert (round(added_eqa, 4), size) == (20.8713, [1920, 1080])


def test_a_published_metric_loads_in_at_most_six_requests(hub, push, tmp_path):
    push("--only", "gui_grounding")
    hub.requests.clear()
    environment = os.environ | hub.environment() | {"HF_HOME": str(tmp_path / "home")}
    program = "import evaluate; evaluate.load('org/gui_grounding')"
    subprocess.run([sys.executable, "-c", program], env=environment, cwd=tmp_path, check=True)
    assert 0 < len(hub.requests) <= 6


def test_files_that_are_no_longer_ours_go_in_the_same_commit(hub, push):
    hub.add_repo("org/gui_eqa", {".gitattributes": b"the Hub's", "old.py": b"", "old/a.png": b""}, "space")
    status, out, _ = push("--only", "gui_eqa")
    assert status == 0
    assert out == f"{hub.url}/spaces/org/gui_eqa: published; public; removed old.py, old/a.png\n"
    assert hub.files("org/gui_eqa") == bundle("gui_eqa", "org") | {".gitattributes": b"the Hub's"}
    assert hub.commit_counts() == {"org/gui_eqa": 1}


def test_data_sets_are_private_and_hold_only_what_the_card_lists(hub, push, prepared):
    status, _, err = push("--only", "gui_eqa,mmbench_gui", "--dataset", f"mmbench_gui={prepared}")
    assert status == 0
    assert "the data in org/mmbench_gui is its authors'" in err
    assert {key: bool(repo.token) for key, repo in hub.repos.items()} == {
        ("space", "org/gui_eqa"): False,
        ("dataset", "org/mmbench_gui"): True,
    }
    [parquet] = prepared.glob("data/l2/*.parquet")
    files = hub.files("org/mmbench_gui", "dataset")
    assert files.keys() == {".gitattributes", "README.md", f"data/l2/{parquet.name}"}
    assert files[f"data/l2/{parquet.name}"] == parquet.read_bytes()


def test_private_makes_spaces_private(hub, push):
    assert push("--only", "gui_eqa", "--private")[0] == 0
    assert hub.repos["space", "org/gui_eqa"].token


@pytest.mark.parametrize(
    ("kind", "name", "flags", "remedy"),
    [("dataset", "mmbench_gui", [], "pass --public"), ("space", "gui_eqa", ["--private"], "leave out --private")],
)
def test_a_public_repo_gets_nothing_private(hub, push, prepared, kind, name, flags, remedy):
    hub.add_repo(f"org/{name}", {"theirs.txt": b""}, kind)
    status, _, err = push("--only", name, "--dataset", f"mmbench_gui={prepared}", *flags)
    assert status == 2
    assert "exists and is public" in err
    assert remedy in err
    assert [request.path for request in hub.requests if request.method != "GET"] == ["/api/repos/create"]


def test_a_private_repo_stays_private_and_says_so(hub, push, data_set):
    hub.add_repo("org/mmbench_gui", {}, token=TOKEN)
    status, out, _ = push(*data_set, "--public")
    assert status == 0
    assert "published; still private" in out


def test_a_dry_run_needs_no_token_and_makes_no_request(hub, push, prepared, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    status, out, _ = push("--dry-run", "--sdk", "static", "--dataset", f"mmbench_gui={prepared}")
    assert (status, hub.requests) == (0, [])
    assert [line.partition(",")[0] for line in out.splitlines()] == [
        *(f"would publish {space}: public static Space" for space in SPACES),
        "would publish org/mmbench_gui: private data set",
    ]


def test_payment_required_points_to_static_spaces_which_then_work(hub, push):
    def free_plan(request):
        asks_for_gradio = request.path == "/api/repos/create" and json.loads(request.body)["sdk"] == "gradio"
        return json_reply({"error": "Subscribe"}, 402) if asks_for_gradio else None

    hub.intercept = free_plan
    status, _, err = push("--only", "gui_eqa")
    assert status == 2
    assert "HTTP 402: Subscribe" in err
    assert "--sdk static" in err
    assert push("--only", "gui_eqa", "--sdk", "static")[0] == 0
    assert hub.sdks == {"org/gui_eqa": "static"}
    assert {"index.html", "gui_eqa.py"} <= hub.files("org/gui_eqa").keys()


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (json_reply({"error": f"{TOKEN} is read-only"}, 403), "HTTP 403: *** is read-only). Check that the token may"),
        (json_reply({"error": "Expired"}, 401), "hf auth login"),
        (Reply(200, b"<html>A proxy's page</html>", {}), "failed (JSONDecodeError"),
        (Reply(200, b"cut short", {"Transfer-Encoding": "chunked"}), "failed (RemoteProtocolError"),
    ],
)
def test_a_failure_says_which_repos_were_done(hub, push, reply, message):
    hub.intercept = lambda request: reply if request.path.endswith("gui_referring/commit/main") else None
    status, out, err = push("--only", "gui_eqa", "gui_referring", "gui_grounding", "--sdk", "static")
    assert status == 2
    assert "org/gui_eqa: published" in out
    assert err.startswith("error: org/gui_referring: ")
    assert message in err
    assert "Done: org/gui_eqa. Not done: org/gui_referring, org/gui_grounding." in err
    assert hub.commit_counts() == {"org/gui_eqa": 1, "org/gui_referring": 0}


def test_a_hub_that_is_down_is_a_message(push, data_set, monkeypatch):
    with UploadHub() as stopped:
        monkeypatch.setattr(constants, "ENDPOINT", stopped.url)
    status, _, err = push(*data_set)
    assert status == 2
    assert f"the upload to {stopped.url} failed (ConnectError" in err
    assert "Done: none." in err


@pytest.mark.parametrize(("token", "message"), [("", "no Hub token"), (f"{TOKEN}\x7f", "character that no token has")])
def test_without_a_usable_token_nothing_is_sent(hub, push, data_set, monkeypatch, token, message):
    monkeypatch.setenv("HF_TOKEN", token)
    status, _, err = push(*data_set)
    assert (status, hub.requests) == (2, [])
    assert message in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            "--only gui_groundin",
            "Choose from: gui_grounding, gui_referring, gui_exact_match, gui_eqa, gui_action_match, mmbench_gui",
        ),
        ("--only andesui", "Add --dataset andesui=FOLDER"),
        ("--dataset squad={prepared}", "Choose from: mmbench_gui, andesui"),
        ("--only gui_eqa andesui --dataset andesui={prepared}", "holds 'mmbench_gui', not andesui"),
        ("--only andesui --dataset andesui={prepared}/data", "was not written by `gui-eval prepare`"),
        ("--namespace org/name", "not the name of a Hub user"),
    ],
)
def test_bad_arguments_stop_before_any_request(hub, push, prepared, arguments, message):
    status, _, err = push(*(word.format(prepared=prepared) for word in arguments.split()))
    assert (status, hub.requests) == (2, [])
    assert message in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--dry-run", "--namespace is required"),
        ("--namespace org --dataset andesui", "is not NAME=FOLDER"),
        ("--namespace org --dataset andesui=a --dataset andesui=b", "twice"),
        ("--namespace org --private --public", "not allowed with"),
    ],
)
def test_bad_usage(hub, capsys, arguments, message):
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())
    assert message in capsys.readouterr().err


def test_a_card_cannot_name_a_file_outside_its_data(hub, push, prepared, tmp_path):
    folder = shutil.copytree(prepared, tmp_path / "copy")
    [parquet] = folder.glob("data/l2/*.parquet")
    card = (folder / "README.md").read_text(encoding="utf-8")
    (folder / "README.md").write_text(card.replace(f"l2/{parquet.name}", "../notes.txt"), encoding="utf-8")
    status, _, err = push("--only", "mmbench_gui", "--dataset", f"mmbench_gui={folder}")
    assert (status, hub.requests) == (2, [])
    assert "outside data/" in err


@pytest.mark.parametrize("config", ["screenspot:v2", "screenspot_pro:zh", "osworld_g:refined", "ui_vision:all"])
def test_a_published_benchmark_opens_as_it_was_loaded(hub, push, tmp_path, config):
    name, _, config_name = config.partition(":")
    prepare_folder(CONFIGS[f"{name}:{config_name}"], tmp_path / "prepared", data_dir=FOLDER)
    assert push("--only", name, "--dataset", f"{name}={tmp_path / 'prepared'}", "--public")[0] == 0
    rows = datasets.load_dataset(f"org/{name}", config_name, split="test", cache_dir=str(tmp_path / "datasets"))
    assert list(rows) == list(gui_eval.load_dataset(name, config_name, FOLDER, split="test"))
    assert rows.info.description == f"gui-eval benchmark {config}"
