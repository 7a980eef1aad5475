import numpy as np
import pytest

from workbench.evaluation.prediction import Sample


def sample_of(people, model, size):
    return Sample(people[:size], model[:size], np.arange(size), model[size:], np.arange(len(model) - size))


def simulated(random, favours, count=300):
    """Most questions tie, and the true difference is 0.1. The model errs, and may favour the other arm."""
    people = random.choice([-0.5, 0, 0.25, 1], count, p=[0.1, 0.6, 0.2, 0.1])
    noise = (random.random(count) < 0.2) * random.normal(0, 0.3, count)
    return people, people + noise - 0.5 * (random.random(count) < favours)


@pytest.mark.parametrize("sign", [1, 0.3, -1])
def test_the_estimate_and_its_error_agree_with_ppi_python(sign):
    """With these signs, the best weight lies within 0 and 1, above that, and below it."""
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    people, model = simulated(np.random.default_rng(0), 0.3, 5000)
    sample = sample_of(people, sign * model, 1000)
    found, arguments = sample.infer(sample.weight), (sample.people, sample.model, sample.rest)
    assert found.difference == pytest.approx(ppi_mean_pointestimate(*arguments)[0], abs=1e-10)
    [low], [high] = ppi_mean_ci(*arguments, alpha=0.05)
    assert found.low < low < high < found.high
    assert found.high - found.low == pytest.approx(high - low, rel=0.02)


@pytest.mark.parametrize("favours", [0, 0.3])
@pytest.mark.parametrize("size", [30, 100])
def test_intervals_cover_the_truth_and_are_narrower_than_the_peoples(size, favours):
    random = np.random.default_rng(size)
    samples = [sample_of(*simulated(random, favours), size) for _ in range(1000)]
    corrected, alone = (np.array([one.infer(trust * one.weight) for one in samples]).T for trust in (1, 0))
    assert np.mean((corrected[1] <= 0.1) & (corrected[2] >= 0.1)) >= 0.93
    assert np.mean(corrected[2] - corrected[1]) < np.mean(alone[2] - alone[1])
    assert corrected[0].mean() == pytest.approx(0.1, abs=0.01)


def test_a_sample_of_ties_does_not_claim_certainty():
    sample = sample_of(np.zeros(100), np.zeros(100), 30)
    assert sample.infer(sample.weight) == pytest.approx((0, -2.0452 / 30, 2.0452 / 30, 1))
