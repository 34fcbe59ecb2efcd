import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import schedlab
from schedlab import Split
from schedlab.models.linear import ZERO_WEIGHTS, Linear, compute_features
from schedlab.optim.update import apply_gradient
from schedlab.optim.vectors import FloatVector

weight_vectors = st.lists(st.floats(-3, 3), min_size=8, max_size=8)
rows = st.lists(st.tuples(st.floats(-1, 1), st.floats(-5, 5)), min_size=1, max_size=40)


def test_features_at_zero():
    assert compute_features(0) == (1, 0, 0, 1, 0, 1, 0, 1)


def test_one_row_example():
    loss = Split((0.0,), (2.0,)).loss
    gradient = loss.gradient(ZERO_WEIGHTS)
    assert loss.value(ZERO_WEIGHTS) == 4
    assert gradient[0] == -4
    plain = schedlab.Settings("constant").optimiser_config
    assert apply_gradient(plain, FloatVector(ZERO_WEIGHTS), gradient, (), 0.2, 1)[0][0] == 0.8


@given(rows, weight_vectors)
def test_gradient_matches_finite_differences(pairs, weights):
    loss = Split(*zip(*pairs)).loss
    for j, slope in enumerate(loss.gradient(weights)):
        upper, lower = (
            [w + offset * (k == j) for k, w in enumerate(weights)] for offset in (1e-4, -1e-4)
        )
        assert slope == pytest.approx((loss.value(upper) - loss.value(lower)) / 2e-4, abs=1e-7)


@given(rows, weight_vectors)
def test_reduced_loss_matches_formulas(pairs, weights):
    x, y = zip(*pairs)
    phi = np.array([compute_features(each) for each in x])
    errors = phi @ weights - y
    loss = Split(x, y).loss
    assert len(loss.rows) <= 9
    assert loss.value(weights) == pytest.approx(np.mean(errors**2), abs=1e-11)
    assert loss.gradient(weights) == pytest.approx(2 * errors @ phi / len(x), abs=1e-12)
    assert loss.curvature(weights) == pytest.approx(2 * np.mean((phi @ weights) ** 2), abs=1e-11)


def test_loss_is_cached_per_split():
    split = Split((0.0, 1.0), (1.0, 2.0))
    assert Linear().get_loss(split) is Linear().get_loss(split) is split.loss
