import hashlib

import numpy as np
import pytest
from scipy import stats

from workbench.evaluation import statistics
from workbench.evaluation.statistics import bootstrap_intervals, holm, permutation_p, quantise

DIFFERENCES = np.random.RandomState(7).normal([0.05, 0.0], 0.2, (45, 2))


def stream(label, size):
    return hashlib.shake_128(label.encode()).digest(size)


def test_p_values_follow_the_written_specification():
    whole = quantise(DIFFERENCES)
    expected = []
    for column in whole.T.tolist():
        extreme = 0
        for row in range(500):
            bits = int.from_bytes(stream(f"permutation:3:{row}", 6), "little")
            extreme += abs(sum(-d if bits >> i & 1 else d for i, d in enumerate(column))) >= abs(sum(column))
        expected.append((extreme + 1) / 501)
    assert permutation_p(whole, 500, seed=3) == expected


def test_intervals_follow_the_written_specification():
    column = quantise(DIFFERENCES[:, 0]).tolist()
    sums = []
    for row in range(1999):
        data = stream(f"bootstrap:3:{row}", 4 * 45)
        sums.append(sum(column[int.from_bytes(data[i : i + 4], "little") % 45] for i in range(0, len(data), 4)))
    sums.sort()
    assert bootstrap_intervals(quantise(DIFFERENCES), seed=3)[0] == (sums[49] / 45e9, sums[1949] / 45e9)


@pytest.mark.parametrize(("count", "tolerance"), [(2, 1e-12), (9, 1e-12), (13, 1e-12), (45, 0.02)])
def test_p_values_agree_with_scipy_and_are_exact_for_few_questions(count, tolerance):
    sample = DIFFERENCES[:count, 0]
    peer = stats.permutation_test((sample,), np.mean, permutation_type="samples", random_state=1)
    assert permutation_p(quantise(sample)[:, None], 9999, seed=0)[0] == pytest.approx(peer.pvalue, abs=tolerance)


def test_intervals_agree_with_scipy():
    peer = stats.bootstrap((DIFFERENCES[:, 0],), np.mean, method="percentile", random_state=1).confidence_interval
    assert bootstrap_intervals(quantise(DIFFERENCES), seed=0)[0] == pytest.approx(tuple(peer), abs=0.006)


@pytest.mark.parametrize("count", [2, 5, 200])
def test_identical_arms_give_p_of_one_and_an_interval_of_zero(count):
    zeros = np.zeros((count, 1), np.int64)
    assert permutation_p(zeros, 999, seed=0) == [1.0]
    assert bootstrap_intervals(zeros, seed=0) == [(0.0, 0.0)]


def test_a_sampled_p_value_is_never_zero():
    assert permutation_p(np.ones((200, 1), np.int64), 999, seed=0) == [1 / 1000]


def test_the_size_of_a_block_changes_nothing(monkeypatch):
    whole = quantise(DIFFERENCES)
    expected = permutation_p(whole, 999, seed=0), bootstrap_intervals(whole, seed=0)
    monkeypatch.setattr(statistics, "_BLOCK_BYTES", 1000)
    assert (permutation_p(whole, 999, seed=0), bootstrap_intervals(whole, seed=0)) == expected


def test_holm_steps_down_and_never_falls():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert holm([0.6, 0.7]) == [1.0, 1.0]
