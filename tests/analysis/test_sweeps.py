import numpy as np
import pytest
from support import make_measurements

import schedlab
from schedlab import InputError


def assert_outcomes_match(outcomes, case, runs):
    for index, run in enumerate(runs):
        assert outcomes.final[index, case] == pytest.approx(run.checks[-1].dev_loss, rel=1e-9)
        assert outcomes.best[index, case] == pytest.approx(run.best.dev_loss, rel=1e-9)
        assert outcomes.updates[index, case] == run.updates
        assert outcomes.unstable[index, case] == run.unstable


@pytest.mark.parametrize(("allowance", "patience"), [(200, 0), (100, 3), (23, 1)])
def test_rate_map_matches_runs_below_limit(allowance, patience):
    result = schedlab.rate_map(allowance=allowance, patience=patience)
    assert len(set(result.peaks)) == 256
    assert (result.peaks[0], result.peaks[-1]) == (0.001, 2)
    stable = np.flatnonzero(result.peaks < result.limit)
    for case in [*stable[::20], stable[-1]]:
        assert_outcomes_match(
            result.outcomes,
            case,
            schedlab.compare(peak=result.peaks[case], allowance=allowance, patience=patience),
        )
    assert not result.rounding_decides[:, stable].any()


def test_rounding_decides():
    result = schedlab.rate_map([1.05, 1.6], methods=["constant", "cosine"])
    assert result.rounding_decides.tolist() == [[False, False], [False, True]]


def test_divergence_and_cost_on_custom_data():
    data = schedlab.own_dataset(*make_measurements(50))
    outcomes = schedlab.rate_map([100], methods=["constant"], data=data).outcomes
    run = schedlab.run("constant", peak=100, data=data)
    assert_outcomes_match(outcomes, 0, [run])
    assert outcomes.cost == {
        "runs": 1,
        "fitting_visits": run.work[0],
        "dev_evaluations": run.work[1],
    }


@pytest.mark.parametrize("patience", [0, 2])
def test_draws_match_runs(patience):
    result = schedlab.many_draws(peak=0.7, patience=patience)
    assert result.seeds == list(range(200))
    for seed in result.seeds[::33]:
        assert_outcomes_match(
            result.outcomes, seed, schedlab.compare(peak=0.7, patience=patience, seed=seed)
        )


def test_constant_wins_most_draws():
    assert schedlab.many_draws(range(300)).wins["constant"] == 196


@pytest.mark.parametrize(
    "call",
    [
        lambda: schedlab.rate_map([]),
        lambda: schedlab.rate_map([0]),
        lambda: schedlab.rate_map(peak=0.1),
        lambda: schedlab.rate_map(methods=["exact"]),
        lambda: schedlab.many_draws([]),
        lambda: schedlab.many_draws(allowance=3),
    ],
)
def test_invalid_input(call):
    with pytest.raises(InputError):
        call()


SWEEP_OPTIONS = [
    {"optimiser": "momentum", "batch_size": 5, "patience": 2},
    {"optimiser": "nesterov", "weight_decay": 0.05, "batch_size": 0},
    {"optimiser": "adam", "clip": 0.3, "weight_decay": 0.1, "batch_size": 3, "patience": 1},
    {"optimiser": "sgd", "batch_size": 200, "floor": 0.5, "warmup": 3},
]


@pytest.mark.parametrize("model", ["linear", "network"])
@pytest.mark.parametrize("options", SWEEP_OPTIONS)
def test_rate_map_matches_compare(model, options):
    options = {"model": model, "allowance": 63, "seed": 2, "batch_seed": 5, **options}
    result = schedlab.rate_map([0.0003, 0.02], **options)
    for case, peak in enumerate(result.peaks):
        assert_outcomes_match(result.outcomes, case, schedlab.compare(peak=peak, **options))
    assert not result.rounding_decides.any()
    assert (result.limit is None) == (options["optimiser"] == "adam")


@pytest.mark.parametrize("model", ["linear", "network"])
@pytest.mark.parametrize(
    "options",
    [*SWEEP_OPTIONS, {**SWEEP_OPTIONS[0], "start_seed": 1, "batch_seed": 1}],
)
def test_draws_match_compare(model, options):
    options = {"model": model, "allowance": 63, "peak": 0.02, **options}
    result, runs = schedlab.many_draws([3, 8], **options), []
    for case, seed in enumerate(result.seeds):
        runs += schedlab.compare(seed=seed, **{"start_seed": seed, "batch_seed": seed, **options})
        assert_outcomes_match(result.outcomes, case, runs[-4:])
    assert result.outcomes.cost == {
        "runs": 8,
        "fitting_visits": sum(run.work.fitting_visits for run in runs),
        "dev_evaluations": sum(run.work.dev_evaluations for run in runs),
    }


@pytest.mark.parametrize("model", ["linear", "network"])
def test_diverging_peak_is_isolated(model):
    options = {"model": model, "optimiser": "momentum", "allowance": 100}
    outcomes = schedlab.rate_map([0.01, 100], methods="constant", **options).outcomes
    for case, peak in enumerate([0.01, 100]):
        assert_outcomes_match(outcomes, case, schedlab.compare("constant", peak=peak, **options))
    assert outcomes.unstable.tolist() == [[False, True]]


def test_unstable_draw_does_not_win():
    assert not schedlab.many_draws(range(3), methods="constant", peak=2).wins
