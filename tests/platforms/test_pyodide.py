"""Files from real Pyodide verify in CPython, and the reverse. Needs Node and the page's wheels."""

import json
import shutil
import subprocess
from pathlib import Path

import fastjsonschema
import pytest
from support import find_mismatch, get_verification, perturb_fourth_digit, set_at_path

import schedlab

TEST_DIRECTORY = Path(__file__).parent
NETWORK = {"model": "network", "seed": 137, "start_seed": 137, "batch_seed": 137}
CHAOTIC = {**NETWORK, "optimiser": "adam", "peak": 0.1, "clip": 0.5}
REPRODUCIBLE = {
    "worked-value": {"method": "warmup-cosine", "model": "network", "seed": 0},
    "short-network": {"method": "warmup-cosine", "model": "network", "allowance": 150},
    "nesterov": {"method": "cosine", "optimiser": "nesterov", "weight_decay": 0.1, "batch_size": 3},
}
EDITED = ("short-network", "nesterov")
CASES = {
    **REPRODUCIBLE,
    "chaotic": {"method": "warmup-cosine", **CHAOTIC},
    "plateau": {"method": "reduce-on-plateau", **CHAOTIC, "patience": 12},
    "high-sgd": {"method": "constant", **NETWORK, "peak": 0.4, "allowance": 300},
    "diverged": {"method": "constant", **NETWORK, "peak": 5, "optimiser": "momentum"},
    "bisection": {"method": "bisection", **NETWORK, "allowance": 20},
    "interpolation": {"method": "interpolation", **NETWORK, "allowance": 100, "patience": 2},
    "linear-adam": {"method": "constant", "optimiser": "adam", "peak": 0.3, "allowance": 1500},
    "over-the-limit": {"method": "cosine", "optimiser": "momentum", "peak": 3, "allowance": 600},
    "rounding": {"method": "cosine", "peak": 1.7},
    "linear-search": {"method": "interpolation", "peak": 3},
}


@pytest.fixture(scope="module")
def exchange_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("exchange")
    (directory / "cases.json").write_text(json.dumps(CASES))
    for name, options in CASES.items():
        schedlab.save(schedlab.run(**options), directory / f"{name}.cpython.json")
    for name in EDITED:
        forged = read_with_edited_loss(directory / f"{name}.cpython.json")
        (directory / f"edited-{name}.cpython.json").write_text(json.dumps(forged))
    shutil.copytree(Path(fastjsonschema.__file__).parent, directory / "fastjsonschema")
    mounts = [f"src={Path(schedlab.__file__).parent.parent}", f"exchange={directory}"]
    subprocess.run(
        ["node", TEST_DIRECTORY / "pyodide.mjs", TEST_DIRECTORY / "exchange.py", *mounts],
        check=True,
    )
    return directory


def read_json(path):
    return json.loads(path.read_text())


def read_with_edited_loss(path):
    return set_at_path(
        read_json(path), ("runs", 0, "checks", 5, "train_loss"), perturb_fourth_digit
    )


@pytest.mark.parametrize("name", CASES)
def test_valid_file_passes_on_both_platforms(exchange_directory, name):
    result = get_verification(read_json(exchange_directory / f"{name}.pyodide.json"))
    mismatches, notes = read_json(exchange_directory / "verdicts.json")[name]
    assert result.mismatches == mismatches == []
    if name in REPRODUCIBLE:
        assert result.notes == notes == []
    if name == "chaotic":
        assert "unchecked from update" in result.notes[0]


@pytest.mark.parametrize("name", EDITED)
def test_edited_loss_fails_on_both_platforms(exchange_directory, name):
    field = "runs[0].checks[5].train_loss"
    assert find_mismatch(
        read_with_edited_loss(exchange_directory / f"{name}.pyodide.json")
    ).startswith(field)
    assert read_json(exchange_directory / "verdicts.json")[f"edited-{name}"][0][0].startswith(field)


def test_chaotic_run_verifies_early_checks_and_saved_weights(exchange_directory):
    for index in (2, -1):
        history = read_json(exchange_directory / "chaotic.pyodide.json")
        set_at_path(history, ("runs", 0, "checks", index, "train_loss"), perturb_fourth_digit)
        assert f"checks[{index % 41}].train_loss" in find_mismatch(history)
