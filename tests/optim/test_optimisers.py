from unittest.mock import patch

import numpy as np
import pytest

import schedlab
from schedlab import Bowl, InputError, Settings
from schedlab.optim.optimisers import OPTIMISERS, register_optimiser
from schedlab.optim.vectors import split_parameters


def run_reference_optimiser(get_gradient, weights, rates, optimiser, beta, weight_decay, clip):
    """PyTorch's documented rules, in one plain loop."""
    velocity = square = 0.0
    for k, rate in enumerate(rates, start=1):
        g = np.array(get_gradient(k - 1, weights))
        if clip:
            g = g * min(1, clip / (np.linalg.norm(g) + 1e-6))
        if optimiser == "adam":
            velocity = beta * velocity + (1 - beta) * g
            square = 0.999 * square + 0.001 * g**2
            direction = velocity / (1 - beta**k) / (np.sqrt(square / (1 - 0.999**k)) + 1e-8)
            direction += weight_decay * weights
        else:
            g = g + weight_decay * weights
            velocity = beta * velocity + g
            direction = {"sgd": g, "momentum": velocity, "nesterov": g + beta * velocity}[optimiser]
        weights = weights - rate * direction
    return weights


@pytest.mark.parametrize("optimiser", list(OPTIMISERS))
@pytest.mark.parametrize(("weight_decay", "clip"), [(0, 0), (0.05, 0), (0, 0.3), (0.05, 0.3)])
@pytest.mark.parametrize("subject", ["linear", "network", "bowl"])
def test_updates_match_reference(optimiser, weight_decay, clip, subject):
    options = {"optimiser": optimiser, "momentum": 0.8, "weight_decay": weight_decay, "clip": clip}
    settings = {"peak": 0.02, "allowance": 40, **options}
    if subject == "bowl":
        start = [3.0, 1.0]
        run = schedlab.minimise(Bowl(), start, "cosine", **settings).descent
    else:
        run = schedlab.run("cosine", model=subject, batch_size=5, **settings)
        start = run.checks[0].weights

    def get_gradient(t, weights):
        return (Bowl() if subject == "bowl" else run.get_batch_loss(t)).gradient(weights)

    expected = run_reference_optimiser(get_gradient, np.array(start), run.rates, *options.values())
    assert run.weights == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("optimiser", ["sgd", "momentum", "nesterov"])
def test_stability_bound_is_tight(optimiser):
    options = {"optimiser": optimiser, "weight_decay": 0.5}
    limit = schedlab.rate_map([0.1], **options).limit
    below, above = (
        schedlab.run("constant", peak=limit * factor, allowance=2000, **options)
        for factor in (0.99, 1.01)
    )
    assert (below.unstable, above.unstable) == (False, True)


@pytest.mark.parametrize("optimiser", OPTIMISERS.values(), ids=list(OPTIMISERS))
def test_gradient_scale_power(optimiser):
    grad, state = np.array([0.3, -2.0]), (0.0,) * optimiser.buffer_count
    plain, scaled = (optimiser.compute_direction(c * grad, state, 0.9, 1, ())[0] for c in (1, 7))
    assert scaled == pytest.approx(7**optimiser.gradient_scale_power * plain)


def test_optimiser_can_work_per_matrix():
    def orthogonalise(grad, state, beta, step, layout):
        direction = np.array(grad)
        for view in split_parameters(direction, layout).values():
            if view.ndim - direction.ndim == 1:
                u, _, vt = np.linalg.svd(view, full_matrices=False)
                view[...] = u @ vt
        return direction, state

    properties = {"buffer_count": 0, "gradient_scale_power": 0, "pytorch_template": ""}
    options = {"model": "network", "width": 8, "optimiser": "orthogonal", "allowance": 20}
    with patch.dict(OPTIMISERS):
        register_optimiser("orthogonal", "Orthogonal", **properties)(orthogonalise)
        stacked, _ = schedlab.compare(["constant", "step"], peak=0.01, **options)
        assert stacked.weights == pytest.approx(
            schedlab.run("constant", peak=0.01, **options).weights
        )
        before, _, rate, after = stacked.last_update()
        with pytest.raises(InputError, match="takes sgd"):  # stateless, but not plain SGD
            Settings("bisection", optimiser="orthogonal")
    matrix = split_parameters((before - after) / rate, stacked.model.layout)["layers.1.weight"]
    assert matrix.T @ matrix == pytest.approx(np.eye(8), abs=1e-9)
