import math

import numpy as np
import pytest

from gui_eval.scoring.intervals import difference_interval, mcnemar_p_value, score_interval


@pytest.mark.parametrize(
    ("hits", "total", "expected"), [(5, 10, (23.66, 76.34)), (0, 10, (0, 27.75)), (1, 1, (20.65, 100))]
)
def test_wilson(hits, total, expected):
    assert score_interval(np.arange(total) < hits) == pytest.approx(expected, abs=0.005)


def test_copies_of_a_row_add_no_certainty():
    scores = np.arange(400) < 100
    clustered = score_interval(np.repeat(scores, 5), np.repeat(np.arange(400), 5))
    assert clustered == pytest.approx(score_interval(scores), abs=0.01)


def test_one_screenshot_is_one_observation():
    low, high = score_interval(np.arange(100) < 50, np.zeros(100, dtype=int))
    assert (low, high) == pytest.approx((5.46, 94.54), abs=0.005)


def test_difference_interval():
    # 30 and 10 flips in 100 rows: the variance is (40 - 20 * 20 / 100 + 1) / 100 ** 2.
    half = 1.959964 * math.sqrt(37)
    assert difference_interval(np.repeat([1.0, -1, 0], [30, 10, 60])) == pytest.approx((20 - half, 20 + half))


@pytest.mark.parametrize(("a", "b"), [(0, 0), (1, 0), (5, 0), (3, 3), (46, 32), (2, 9), (900, 1100)])
def test_mcnemar_against_the_binomial_sum(a, b):
    exact = min(1, 2 * sum(math.comb(a + b, k) for k in range(min(a, b) + 1)) / 2 ** (a + b))
    assert mcnemar_p_value(a, b) == pytest.approx(exact, rel=1e-9)
