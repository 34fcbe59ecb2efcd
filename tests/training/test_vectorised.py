import warnings

import numpy as np
import pytest
from support import find_mismatch, make_history

import schedlab
from schedlab import Run, Settings, generate
from schedlab.optim.optimisers import OPTIMISERS
from schedlab.optim.schedules import SCHEDULES
from schedlab.training.run import advance_runs, finish_runs
from schedlab.training.vectorised import MAX_STACK_RUNS


def assert_matches_single_runs(runs):
    for run in runs:
        single = Run(run.settings, run.dataset).finish()
        assert (run.stop_reason, run.rates, run.work) == (
            single.stop_reason,
            single.rates,
            single.work,
        )
        assert np.array([c[:3] for c in run.checks]) == pytest.approx(
            np.array([c[:3] for c in single.checks]), rel=1e-9
        )
        assert run.weights == pytest.approx(single.weights, rel=1e-9, abs=1e-11)
        assert run.best.weights == pytest.approx(single.best.weights, rel=1e-9, abs=1e-11)


@pytest.mark.parametrize(("batch_size", "schedules"), [(0, ["cosine"]), (7, SCHEDULES)])
def test_all_schedules_and_optimisers(batch_size, schedules):
    methods = [*schedules, "reduce-on-plateau", lambda t, allowance, peak: peak / (1 + t)]
    options = {"peak": 0.01, "allowance": 30, "batch_size": batch_size, "weight_decay": 0.01}
    runs = schedlab.compare(methods, model="network", optimiser=list(OPTIMISERS), **options)
    assert len({run.id for run in runs}) == len(methods) * len(OPTIMISERS)
    assert_matches_single_runs(runs)


def test_heterogeneous_runs():
    entries = [
        {"method": "constant", "patience": 1, "peak": 1e-9},
        {"method": "reduce-on-plateau", "peak": 1e-9, "optimiser": "momentum"},
        {"method": "cosine", "allowance": 33, "start_seed": 4, "optimiser": "adam"},
        {"method": "cosine", "batch_seed": 9, "clip": 0.2, "optimiser": "adam", "momentum": 0.5},
        {"method": "step", "batch_size": 100},
        {"method": "backtracking", "allowance": 20},
    ]
    runs = schedlab.compare(entries, model="network", peak=0.02, allowance=130)
    assert [run.updates for run in runs] == [25, 130, 33, 130, 130, 20]
    assert runs[1].rates[-1] == runs[1].rates[0] / 4
    assert_matches_single_runs(runs)
    assert find_mismatch(make_history(runs)) is None


def test_multiple_stacks_and_datasets():
    options = {"model": "network", "optimiser": "adam"}
    runs = [
        Run(Settings("step", 0.01, 30, batch_seed=seed, **options), generate(seed, model="network"))
        for seed in range(MAX_STACK_RUNS + 2)
    ]
    runs[0].advance(4)
    advance_runs(runs, 11)
    assert [run.updates for run in runs[:2]] == [15, 11]
    finish_runs(runs)
    assert_matches_single_runs([*runs[:3], *runs[-3:]])


@pytest.mark.parametrize("optimiser", list(OPTIMISERS))
def test_overflow_is_silent_and_isolated(optimiser):
    def spike_rate(t, allowance, peak):
        return 1e100 if t == 30 else peak

    methods = ["cosine", spike_rate, {"method": "constant", "peak": 100, "weight_decay": 1}, "step"]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        runs = schedlab.compare(
            methods, model="network", optimiser=optimiser, peak=0.01, allowance=80
        )
        assert [run.stop_reason for run in runs] == ["allowance", *["diverged"] * 2, "allowance"]
        assert (runs[1].updates, runs[2].unstable) == (30, True)
        assert_matches_single_runs(runs)
        assert find_mismatch(make_history(runs)) is None
        assert np.isfinite(schedlab.sharpness(runs[2]))
