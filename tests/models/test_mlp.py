from dataclasses import FrozenInstanceError

import numpy as np
import pytest

import schedlab
from schedlab import Dataset, InputError, Run, Settings, Split, generate
from schedlab.models.mlp import MLP
from schedlab.optim.vectors import split_parameters


def test_reference_run():
    run = schedlab.run("warmup-cosine", model="network", seed=0)
    assert run.checks[-1][:3] == pytest.approx((1000, 0.02389048, 0.03108355), abs=5e-9)
    assert [check.update for check in run.checks] == list(range(0, 1001, 25))
    assert (len(run.weights), run.settings.warmup, run.work.fitting_visits) == (337, 100, 32_000)


@pytest.mark.parametrize(("width", "updates"), [(16, 0), (16, 60), (8, 60), (20, 0)])
def test_gradient_matches_finite_differences(width, updates):
    settings = Settings("constant", model="network", width=width, start_seed=1)
    run = Run(settings, generate(1, model="network"))
    run.advance(updates)
    weights = run.weights + np.random.default_rng(0).normal(0, 0.01, len(run.weights))  # no kinks
    offsets = 1e-6 * np.eye(len(weights))
    for loss in (run.train_objective, run.get_batch_loss(3)):
        expected = [(loss.value(weights + h) - loss.value(weights - h)) / 2e-6 for h in offsets]
        assert loss.gradient(weights) == pytest.approx(expected, abs=1e-7)


def test_layout_describes_the_flat_weights():
    model, x = MLP(width=9), np.array([[0.3, -1.0], [1.5, 0.2]])
    weights = model.init_weights(0) + 0.1
    w0, b0, w1, b1, w2, b2 = split_parameters(weights, model.layout).values()
    expected = np.maximum(np.maximum(x @ w0 + b0, 0) @ w1 + b1, 0) @ w2 + b2
    assert (w1.shape, model.parameter_count) == ((9, 9), len(weights))
    assert model.predict(weights, x) == pytest.approx(expected[:, 0])


def test_model_is_a_frozen_value():
    assert (repr(MLP()), len({MLP(), MLP(16), MLP(8)})) == ("MLP(width=16)", 2)
    with pytest.raises(FrozenInstanceError):
        MLP().width = 8


def test_custom_pairs_may_be_arrays(tmp_path):
    points = np.random.default_rng(0).uniform(-1, 1, (40, 2)).astype(np.float32)
    targets = points.prod(axis=1)
    data = Dataset(Split(points[:30], targets[:30]), Split(points[30:].tolist(), targets[30:]))
    run = schedlab.run("cosine", model="network", data=data, peak=0.05, allowance=100)
    schedlab.save(run, tmp_path / "own.json")
    assert (run.unstable, schedlab.verify(tmp_path / "own.json")) == (False, None)
    with pytest.raises(InputError, match="one target for each input"):
        Split(points, targets[:3])


@pytest.mark.parametrize("method", ["constant", "warmup-cosine", "reduce-on-plateau"])
def test_history_of_1000_updates_fits_100_kb(method, tmp_path):
    run = schedlab.run(method, model="network", optimiser="adam", peak=0.1 / 3)
    schedlab.save(run, tmp_path / "run.json")
    assert run.updates == 1000
    assert (tmp_path / "run.json").stat().st_size <= 100_000
