import pytest

import schedlab
from schedlab import InputError


def test_default_spectrum():
    result = schedlab.spectrum()
    assert (round(result.eigenvalues[0], 2), round(result.eigenvalues[-1], 3)) == (0.06, 2.005)
    assert round(result.limit, 4) == 0.9975
    below, above = (
        schedlab.run("constant", peak=result.limit * factor, allowance=2000)
        for factor in (0.999, 1.001)
    )
    assert (below.unstable, above.unstable) == (False, True)


@pytest.mark.parametrize(
    ("method", "peak"), [("constant", 0.2), ("cosine", 1.05), ("constant", 1.05)]
)
def test_directions_sum_to_loss_and_match_prediction(method, peak):
    run = schedlab.run(method, peak=peak)
    split, lowest = (
        schedlab.split_by_direction(run),
        run.dataset.train.loss.value(schedlab.spectrum().optimum),
    )
    assert split.measured.sum(axis=1) + lowest == pytest.approx(
        [check.train_loss for check in run.checks]
    )
    assert split.measured[:, -1] == pytest.approx(split.predicted[:, -1], rel=1e-6, abs=1e-20)
    assert split.parts_at is None


def test_slowest_direction_overfits():
    run = schedlab.run("constant")
    frozen = schedlab.split_by_direction(run).dev_with_slowest_held
    assert frozen[-1] == pytest.approx(run.best.dev_loss, rel=1e-3)
    assert run.checks[-1].dev_loss > 1.3 * frozen[-1]


def test_rounding_causes_deviation_at_peak_2():
    split = schedlab.split_by_direction(schedlab.run("cosine", peak=2))
    assert 20 < split.parts_at < 50
    assert split.measured[-1].argmax() == 0  # the slowest direction, not the unstable one
    assert split.predicted[-1].sum() < 1e-9 < 1e20 < split.measured[-1].sum()


def test_split_rejects_unsupported_runs():
    for options in ({"optimiser": "adam"}, {"batch_size": 2}, {"model": "network"}):
        with pytest.raises(InputError, match="plain sgd on the linear model"):
            schedlab.split_by_direction(schedlab.run("step", allowance=20, **options))
