"""A run that is written in another way gives the same result or a finding, and a finding's advice works."""

import random

import pandas as pd
import pytest
from json_lines import read_lines

from gui_eval import InputError, score_eqa, score_exact_match, score_grounding
from gui_eval.audit.audit import audited
from gui_eval.cli.main import main
from gui_eval.pipeline.read import GoldSource, read_files
from gui_eval.pipeline.report import report

pytestmark = pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning")

ROWS, HITS = 60, 45


def clicks(chance):
    corners = [(chance.randrange(1800), chance.randrange(1000)) for _ in range(ROWS)]
    gold = [{"bbox": [x, y, x + 30, y + 30], "image_size": [1920, 1080]} for x, y in corners]
    return gold, [f"({x + (15 if n < HITS else 60)}, {y + 15})" for n, (x, y) in enumerate(corners)]


def choices(chance):
    letters = [chance.randrange(4) for _ in range(ROWS)]
    replies = [f"Answer: {'ABCD'[at if n < HITS else at - 1]}" for n, at in enumerate(letters)]
    return [{"answer": "ABCD"[at]} for at in letters], replies


REWRITES = {
    "shuffle": lambda frame, chance: frame.sample(frac=1, random_state=chance.randrange(99)),
    "sort": lambda frame, _: frame.sort_values(frame.columns[-1]),
    "rename the id": lambda frame, chance: frame.rename(
        columns={"id": chance.choice(["idx", "qid", "Sample ID", "n"])}
    ),
    "rename the reply": lambda frame, chance: frame.rename(
        columns={"response": chance.choice(["pred", "Reply", "said"])}
    ),
    "set the index": lambda frame, _: frame.set_index("id") if "id" in frame else frame,
    "reset the index": lambda frame, _: frame if "index" in frame else frame.reset_index(),
}
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path),
    "tsv": lambda frame, path: frame.to_csv(path, sep="\t"),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "json": lambda frame, path: frame.to_json(path),
    "split.json": lambda frame, path: frame.to_json(path, orient="split"),
    "index.json": lambda frame, path: frame.to_json(path, orient="index"),
    "table.json": lambda frame, path: frame.rename(columns={"index": "row"}).to_json(path, orient="table"),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}


def outcome(run):
    try:
        return dict(report(audited(run, {}))), None
    except InputError as error:
        return None, error


@pytest.mark.parametrize("seed", range(160))
def test_a_rewritten_run_gives_the_same_result_or_says_why_not(seed, tmp_path):
    chance = random.Random(seed)
    gold, replies = chance.choice([clicks, choices])(chance)
    ids = chance.choice([list(range(ROWS)), chance.sample(range(ROWS), ROWS), [f"q{n}" for n in range(ROWS)]])
    pd.DataFrame(gold).assign(id=ids).to_json(tmp_path / "gold.jsonl", orient="records", lines=True)
    frame = pd.DataFrame({"id": ids, "response": replies})
    for name in chance.sample(list(REWRITES), 3):
        frame = REWRITES[name](frame, chance)
    suffix, shards = chance.choice(list(WRITERS)), chance.choice([1, 1, 3])
    paths = [tmp_path / f"{at}.{suffix}" for at in range(shards)]
    for at, path in enumerate(paths):
        WRITERS[suffix](frame.iloc[at::shards], path)

    run = read_files(paths, GoldSource(tmp_path / "gold.jsonl"))
    has_lost_its_ids = suffix == "jsonl" and frame.index.name is not None
    result, refusal = outcome(run)
    if refusal:
        scores = [audited(run, choice["arguments"]).verdicts.score for choice in refusal.choices]
        assert scores == [choice["score"] for choice in refusal.choices]
        assert 100 * HITS / ROWS in scores or has_lost_its_ids, refusal
        return
    if (result["correct"], result["total"]) != (HITS, ROWS):
        assert has_lost_its_ids
        # A few shuffles of 60 choices are a good deal better than chance, by luck.
        assert result["findings"] or result["accuracy"] > 30
    for finding in result["findings"]:
        assert audited(run, finding["arguments"]).verdicts.score == finding["score"]
        assert result["correct"] != HITS, "a sound run got a warning"


def test_replies_in_another_order_are_at_chance():
    gold, replies = choices(random.Random(0))
    (finding,) = score_exact_match(replies[::-1], gold)["findings"]
    assert "when they are shuffled" in finding["message"]


def test_the_gold_in_label_and_the_parsed_letter_in_answer():
    gold, replies = choices(random.Random(0))
    rows = [
        {"label": row["answer"], "answer": reply[-1], "response": reply}
        for row, reply in zip(gold, replies, strict=True)
    ]
    with pytest.raises(InputError, match="`label` could be too") as refusal:
        score_exact_match(rows, rows)
    assert refusal.value.choices[0] == {"arguments": {"reference_column": "label"}, "score": 75}
    assert score_exact_match(rows, rows, reference_column="label")["warnings"] == []


def test_predictions_without_a_reference_are_shown_or_counted():
    gold, replies = [{"id": "a", "answer": "A"}], {"a": "A", "b": "B"}
    with pytest.raises(InputError, match=r"whose id is 'b'.*ignore_extra=True"):
        score_exact_match(replies, gold)
    result = score_exact_match(replies, gold, ignore_extra=True)
    assert (result["total"], result["extra"], result["warnings"]) == (1, 1, [])


def test_episodes_keep_their_tasks_order_beside_an_index():
    frame = pd.DataFrame({"task_id": [*"cba"], "success": [False, False, True], "steps": [50, 50, 2]})
    assert score_eqa(frame.reset_index())["eqa"] == score_eqa(frame)["eqa"]


@pytest.mark.parametrize("wrapper", ["({})", "{}.", "['{}']", "**{}**", "Answer: {}", "\\boxed{{{}}}", "{}. Option {}"])
@pytest.mark.parametrize("options", [["Option A", "Option B"], None])
def test_gold_letters_in_wrappers(wrapper, options):
    gold = [{"answer": wrapper.format(letter, letter), "options": options} for letter in "AB"]
    result = score_exact_match(["A", "B"], gold)
    is_text = "Option" in wrapper and not options
    assert (result["correct"], "can never equal" in str(result["warnings"])) == (0 if is_text else 2, is_text)


@pytest.mark.parametrize("text", ["C#", "C++", "-v", "%d"])
def test_gold_texts_of_one_letter_stay_texts(text):
    assert score_exact_match([text, text.strip("#+-%")], [text, text])["correct"] == 1


class TestRealRuns:
    @pytest.fixture
    def l2(self, real_data):
        return pd.DataFrame(read_lines(real_data / "mmbench_gui" / "l2_mai_ui_8b.jsonl"))

    def test_pandas_default_json(self, l2, real_data, tmp_path, capsys):
        l2[["id", "raw_response"]].set_index("id").to_json(tmp_path / "run.json")
        gold = ["--dataset", "mmbench_gui:l2", "--data-dir", str(real_data / "mmbench_gui")]
        assert main(["score", str(tmp_path / "run.json"), *gold, "--model", "mai-ui"]) == 0
        out, err = capsys.readouterr()
        assert ("3,190 of 3,594" in out, "warning" in err) == (True, False)

    def test_a_sorted_frames_column_beside_its_records(self, l2):
        frame = l2.sort_values("img_filename")
        result = score_grounding(frame["raw_response"], frame.to_dict("records"), model="mai-ui")
        assert (result["correct"], result["warnings"]) == (3190, [])

    def test_an_episode_without_an_outcome_stays_in(self, real_data):
        frame = pd.read_csv(real_data / "episodes" / "androidworld_a.csv")
        (reward,) = (name for name in frame if name in ("reward", "is_successful"))
        frame.loc[frame.index[frame[reward] == 0][:10], reward] = None
        result = score_eqa(frame)
        assert (round(result["success_rate"], 2), result["missing"]) == (28.45, 10)

    @pytest.mark.parametrize(
        ("path", "score", "keywords"),
        [
            ("mmbench_gui/l2_mai_ui_8b.jsonl", score_grounding, {"model": "mai-ui"}),
            ("screenspot/v2_mai_ui_8b.jsonl", score_grounding, {"model": "mai-ui"}),
            ("screenspot_pro/mai_ui_8b_server.jsonl", score_grounding, {"model": "mai-ui"}),
            ("choices/mmmu_pro_gpt4o_cot.jsonl", score_exact_match, {}),
            ("choices/mmmu_pro_gpt4o_direct.jsonl", score_exact_match, {}),
            ("choices/gaokao_gpt4.jsonl", score_exact_match, {}),
        ],
    )
    def test_no_finding_on_the_whole_or_on_a_part(self, real_data, path, score, keywords):
        rows, chance = read_lines(real_data / path), random.Random(0)
        for part in (rows, *(chance.sample(rows, size) for size in (50, 50, 50, 50, 80, 120, 300))):
            result = score(part, part, **keywords)
            assert (result["warnings"], result["reading"].get("inferred")) == ([], None)
