"""Runs that are verified by a rerun: the network, and any with optimiser state."""

import copy
from functools import cache

import pytest
from support import find_mismatch, make_history, perturb_fourth_digit, set_at_path

import schedlab

OPTIONS = {
    "network": {"model": "network", "optimiser": "adam", "peak": 0.02, "allowance": 100},
    "linear": {"optimiser": "momentum", "peak": 0.05, "allowance": 40, "batch_size": 4},
    "chaotic": {"model": "network", "optimiser": "adam", "peak": 0.1, "clip": 0.5, "seed": 137},
}


@cache
def make_valid_history(kind):
    return make_history([schedlab.run("warmup-cosine", **OPTIONS[kind])])


def find_mismatch_after_edit(history, path, change):
    return find_mismatch(set_at_path(copy.deepcopy(history), ("runs", 0, *path), change))


@pytest.mark.parametrize("kind", ["network", "linear"])
def test_valid_history_passes(kind):
    assert find_mismatch(make_valid_history(kind)) is None


@pytest.mark.parametrize("kind", ["network", "linear"])
@pytest.mark.parametrize(
    ("path", "change"),
    [
        (("checks", 2, "dev_loss"), perturb_fourth_digit),
        (("checks", 1, "train_loss"), lambda loss: loss * (1 + 1e-6)),
        (("checks", -1, "dev_loss"), perturb_fourth_digit),
        (("checks",), lambda checks: checks[:-1]),
        (("rates", 7), perturb_fourth_digit),
        (("last_weights", 0), perturb_fourth_digit),
        (("best", "weights", 1), perturb_fourth_digit),
        (("best", "dev_loss"), perturb_fourth_digit),
        (("stop_reason",), "diverged"),
        (("optimiser",), "nesterov"),
        (("momentum",), 0.89),
        (("clip",), 0.1),
        (("weight_decay",), 1e-3),
        (("batch_seed",), 1),
        (("work", "fitting_visits"), 1),
    ],
)
def test_edited_field_fails(kind, path, change):
    assert find_mismatch_after_edit(make_valid_history(kind), path, change).startswith("runs[0].")


@pytest.mark.parametrize("index", [2, 35])
def test_edited_loss_fails_in_a_chaotic_run(index):
    mismatch = find_mismatch_after_edit(
        make_valid_history("chaotic"), ("checks", index, "train_loss"), perturb_fourth_digit
    )
    assert mismatch.startswith(f"runs[0].checks[{index}].train_loss")


def test_version_1_ignores_the_optimiser():
    assert make_valid_history("linear")["version"] == 3
    assert find_mismatch({**make_valid_history("linear"), "version": 1}).startswith(
        "runs[0].checks[1]"
    )


def test_network_search_needs_its_trials():
    history = make_history([schedlab.run("backtracking", model="network", allowance=20)])
    assert find_mismatch(history) is None
    history["runs"][0]["work"]["value_evaluations"] = 0
    assert "searches length" in find_mismatch_after_edit(history, ("searches",), [])
