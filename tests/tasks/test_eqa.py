import datasets
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gui_eval import InputError, score_eqa

WORKED = [(1, 5), (0, 15), (1, 10), (0, 15)]
RUNS = st.lists(st.tuples(st.sampled_from([0, 0.5, 1]), st.integers(0, 20)), min_size=1, max_size=12)


def episodes(pairs, **fields):
    return [{"reward": reward, "steps": steps, **fields} for reward, steps in pairs]


@pytest.mark.parametrize(
    ("pairs", "max_steps", "expected"),
    [
        (WORKED, 15, (50, 38.4059, 35.3960, 7.5)),
        ([(1, 5), (1, 10), (0, 15), (0, 15)], 15, (50, 44.5941, 41.5842, 7.5)),
        ([(0, 15), (0, 15), (1, 10), (1, 5)], 15, (50, 17.7822, 14.8515, 7.5)),
        ([(1, 15)] * 4, 15, (100, 50, 38.1188, 6.6667)),
        ([(1, 20), (1, 5)], 15, (50, 20.8713, 16.8317, 10)),
        ([(1, 20), (1, 5)], 50, (100, 83.4158, 77.7228, 12.5)),
        ([(1, 1)], 50, (100, 98.5149, 98.0198, 100)),
        ([(1, 0)], 50, (100, 98.5149, 98.0198, 100)),
    ],
)
def test_worked_values(pairs, max_steps, expected):
    result = score_eqa(episodes(pairs), max_steps=max_steps)
    keys = ("success_rate", "eqa", "eqa_stepwise", "eqa_inverse_steps")
    assert tuple(result[key] for key in keys) == pytest.approx(expected, abs=5e-5)


def test_the_other_figures():
    result = score_eqa(episodes(WORKED), max_steps=15)
    keys = ("eqa_best_order", "eqa_worst_order", "eqa_per_success", "mean_steps", "mean_reward")
    assert tuple(result[key] for key in keys) == pytest.approx((44.5941, 17.7822, 76.8119, 11.25, 50), abs=5e-5)


def test_platforms_are_scored_apart_and_weighted_by_their_tasks():
    result = score_eqa(episodes(WORKED, platform="a") + episodes([(1, 20), (1, 5)], platform="b"), max_steps=15)
    assert result["by"]["platform"]["b"]["eqa"] == pytest.approx(20.8713, abs=5e-5)
    assert result["eqa"] == pytest.approx((4 * 38.4059 + 2 * 20.8713) / 6, abs=1e-4)


@pytest.mark.parametrize(
    "ids",
    [["a/1", "a/10", "a/2", "b"], [2, 9, 10, 11], ["2", "9.0", "10", 11], ["a", "z", "一", "二"], ["a" * 999, *"bcd"]],
)
def test_tasks_are_taken_in_order_of_id(ids):
    run = [episode | {"id": key} for episode, key in zip(episodes(WORKED), ids, strict=True)]
    assert score_eqa(run[::-1], max_steps=15)["eqa"] == pytest.approx(38.4059, abs=5e-5)


def test_a_crash_is_a_failure_of_max_steps():
    first, _, third, _ = episodes(WORKED)
    for run in ([first, None, third, None], {"d": None, "c": third, "b": None, "a": first}):
        result = score_eqa(run, max_steps=15)
        assert (result["missing"], result["eqa"]) == (2, pytest.approx(38.4059, abs=5e-5))
    joined = score_eqa([third | {"id": "c"}, first | {"id": "a"}], [{"id": key} for key in "abcd"], max_steps=15)
    assert (joined["missing"], joined["eqa"]) == (2, pytest.approx(38.4059, abs=5e-5))


def test_a_crash_without_an_id_comes_last_among_episodes_with_ids():
    result = score_eqa(
        [None, {"id": "b", "reward": 1, "steps": 10}, None, {"id": "a", "reward": 1, "steps": 5}], max_steps=15
    )
    assert result["eqa"] == pytest.approx(44.5941, abs=5e-5)
    assert "taken last" in result["warnings"][1]


def test_partial_credit():
    run = episodes([(0.5, 2), (1, 2), (1, 99), (0, 2)])
    plain = score_eqa(run, max_steps=50, return_samples=True)
    assert (plain["success_rate"], plain["mean_reward"]) == (25, 37.5)
    assert [sample["status"] for sample in plain["samples"]] == ["failed", "correct", "over_limit", "failed"]
    assert score_eqa(run, max_steps=50, partial_credit=True)["success_rate"] == 37.5


@pytest.mark.parametrize(
    ("episode", "correct"),
    [
        ({"success": "false", "steps": 1}, 0),
        ({"success": "TRUE", "steps": "3.0"}, 1),
        ({"success": True, "actions": ["tap"] * 50}, 1),
        ({"success": True, "actions": ["tap"] * 51}, 0),
        ({"success": True, "reward": 0.8, "steps": 1}, 1),
        ({"reward": 0.99, "steps": 1}, 0),
        ({"reward": sum([0.1] * 10), "steps": 1}, 1),
        ({"is_successful": 0.5, "episode_length": 1}, 0),
    ],
)
def test_outcomes(episode, correct):
    assert score_eqa([episode], max_steps=50)["correct"] == correct


@pytest.mark.parametrize(
    ("state", "correct"),
    [
        ({"wifi": {"on": True, "name": "Home"}, "tabs": [1, 2], "battery": 3}, 1),
        ({"wifi": {"on": False}, "tabs": [1, 2]}, 0),
        ({"wifi": True, "tabs": [1, 2]}, 0),
        ({"wifi": {"on": True}, "tabs": [1, 2, 3]}, 0),
        ({"wifi": {"on": True}}, 0),
        ({}, 0),
    ],
)
def test_final_states(state, correct):
    criteria = {"gold_state": {"wifi": {"on": True}, "tabs": [1, 2]}}
    assert score_eqa([{"final_state": state, "steps": 1}], [criteria])["correct"] == correct


def test_criteria_from_a_dataset_do_not_gain_each_others_keys():
    gold = datasets.Dataset.from_list([{"gold_state": {"wifi": True}}, {"gold_state": {"dark": True}}])
    assert score_eqa([{"final_state": {"wifi": True, "dark": True}, "steps": 1}] * 2, gold)["correct"] == 2


def test_check_replaces_the_comparison():
    run = [{"final_state": {"volume": level}, "steps": 1} for level in (3, 9)]
    result = score_eqa(
        run, [{"gold_state": {"least": 5}}] * 2, check=lambda state, gold: state["volume"] >= gold["least"]
    )
    assert result["correct"] == 1


@pytest.mark.parametrize("reference", [{"gold_state": {}}, {"gold_state": None}, {"evaluator": "{}"}, None])
def test_absent_criteria_are_an_error(reference):
    with pytest.raises(InputError, match=r"row 0.*needs criteria"):
        score_eqa([{"final_state": {"a": 1}, "steps": 1}], reference and [reference])


@pytest.mark.parametrize(
    "episode",
    [
        {"success": True, "steps": -1},
        {"success": True, "steps": 1.5},
        {"success": True, "steps": True},
        {"success": True, "steps": "many"},
        {"success": True, "steps": float("inf")},
        {"success": True, "steps": 10**400},
        {"success": True},
        {"reward": 1.5, "steps": 1},
        {"reward": -0.1, "steps": 1},
        {"success": "maybe", "steps": 1},
        {"success": 0.5, "steps": 1},
        {"success": True, "reward": 0, "steps": 1},
        "done",
    ],
)
def test_bad_episodes_name_their_row(episode):
    with pytest.raises(InputError, match="predictions, row 1"):
        score_eqa([{"success": True, "steps": 1}, episode])


@pytest.mark.parametrize("episode", [{"reward": float("nan"), "steps": 1}, {"steps": 1}, {}])
def test_an_episode_without_an_outcome_is_missing_and_a_failure(episode):
    result = score_eqa([{"success": True, "steps": 1}, episode])
    assert (result["success_rate"], result["missing"]) == (50, 1)


@pytest.mark.parametrize("keywords", [{"max_steps": 0}, {"max_steps": 1.5}, {"partial_credit": "no"}, {"check": 1}])
def test_bad_settings(keywords):
    with pytest.raises(InputError, match=next(iter(keywords))):
        score_eqa(episodes(WORKED), **keywords)


def test_an_id_may_repeat_only_across_platforms():
    assert score_eqa(episodes([(1, 1)], id=1, platform="a") + episodes([(1, 1)], id=1, platform="b"))["total"] == 2
    with pytest.raises(InputError, match="repeated"):
        score_eqa(episodes([(1, 1), (0, 1)], id=1))


@given(RUNS, st.integers(1, 20), st.booleans(), st.data())
def test_bounds_hold_in_any_order(pairs, max_steps, partial, data):
    result = score_eqa(episodes(pairs), max_steps=max_steps, partial_credit=partial)
    shuffled = score_eqa(episodes(data.draw(st.permutations(pairs))), max_steps=max_steps, partial_credit=partial)
    assert 0 <= result["eqa_stepwise"] <= result["eqa"] + 1e-9
    assert result["eqa_worst_order"] - 1e-9 <= shuffled["eqa"] <= result["eqa_best_order"] + 1e-9
    assert result["eqa_best_order"] <= result["success_rate"]


@pytest.mark.parametrize(
    ("name", "max_steps", "expected"),
    [
        ("a", 50, (28.4483, 23.3034)),
        ("a", 15, (25.8621, 14.7388)),
        ("b", 50, (28.4483, 24.9230)),
        ("b", 15, (26.7241, 16.4769)),
    ],
)
def test_real_androidworld_runs(real_data, name, max_steps, expected):
    result = score_eqa(pd.read_csv(real_data / "episodes" / f"androidworld_{name}.csv"), max_steps=max_steps)
    assert (result["success_rate"], result["eqa"]) == pytest.approx(expected, abs=5e-5)


def test_each_failure_has_its_reason():
    episodes = [{"success": True, "steps": 19}, {"reward": 0.5, "steps": 1}, None, {"success": True, "steps": 2}]
    episodes += [{"final_state": state, "steps": 3} for state in ({"wifi": {"on": False}}, {"wifi": {}})]
    result = score_eqa(episodes, [{"gold_state": {"wifi": {"on": True}}}] * 6, max_steps=15, return_samples=True)
    assert [sample["reason"] for sample in result["samples"]] == [
        "Solved in 19 steps, over the limit of 15.",
        "Not solved in 1 step; its reward of 0.5 is short of 1.",
        "There is no prediction for this row.",
        None,
        "Not solved: final_state.wifi.on is False, not True.",
        "Not solved: final_state.wifi lacks 'on'.",
    ]
    assert result["lost_to_limit"] == 1
