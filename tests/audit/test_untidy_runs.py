"""However untidy a run is, it gives a result or a refusal, and whatever is offered gives the score that it names."""

import random

import pytest

from gui_eval import InputError, score_actions, score_grounding

pytestmark = pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning", "error::RuntimeWarning")


def click_row(chance, x, y, reply):
    gold = chance.choice([[x - 9, y - 9, x + 9, y + 9]] * 6 + [[0] * 4, [x, y, x + 30, y, x, y + 30]])
    return {"bbox": gold}, chance.choice([reply] * 5 + ["no idea", "(-1, -1)"])


def step_row(chance, x, y, reply):
    gold = chance.choice([{"type": "click", "point": [x, y]}, {"type": "scroll", "finger": "up"}, {"type": "wait"}])
    return {"action": gold}, chance.choice([f"click{reply}", "scroll(direction='down')", "wait()", ""])


def untidy_run(chance, make_row):
    """Some rows lack their reply or their size. The file may hold a parsed point, and verdicts that are noise."""
    factors = chance.choice([(1, 1), (1000 / 1920, 1000 / 1080)])
    sized, answered, aimed = chance.choice([0, 0.7, 1, 1]), chance.choice([0.1, 0.7, 1]), chance.choice([0, 0.3, 0.9])
    extras = chance.sample(["pred", "other", "correct"], chance.randrange(3))
    replies, gold = [], []
    for at in range(chance.choice([1, 2, 3, 9, 21, 90])):
        x, y = chance.randrange(20, 1880), chance.randrange(20, 1000)
        point = [x, y] if chance.random() < aimed else [chance.randrange(1920), chance.randrange(1080)]
        row, reply = make_row(chance, x, y, f"({point[0] * factors[0]:.0f}, {point[1] * factors[1]:.0f})")
        gold.append({"id": at, **row, "image_size": [1920, 1080] if chance.random() < sized else None})
        more = {"pred": point, "other": reply, "correct": chance.random() < 0.5}
        if not replies or chance.random() < answered:
            replies.append({"id": at, "prediction": reply} | {name: more[name] for name in extras})
    return chance.sample(replies, len(replies)), gold


@pytest.mark.parametrize(("score", "make_row"), [(score_grounding, click_row), (score_actions, step_row)])
def test_what_is_offered_holds(score, make_row):
    followed = 0
    for seed in range(120):
        chance = random.Random(seed)
        replies, gold = untidy_run(chance, make_row)
        given = chance.choice([{}, {}, {"only_predicted": True}, {"model": "qwen2.5-vl"}, {"prediction_scale": 1000}])
        try:
            offers = [finding for finding in score(replies, gold, **given)["findings"] if finding["arguments"]]
        except InputError as refusal:
            offers = refusal.choices
        for offer in offers:
            assert score(replies, gold, **given | offer["arguments"])["accuracy"] == offer["score"], seed
        followed += len(offers)
    assert followed >= 5
