import pandas as pd
import pytest

from gui_eval import InputError, score_eqa, score_exact_match, score_grounding

GOLD = [{"index": n, "answer": letter} for n, letter in enumerate("ABCD")]
SHUFFLED = pd.DataFrame({"id": [2, 0, 3, 1], "prediction": [*"CADB"]})
BY_ID = SHUFFLED.set_index("id")["prediction"]


def outcome(predictions, references=GOLD, **keywords):
    result = score_exact_match(predictions, references, **keywords)
    return result["correct"], result["total"], " ".join(result["warnings"])


@pytest.mark.parametrize(
    ("predictions", "pairing"),
    [
        (SHUFFLED.reset_index(), "id=index"),
        (SHUFFLED.rename(columns={"id": "idx"}), "idx=index"),
        (BY_ID, "id=index"),
        (SHUFFLED.sort_values("id").reset_index(), "id=index"),
        (BY_ID.rename_axis(None), "__index_level_0__=index"),
        (BY_ID.rename_axis(None).to_frame(), "__index_level_0__=index"),
        (SHUFFLED.rename(columns={"id": "problem_id"}), "problem_id=index"),
        (SHUFFLED.rename(columns={"id": "n"}), "n=index"),
        (SHUFFLED.rename(columns={"id": "doc_id"}), "doc_id=position"),
        ({"meta": [{"id": n} for n in (2, 0, 3, 1)], "prediction": [*"CADB"]}, "meta.id=index"),
        (pd.DataFrame({"request_id": [*"wxyz"], "prediction": [*"ABCD"]}), "position"),
        (pd.DataFrame({"image_id": [1, 1, 0, 0], "prediction": [*"ABCD"]}), "position"),
        (pd.Series([*"ABCD"], index=[0, 2, 5, 7]), "position"),
    ],
)
def test_the_pairing_is_found_named_and_can_be_asked_for(predictions, pairing):
    result = score_exact_match(predictions, GOLD)
    assert (result["correct"], result["reading"]["pairing"], result["warnings"]) == (4, pairing, [])
    assert outcome(predictions, pair_by=pairing) == (4, 4, "")


def test_a_column_that_both_sides_have_is_the_id():
    gold = [{"problem_id": n, "answer": letter} for n, letter in enumerate("ABCD")]
    assert outcome(SHUFFLED.rename(columns={"id": "problem_id"}), gold) == (4, 4, "")


def test_columns_of_one_frame_pair_up_whatever_its_index():
    frame = SHUFFLED.assign(answer=SHUFFLED["prediction"])
    for rows in (
        frame,
        frame.iloc[::-1],
        frame.set_index("id"),
        pd.concat([frame[:2], frame[2:].reset_index(drop=True)]),
    ):
        assert outcome(rows["prediction"], rows) == outcome(rows["prediction"], rows["answer"]) == (4, 4, "")
    assert outcome(BY_ID, BY_ID.tolist()) == (4, 4, "")
    assert outcome(frame["prediction"].iloc[::-1], frame["answer"].iloc[[1, 0, 2, 3]]) == (4, 4, "")


def test_a_reordered_index_may_be_the_positions_of_references_without_ids():
    assert outcome(BY_ID.rename_axis(None), [*"ABCD"]) == (4, 4, "")


def test_what_merely_looks_like_ids_leaves_the_order_alone():
    assert outcome([{"idx": n, "prediction": letter} for n, letter in enumerate("AB")], [*"AB"]) == (2, 2, "")


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (pd.Series([*"CAD"], index=[2, 0, 9]), "id is '9'"),
        ({"Unnamed: 0": [2, 0, None, 1], "prediction": [*"CADB"]}, "row 2: no id"),
        ([{"index": 3 - n, "text": letter} for n, letter in enumerate("DCBA")], "no prediction among"),
        ([{"id": 3 - n, "role": "assistant", "content": letter} for n, letter in enumerate("DCBA")], "no prediction"),
        (pd.DataFrame({"index": [1, 0, 3, 2], "id": [2, 0, 3, 9], "prediction": [*"CADB"]}), "id is '9'"),
        (SHUFFLED.assign(id=[*"wxyz"]).reset_index(), "id is 'w'"),
    ],
)
def test_ids_that_do_not_fit_are_not_passed_over(predictions, message):
    with pytest.raises(InputError, match=message):
        outcome(predictions)


def screen(index, path, instruction, left):
    return {"index": index, "image_path": path, "instruction": instruction, "bbox": [left, 0, left + 9, 9]}


SCREENS = [
    screen(0, "web/a.png", " Save ", 10),
    screen(1, "web/a.png", "Open", 20),
    screen(2, "ios/a.png", "Open", 30),
    screen(3, "web/b.png", "Close", 40),
    screen(4, "web/b.png", "Close", 50),
]


def logged(row, *kept):
    own = {"img_path": f"C:\\data\\{row['image_path']}", "prompt_to_evaluate": row["instruction"].strip()}
    return own | {"pred": [row["bbox"][0] + 5, 5]} | {name: row[name] for name in kept}


@pytest.mark.parametrize("ids", [[], [*"vwxyz"], [0, 1, 2, 3, 4], [0, 1, 0, 1, 2]])
def test_rows_join_by_screenshot_and_instruction_where_ids_do_not(ids):
    log = [logged(row, "bbox") | ({"id": ids[at]} if ids else {}) for at, row in enumerate(SCREENS[::-1])]
    whole, part = score_grounding(log, SCREENS), score_grounding(log[:2], SCREENS)
    assert (whole["correct"], whole["warnings"], part["correct"], part["missing"]) == (5, [], 2, 3)


def test_twins_that_nothing_tells_apart_are_taken_in_order():
    result = score_grounding(list(map(logged, SCREENS[1:])), SCREENS)
    assert (result["correct"], "2 predictions fit several" in result["warnings"][0]) == (4, True)
    same_reply = score_grounding([logged(SCREENS[3])] * 2, SCREENS)
    assert (same_reply["correct"], len(same_reply["warnings"])) == (1, 1)


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ([logged(SCREENS[0])] * 2, "repeated from predictions, row 0"),
        ([logged(screen(0, "web/a.png", "Print", 0))], "no reference: .*which asks 'Print'"),
        ([{"id": 0, "img_filename": "b.png", "pred": [1, 1]}], "'b.png' disagrees with 'web/a.png'"),
    ],
)
def test_a_log_of_other_questions(log, message):
    with pytest.raises(InputError, match=message):
        score_grounding(log, SCREENS)


def test_a_logs_own_box_may_be_any_form_of_the_gold():
    gold = [
        {"id": 0, "bbox": [0, 0, 40, 40], "polygon": [0, 0, 40, 0, 0, 40]},
        {"id": 1, "bbox": [0, 0, 0, 0]},
        {"id": 2, "bbox": [100, 100, 120, 130]},
    ]
    own = [[0, 0, 40, 0], [-1, -1, -1, -1], [100, 100, 20, 30]]
    log = [{"id": n, "bbox": own[n], "pred": point} for n, point in enumerate([(5, 5), (-1, -1), (110, 110)])]
    assert score_grounding(log, gold)["correct"] == 3


@pytest.mark.parametrize(
    ("predictions", "references", "counts", "warning"),
    [
        ([*"ABCAA"], GOLD + GOLD[:1], (3, 4), ""),
        ([*"ABCDB"], GOLD + GOLD[:1], (4, 4), "counted once, by its first prediction. 1 of them got another"),
        ([*"ABCDB"], [*GOLD, {"index": 0, "answer": "B"}], (5, 5), "each is counted again"),
        ([*"ABCDAAAA"], GOLD + GOLD, (5, 8), "each is counted again"),
        (pd.concat([SHUFFLED, SHUFFLED[:1]]), GOLD, (4, 4), ""),
    ],
)
def test_padding_is_counted_once(predictions, references, counts, warning):
    *found, said = outcome(predictions, references)
    assert (tuple(found), warning in said, bool(said)) == (counts, True, bool(warning))


def test_labels_and_sizes_follow_the_rows_that_are_left():
    gold = [{"id": n, "bbox": [40, 40, 60, 60]} for n in (0, 0, 1, 2)]
    sizes, groups = [(100, 100), (100, 100), (900, 900), (100, 100)], {"app": [*"xxyz"]}
    result = score_grounding(["(500, 500)"] * 4, gold, sizes, groups=groups, prediction_scale=1000)
    assert {name: group["correct"] for name, group in result["by"]["app"].items()} == {"x": 1, "y": 0, "z": 1}
    assert "only_predicted" not in result["signature"]


def test_padded_episodes():
    episodes = [{"id": name, "steps": 2, "success": name == "a"} for name in "abca"]
    assert (score_eqa(episodes)["correct"], score_eqa(episodes)["total"]) == (1, 3)
    with pytest.raises(InputError, match="repeated"):
        score_eqa([*episodes[:3], episodes[3] | {"steps": 9}])
