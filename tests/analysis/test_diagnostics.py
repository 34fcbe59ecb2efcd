import numpy as np
import pytest
from support import make_default_history

import schedlab
from schedlab import InputError, Run, Settings, generate


@pytest.mark.parametrize(
    ("width", "seed", "updates"),
    [(16, 0, 0), (16, 1, 0), (16, 2, 0), (16, 0, 1000), (16, 3, 300), (8, 0, 0)],
)
def test_sharpness_matches_dense_eigenvalue(width, seed, updates):
    settings = Settings("warmup-cosine", model="network", width=width, start_seed=seed)
    run = Run(settings, generate(seed, model="network"))
    run.advance(updates)
    weights = run.weights + 1e-4  # a zero bias can lie on a kink
    offsets, x = 1e-6 * np.eye(len(weights)), np.array(run.dataset.train.x)
    jacobian = (
        run.model.predict(weights + offsets, x) - run.model.predict(weights - offsets, x)
    ) / 2e-6
    expected = np.linalg.eigvalsh(2 / 256 * jacobian.T @ jacobian)[-1]
    assert schedlab.sharpness(run, weights) == pytest.approx(expected, rel=0.01)


def test_dead_units_are_inactive_on_every_row():
    run = Run(Settings("constant", model="network"), generate(0, model="network"))
    weights = np.abs(run.weights)
    first, second, _ = run.model.split_layers(weights)
    first[-1] = 10
    assert schedlab.dead_units(run, weights) == 0
    first[-1, :3], second[-1, 5:7] = -100, -1e6
    assert schedlab.dead_units(run, weights) == 5
    assert schedlab.dead_units(run, np.zeros(337)) == 32
    assert schedlab.sharpness(run, np.zeros(337)) == pytest.approx(2)  # the output's bias alone


def test_warmup_reduces_dead_units():
    cosine, warm = schedlab.compare(["cosine", "warmup-cosine"], model="network", peak=0.4, seed=0)
    assert schedlab.dead_units(warm) < schedlab.dead_units(cosine)
    assert warm.checks[-1].dev_loss < 0.1 < cosine.checks[-1].dev_loss


def test_missing_weights_are_rejected(write_json):
    run = schedlab.load(write_json(make_default_history(model="network", allowance=100)))[3]
    missing = next(check.weights for check in run.checks if check.weights is None)
    for call in (schedlab.sharpness, schedlab.dead_units, lambda _, w: schedlab.predict(w, [0, 0])):
        with pytest.raises(InputError, match="only for its best and its last"):
            call(run, missing)
    with pytest.raises(InputError, match='model="network"'):
        schedlab.sharpness(schedlab.run("step"))
