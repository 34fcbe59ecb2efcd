import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import schedlab
from schedlab import (
    Bowl,
    Dataset,
    InputError,
    Run,
    Settings,
    Split,
    generate,
)
from schedlab.analysis.diagnostics import compute_stability_limit
from schedlab.course.challenge.runs import (
    create_recipe_run,
)
from schedlab.course.challenge_rules import Problem
from schedlab.models.linear import compute_features
from schedlab.optim.early_stopping import Check
from schedlab.optim.schedules import SCHEDULES
from schedlab.training.run import advance_runs
from schedlab.training.settings import CUSTOM_METHOD, METHOD_LABELS


def test_best_check_is_the_earliest_minimum():
    run = schedlab.run("constant", peak=2)
    assert run.best.update == 0
    run.checks = [Check(5 * k, 0, loss, ()) for k, loss in enumerate([0.9, 0.8998, 0.8998])]
    assert run.best.update == 5  # by less than the early-stopping tolerance


def test_work_counts():
    runs = schedlab.compare()
    assert sum(run.work.fitting_visits for run in runs) == 12_800
    assert {(len(run.checks), run.work.dev_evaluations) for run in runs} == {(41, 656)}


@pytest.mark.parametrize("method", list(SCHEDULES))
def test_matches_numpy_loop(method):
    run, train = schedlab.run(method, seed=4, peak=0.6), generate(4).train
    phi, weights = np.array([compute_features(x) for x in train.x]), np.zeros(8)
    for rate in run.settings.planned_rates:
        weights = weights - rate * 2 / 16 * phi.T @ (phi @ weights - train.y)
    assert run.weights == pytest.approx(weights, abs=1e-12)


def test_divergence_keeps_last_weights():
    run = schedlab.run("constant", peak=100)
    assert (run.stop_reason, run.unstable) == ("diverged", True)
    assert 1e97 < max(map(abs, run.weights)) <= 1e100
    assert [check.update for check in run.checks[-2:]] == [40, 43]


def test_unstable_without_diverging():
    constant, cosine = schedlab.compare(["constant", "cosine"], peak=1.05)
    assert (constant.stop_reason, constant.unstable, cosine.unstable) == ("allowance", True, False)


@pytest.mark.parametrize("method", ["constant", "warmup-cosine", "bisection", "backtracking"])
def test_dev_labels_do_not_affect_weights(method):
    data = generate()
    relabelled = Dataset(data.train, Split(data.dev.x, tuple(9 - y for y in data.dev.y)))
    original, other = (schedlab.run(method, data=each) for each in (data, relabelled))
    assert [check.weights for check in original.checks] == [check.weights for check in other.checks]
    assert original.checks[-1].dev_loss != other.checks[-1].dev_loss


@given(
    st.sampled_from([name for name in METHOD_LABELS if name != CUSTOM_METHOD]),
    st.floats(1e-4, 100),
    st.integers(20, 70),
    st.integers(0, 4),
    st.integers(0, 10**6),
    st.integers(1, 9),
)
def test_chunked_run_invariants(method, peak, allowance, patience, seed, chunk):
    settings = Settings(method, peak, allowance, patience)
    expected, chunked = Run(settings, generate(seed)).finish(), Run(settings, generate(seed))
    while not chunked.finished:
        chunked.advance(chunk)
    assert (chunked.checks, chunked.stop_reason) == (expected.checks, expected.stop_reason)
    assert [check.update for check in expected.checks] == sorted(
        {*range(0, expected.updates, 5), expected.updates}
    )
    assert (expected.updates == allowance) == (expected.stop_reason == "allowance")
    assert expected.best.dev_loss == min(check.dev_loss for check in expected.checks)
    assert expected.work.fitting_visits == 16 * expected.updates
    assert expected.last_update().after == expected.weights


@pytest.mark.parametrize(
    ("model", "optimiser", "method"),
    [  # every pair of choices
        ("linear", "nesterov", "warmup-cosine"),
        ("linear", "adam", "reduce-on-plateau"),
        ("network", "nesterov", "reduce-on-plateau"),
        ("network", "adam", "warmup-cosine"),
    ],
)
def test_chunked_and_resumed_runs_match(model, optimiser, method, tmp_path):
    options = {"model": model, "optimiser": optimiser, "batch_size": 5, "clip": 2}
    settings, data = Settings(method, 0.03, 160, **options), generate(model=model)
    expected, chunked = Run(settings, data).finish(), Run(settings, data)
    for count in (1, 7, 25, 30):
        advance_runs([chunked], count)
        chunked.advance(count)
    assert chunked.last_update().after == pytest.approx(chunked.weights, abs=1e-12)
    path = tmp_path / "midway.json"
    schedlab.save(chunked, path)
    assert schedlab.verify(path) is None
    loaded = schedlab.load(path)
    for run in (chunked.finish(), loaded[0].finish()):
        assert run.rates == expected.rates
        assert run.weights == pytest.approx(expected.weights, abs=1e-11)
    schedlab.save(loaded, path)
    assert schedlab.verify(path) is None
    budget = schedlab.load(path).budget
    assert (budget["runs"], budget["fitting_visits"]) == (1, expected.work.fitting_visits)


@pytest.mark.parametrize("model", ["linear", "network"])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda run: pickle.loads(pickle.dumps(run))])
def test_copy_and_pickle(model, duplicate):
    settings = Settings("cosine", 0.02, 40, model=model, optimiser="momentum")
    run = Run(settings, generate(model=model))
    run.advance(13)
    assert list(duplicate(run).finish().weights) == list(run.finish().weights)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda run: pickle.loads(pickle.dumps(run))])
def test_duplicate_keeps_check_interval_and_scaled_clip(duplicate):
    recipe = {"optimiser": "sgd", "method": "constant", "peak": 0.01, "clip": 1}
    run = create_recipe_run(Problem(seed=1, unit=3.0), recipe, updates=100)
    assert copy.copy(run).check_interval == 50
    duplicated = duplicate(run).finish()
    assert [check.update for check in duplicated.checks] == [0, 50, 100]
    assert duplicated.weights.tolist() == run.finish().weights.tolist()
    assert compute_stability_limit(duplicated) == 2 / schedlab.sharpness(run)


def test_minimise_rejects_wrong_gradient_length():
    class ShortGradient(Bowl):
        def gradient(self, weights):
            return [1.0]

    with pytest.raises(InputError, match="1 entries, not 2"):
        schedlab.minimise(ShortGradient(), [1, 1], "constant")
