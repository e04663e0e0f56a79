"""Episodes have no gold to test a reading against, so nothing is guessed."""

import pytest

from gui_eval import InputError, ScoreWarning, score_eqa


def ended_at(limit, failures=6):
    return [{"success": True, "steps": 3}] * 4 + [{"success": False, "steps": limit}] * failures


@pytest.mark.parametrize(
    ("episodes", "limit"),
    [
        (ended_at(15), 15),
        (ended_at(100), 100),
        (ended_at(15, failures=2), 50),
        ([*ended_at(15), {"success": True, "steps": 16}], 50),
        ([row | {"max_steps": 30} for row in ended_at(15)], 30),
        ([row | {"step_budget": 20 + at} for at, row in enumerate(ended_at(15, failures=2))], 50),
    ],
)
def test_the_step_limit(episodes, limit):
    result = score_eqa(episodes)
    assert (result["settings"]["max_steps"], result["warnings"]) == (limit, [])
    assert result["reading"].get("inferred") == (None if limit == 50 else {"max_steps": limit})
    assert score_eqa(episodes, max_steps=7)["settings"]["max_steps"] == 7


def test_a_success_beyond_the_default_limit_needs_one_stated():
    episodes = [{"success": True, "steps": 60}, {"success": False, "steps": 9}]
    with pytest.raises(InputError, match="max_steps=50"):
        score_eqa(episodes)
    assert [score_eqa(episodes, max_steps=limit)["correct"] for limit in (50, 100)] == [0, 1]


@pytest.mark.parametrize(("yes", "no"), [("PASS", "FAIL"), ("Successful", "Failed"), (" success", "Failure")])
def test_outcomes_in_words(yes, no):
    assert score_eqa([{"success": word, "steps": 2} for word in (yes, no, no)])["correct"] == 1


def test_no_column_is_searched_for():
    with pytest.raises(InputError, match="app_seen_in_train: True") as refusal:
        score_eqa([{"task": "a", "app_seen_in_train": True, "steps": 3}])
    assert refusal.value.choices == []


def test_outcomes_that_disagree_need_one_named():
    episodes = [{"completed": True, "reward": reward, "steps": 3} for reward in (1, 0)]
    with pytest.raises(InputError, match="`completed` is True, but `reward` is 0"):
        score_eqa(episodes)
    with pytest.warns(ScoreWarning, match="since `reward` was named"):
        assert score_eqa(episodes, reward_column="reward")["correct"] == 1


def test_a_task_that_comes_twice_needs_what_tells_its_rows_apart():
    episodes = [{"task": "a", "seed": seed, "success": True, "steps": 3} for seed in (1, 2)]
    with pytest.raises(InputError, match="`seed` differs"):
        score_eqa(episodes)
    assert score_eqa(episodes, id_column="task,seed")["total"] == 2


def test_labels_that_differ_in_case_or_form_are_one():
    def scored(*platforms):
        return score_eqa([{"success": at > 1, "steps": 9 + at, "platform": name} for at, name in enumerate(platforms)])

    clean = scored("android", "café", "android", "café")
    mixed = scored("Android", "cafe\u0301", "android", "café")
    assert (mixed["eqa"], mixed["by"]) == (clean["eqa"], clean["by"])
