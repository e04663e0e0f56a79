"""Nothing is inferred for a model that writes the default convention, however it misses."""

import numpy as np
import pytest

from gui_eval import score_actions, score_grounding

pytestmark = pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning")

SCREENS = np.array([[1920, 1080], [2560, 1440], [1080, 2400], [1280, 720], [1000, 1000], [3840, 2160], [800, 600]])
SIDES = np.array([[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1]])


def targets(chance, most=2000):
    """From 20 rows up, on one to three screens. Targets may be tiny or huge, and may crowd in a corner."""
    rows = int(20 * (most / 20) ** chance.random())
    sizes = SCREENS[chance.choice(chance.choice(len(SCREENS), chance.integers(1, 4)), rows)]
    sides = chance.choice([8, 20, 50, 150, 300]) * chance.uniform(0.5, 1.5, (rows, 2))
    room = (sizes * chance.choice([1, 1, 0.5]) - sides).clip(1)
    return chance.random((rows, 2)) ** chance.choice([1, 2]) * room + sides / 2, sides / 2, sizes


def sometimes(chance, most, right, wrong):
    return np.where(chance.random((len(right), 1)) < chance.uniform(0, most), right, wrong)


def random(chance, centres, halves, sizes):
    return chance.random(centres.shape) * sizes


def weak(chance, centres, halves, sizes):
    return sometimes(chance, 0.3, centres, random(chance, centres, halves, sizes))


def near_the_middle(chance, centres, halves, sizes):
    return sizes * chance.normal(0.5, 0.1, centres.shape)


def on_other_targets(chance, centres, halves, sizes):
    return sometimes(chance, 0.4, centres, chance.permutation(centres))


def unsteady(chance, centres, halves, sizes):
    return centres + chance.normal(0, chance.uniform(2, 40), centres.shape)


def biased(chance, centres, halves, sizes):
    return centres + chance.uniform(-1, 1, centres.shape) * halves + chance.uniform(-10, 10, 2)


def just_outside(chance, centres, halves, sizes):
    """Always on one side, or on any."""
    sides = SIDES[chance.integers(len(SIDES), size=chance.choice([1, len(centres)]))]
    return sometimes(chance, 0.6, centres, centres + sides * (halves + chance.uniform(1, 6, (len(centres), 1))))


MODELS = (random, weak, near_the_middle, on_other_targets, unsteady, biased, just_outside)


@pytest.mark.parametrize("model", MODELS)
def test_clicks(model):
    for seed in range(150):
        chance = np.random.default_rng([seed, MODELS.index(model)])
        centres, halves, sizes = targets(chance)
        clicks, boxes = (
            model(chance, centres, halves, sizes).round().clip(0),
            np.hstack([centres - halves, centres + halves]),
        )
        assert "inferred" not in score_grounding(clicks, boxes.round(), sizes)["reading"], seed


@pytest.mark.parametrize("model", MODELS)
def test_steps(model):
    for seed in range(6):
        chance = np.random.default_rng([seed, MODELS.index(model)])
        centres, halves, sizes = targets(chance, most=400)
        replies = [
            {"type": "click", "point": point} for point in model(chance, centres, halves, sizes).clip(2).tolist()
        ]
        gold = [{"action": {"type": "click", "point": point}} for point in centres.tolist()]
        for row in range(0, len(gold), 4):
            replies[row] = f"scroll(direction='{chance.choice(['up', 'down'])}')"
            gold[row] = {"action": {"type": "scroll", "finger": str(chance.choice(["up", "down"]))}}
        assert "inferred" not in score_actions(replies, gold, sizes)["reading"], seed
