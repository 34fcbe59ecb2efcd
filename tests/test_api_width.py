"""The network's width, from the API and the command line to history files and the page."""

import json
import re

import numpy as np
import pytest
from support import (
    assert_input_error,
    call_handler,
    find_mismatch,
    make_history,
)

import schedlab
from schedlab import Bowl, InputError, Run, Settings, generate, minimise
from schedlab.data.synthetic import generate_sealed_split

OPTIONS = {"model": "network", "peak": 0.01, "allowance": 30}
WIDTHS = [8, 16, 33]


@pytest.fixture(scope="module")
def runs():
    return schedlab.compare([{"method": "cosine", "width": width} for width in WIDTHS], **OPTIONS)


def test_mixed_widths_train_as_single_runs(runs):
    for run, width in zip(runs, WIDTHS):
        assert len(run.weights) == width**2 + 5 * width + 1
        assert run.weights == pytest.approx(schedlab.run("cosine", width=width, **OPTIONS).weights)
    assert [run["width"] for run in runs] == WIDTHS


def test_labels_name_the_width(runs):
    assert re.findall(r"(?m)^Cosine \(width (\d+)\)", repr(runs)) == ["8", "16", "33"]
    assert "width 8," in repr(schedlab.compare("step", width=8, **OPTIONS)).splitlines()[0]
    assert "width" not in repr(schedlab.compare("step", width=16, **OPTIONS))


def test_save_load_verify(runs, tmp_path):
    path = tmp_path / "history.json"
    schedlab.save(runs, path)
    assert [run.get("width") for run in json.loads(path.read_text())["runs"]] == [8, None, 33]
    assert schedlab.verify(path) is None
    assert repr(schedlab.load(path)) == repr(runs)


def test_separate_runs_of_different_widths_are_not_one_comparison():
    runs = [schedlab.run("cosine", width=8, **OPTIONS), schedlab.run("step", **OPTIONS)]
    assert [run["comparison"] for run in make_history(runs)["runs"]] == [1, 2]


def test_widest_network_resumes_from_a_file(tmp_path):
    settings = Settings("cosine", 0.001, 20, model="network", width=256, optimiser="adam")
    run, path = Run(settings, generate(model="network")), tmp_path / "history.json"
    run.advance(3)
    schedlab.save(run, path)
    (loaded,) = schedlab.load(path)
    assert len(loaded.weights) == 66_817
    assert np.array_equal(loaded.finish().weights, run.finish().weights)


@pytest.mark.parametrize(("width", "message"), [(9, "127 weights"), (300, "width"), (8.5, "width")])
def test_file_with_wrong_width_is_rejected(runs, write_json, width, message):
    history = make_history(runs)
    history["runs"][0]["width"] = width
    with pytest.raises(InputError, match=message):
        schedlab.load(write_json(history))


def test_page_opens_mixed_widths(runs):
    opened = call_handler("open_history", text=json.dumps(make_history(runs)), seed=18)
    text, empty = json.dumps(opened["history"]), make_history([])
    (summary,) = call_handler("merge_work", current=empty, text=text, is_own=True)[
        "summaries"
    ].values()
    assert opened["problem"] is None
    assert [row["label"] for row in summary["rows"]] == [f"Cosine (width {w})" for w in WIDTHS]


def test_page_selects_and_scores_a_checkpoint(runs):
    history = make_history(runs)
    record, (data,) = history["runs"][2], history["datasets"].values()
    selection = call_handler("select_checkpoint", run=record, data=data, update=30, student=None)
    look = call_handler("evaluate_sealed_split", selection=selection, data=data, session_id="test")
    sealed = generate_sealed_split(runs[2].dataset)
    errors = schedlab.predict(runs[2], sealed.x) - sealed.y
    assert look["sealed_loss"] == pytest.approx(np.mean(errors**2))
    history["student"] |= {"selection": selection, "frozen_looks": [look]}
    assert find_mismatch(history) is None


def test_predict_infers_the_width(runs):
    x = [[0.5, -1.0], [0.0, 2.0]]
    for run in runs:
        expected = run.model.predict(run.weights, x)
        for weights in (run, run.checks[-1], run.weights, run.weights.tolist()):
            assert np.array_equal(schedlab.predict(weights, x), expected)
    for count in (0, 85, 338, 67_335):  # 85 and 67,335 would be widths 7 and 257
        with pytest.raises(InputError, match="fits no model"):
            schedlab.predict([0.0] * count, x)


def test_diagnostics_use_the_runs_width(runs):
    assert [schedlab.dead_units(run, 0 * run.weights) for run in runs] == [16, 32, 66]
    with pytest.raises(InputError, match="105 entries for width 8, not 337"):
        schedlab.sharpness(runs[0], runs[1].weights)


def test_sweeps_and_range_test_take_width(runs):
    options = {"model": "network", "allowance": 30, "width": 8}
    final = schedlab.rate_map([0.01], methods="cosine", **options).outcomes.final
    assert final[0, 0] == pytest.approx(runs[0].checks[-1].dev_loss)
    test = schedlab.range_test(**options)
    run = schedlab.run("custom", custom_rates=test.rates, **options)
    assert test.losses[24] == run.checks[1].train_loss


def test_command_line(cli, tmp_path):
    path = tmp_path / "history.json"
    arguments = ("run", "--model", "network", "--allowance", 20, "--method", "cosine")
    status, output, _ = cli(*arguments, "--width", 24, "--out", path)
    assert (status, "width 24" in output, cli("verify", path)[0]) == (0, True, 0)
    assert schedlab.load(path)[0].settings.width == 24
    assert_input_error(cli(*arguments, "--width", 257), "Width must be a whole number from 8")
    assert_input_error(cli("run", "--width", 16), "linear model does not accept width")


@pytest.mark.parametrize("width", [7, 257, 8.5, True, "wide", [16]])
def test_invalid_width(width):
    with pytest.raises(InputError, match=r"^Width must be a whole number from 8 to 256, not "):
        Settings("cosine", model="network", width=width)


def test_width_needs_the_network():
    with pytest.raises(InputError, match=r"^The linear model does not accept width=16\.$"):
        schedlab.run("cosine", width=16)
    with pytest.raises(InputError, match="in place of a model"):
        minimise(Bowl(), [1, 1], "cosine", width=16)
