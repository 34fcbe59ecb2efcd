import math
import re

import numpy as np
import pytest
from support import (
    make_measurements,
)

import schedlab
from schedlab import InputError
from schedlab.analysis.range_test import MEDIAN_RADIUS, suggest_peak
from schedlab.course.challenge.runs import create_attempt_record, create_attempt_run
from schedlab.course.challenge_rules import own_problem
from schedlab.optim.optimisers import OPTIMISERS

RATES = np.geomspace(1e-4, 10, 200).tolist()
VALLEY = [*np.linspace(1, 0.3, 120), *np.linspace(0.3, 3, 80)]


@pytest.mark.parametrize("model", ["linear", "network"])
@pytest.mark.parametrize("optimiser", list(OPTIMISERS))
def test_suggested_peak_trains(model, optimiser):
    options = {"model": model, "optimiser": optimiser}
    result = schedlab.range_test(**options)
    assert (result.rates, len(result.losses)) == (pytest.approx(RATES), 200)
    run = schedlab.run("warmup-cosine", peak=result.suggested, **options)
    assert run.checks[-1].train_loss < 0.25 * run.checks[0].train_loss
    assert not schedlab.run("constant", peak=result.suggested, **options).unstable


# Of batch seeds 0 to 9, these give the lowest and the highest suggestion.
@pytest.mark.parametrize(("optimiser", "seeds"), [("adam", (8, 3)), ("sgd", (2, 0))])
def test_small_batch_suggestion_is_stable_across_batch_seeds(optimiser, seeds):
    options = {"optimiser": optimiser, "batch_size": 4}
    tests = [schedlab.range_test(batch_seed=seed, **options) for seed in seeds]
    peaks = [test.suggested for test in tests]
    assert max(peaks) < 4 * min(peaks)
    assert "median of 9 sweeps" in tests[0].reason
    assert 3 * peaks[0] in [pytest.approx(rate) for rate in tests[0].rates]
    for peak in (min(peaks), max(peaks)):
        run = schedlab.run("warmup-cosine", model="network", peak=peak, **options)
        assert run.checks[-1].dev_loss < 0.5


def test_small_batch_without_a_dip_has_no_suggestion():
    result = schedlab.range_test(
        batch_size=4, batch_seed=2**32 - 1, allowance=20, low=1e-9, high=1e-7
    )
    assert (result.suggested, "never fell" in result.reason) == (None, True)


def test_challenge_suggestion_matches_released_histories():
    request = {"updates": 200, "range": {"optimiser": "adam", "low": 1e-5, "high": 100}}
    run = create_attempt_run(own_problem("0"), request).finish()
    assert create_attempt_record(request, run)["suggested"] == 0.014


def test_data_seed_does_not_seed_weights_or_batches():
    def get_losses(**seeds):
        return schedlab.range_test(seed=18, allowance=20, **seeds).losses

    assert get_losses() == get_losses(start_seed=0, batch_seed=0)
    assert get_losses(start_seed=18) != get_losses() != get_losses(batch_seed=18)


def test_custom_data_use_linear_model():
    data = schedlab.own_dataset(*make_measurements(50))
    assert 0 < schedlab.range_test(data=data).suggested < schedlab.spectrum(data).limit


def test_overflow_gives_infinite_losses():
    result = schedlab.range_test(high=100)
    assert result.losses[-1] == math.inf
    assert 0.01 < result.suggested < 0.2


@pytest.mark.parametrize(
    "changes",
    [
        {},
        dict.fromkeys(range(150, 200), math.nan),
        dict.fromkeys(range(140, 200), math.inf),
        {0: 50, 1: 9, 20: 1e9, 21: math.inf, 60: math.nan},
        {30: 0.001},
        dict.fromkeys(range(170, 200), 0.1),
    ],
    ids=["plain", "NaN", "infinite", "early spikes", "low outlier", "low after divergence"],
)
def test_suggestion_is_a_third_of_the_minimum(changes):
    losses = [changes.get(k, loss) for k, loss in enumerate(VALLEY)]
    assert suggest_peak(RATES, losses, 1.0, MEDIAN_RADIUS)[0] == pytest.approx(
        RATES[119] / 3, rel=0.2
    )


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"low": 1e-9, "high": 1e-7}, "never fell.*higher"),
        ({"high": 0.01}, "not turned upward.*higher"),
        ({"low": 5, "high": 100}, "lower"),
        ({"low": 2, "high": 50, "model": "linear"}, "lower"),
    ],
)
def test_no_dip_gives_reason(options, advice):
    result = schedlab.range_test(**options)
    assert result.suggested is None
    assert re.search(advice, result.reason)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"low": 1, "high": 0.1}, "below the highest"),
        ({"low": 0}, "The lowest rate must be"),
        ({"peak": 0.1}, "takes no peak"),
        ({"data": "data.csv"}, "read_csv"),
    ],
)
def test_invalid_input(options, cause):
    with pytest.raises(InputError, match=cause):
        schedlab.range_test(**options)
