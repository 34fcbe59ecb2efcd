import base64
import json
import re
from functools import cache

import pytest
from support import USAGE_CONTEXT, call_handler, collect_responses, find_mismatch, read_lesson

import schedlab
from schedlab.course.figures.specs import FIGURES, FigureSpec, RunConfig
from schedlab.handlers.manifest import build_manifest
from schedlab.history.serialise import make_empty_history
from schedlab.validation import WEIGHT_DECAY

REQUEST = {"data": {"seed": 18}, "params": {}, "usage_context": USAGE_CONTEXT}
EMPTY_SIZE = {"chapter_runs": 0, "runs": 0, "bytes": 0, "last_comparison": 0}

# The phrase before each seed count in the lesson, in the order of the figure's claims.
COUNT_PHRASES = {
    "plans": ["warmup-cosine ends lowest"],
    "warmup": ["with warmup learns and ends lower", "fewer dead units"],
    "clipping": ["clipped run learns and ends lower"],
    "sharpness": ["of the limit"],
    "noise": ["Decay ends lower"],
    "low-peak": ["constant rate ends lower"],
    "optimisers": ["lower than SGD's"],
    "batches": ["than batch 64"],
    "range": ["falls and then rises", "below 0.2"],
}


def run_figure(id, **overrides):
    return call_handler("run_figure", id=id, **REQUEST | overrides)


@cache
def get_default_result(id):
    """Return the figure's result for a prediction of its first choice."""
    return run_figure(id, prediction=next(iter(FIGURES[id].choices)))


@pytest.mark.parametrize("id", COUNT_PHRASES)
def test_claims_hold_for_16_of_20_seeds(id, monkeypatch):
    spec = FIGURES[id]
    if spec.compared:  # the claim of a peak sweep reads only these two series
        spec = spec._replace(runs=[run for run in spec.runs if run.id in spec.compared])
        monkeypatch.setitem(FIGURES, id, spec)
    sweep = call_handler("run_seed_sweep", id=id, params={})
    counts = [int(re.match(r"True for (\d+) of 20 seeds", text)[1]) for text in sweep["findings"]]
    assert min(counts) >= 16, sweep["findings"]
    for phrase, count in zip(COUNT_PHRASES[id], counts):
        assert f"{phrase} for {count} of 20" in read_lesson("network")
    assert [len(series["values"]) for series in sweep["distributions"]] == [20] * len(spec.labels)
    budget = call_handler("record_usage", cost=sweep["cost"], usage_context=USAGE_CONTEXT)["budget"]
    if spec.view == "range-test":  # it also trains at each suggested peak
        assert budget["looked_at_runs"] > 20 * len(spec.runs)
    else:
        assert budget["looked_at_runs"] == 20 * len(spec.runs)


@pytest.mark.parametrize("id", FIGURES)
def test_figure_is_evaluated_recorded_and_verified(id):
    result, (first_choice, *other_choices) = get_default_result(id), FIGURES[id].choices.values()
    prediction, verdict = result["verdict"]["text"].split("”: ")
    assert prediction == f"You picked “{first_choice}"
    if result["verdict"]["is_correct"]:
        assert verdict == "right."
    else:
        assert any(f"Here the result is “{choice}”" in verdict for choice in other_choices)
    response = call_handler(
        "run_comparison",
        **result["comparison"],
        data=REQUEST["data"],
        usage_context=USAGE_CONTEXT,
        chapter="network",
        history_size=EMPTY_SIZE,
    )
    expected = [run["dev_loss"][-1] for run in result["runs"]]
    expected += [min(filter(None, sweep["losses"])) for sweep in result["sweeps"]]
    final_losses = [run["checks"][-1]["dev_loss"] for run in response["runs"]]
    assert final_losses == pytest.approx(expected, rel=1e-3)
    history = make_empty_history() | {key: response[key] for key in ("runs", "datasets", "budget")}
    history["student"]["scenes"] = {id: result["answer_log"]}
    assert find_mismatch(history) is None


def test_metrics_stream_check_by_check(monkeypatch):
    monkeypatch.setattr("schedlab.handlers.dispatch.SLICE_SECONDS", 1000)
    first, last = collect_responses("run_figure", id="plans", **REQUEST)
    assert [run["updates"] for run in first["partial"]["runs"]] == [[0]] * 4
    monkeypatch.setattr("schedlab.handlers.dispatch.SLICE_SECONDS", 0)
    responses = collect_responses("run_figure", id="plans", **REQUEST)
    partials = [response["partial"] for response in responses if "partial" in response]
    assert [len(partial["runs"][0]["surfaces"]) for partial in partials] == list(range(1, 42))
    assert responses[-1]["result"]["runs"] == last["result"]["runs"]


@pytest.mark.parametrize("id", FIGURES)
def test_setup_has_only_initial_check(id):
    runs = call_handler("get_figure_setup", id=id, data=REQUEST["data"], params={})["runs"]
    assert {(*run["updates"], bool(run["rates"])) for run in runs} == {(0, True)}


def test_dead_unit_masks_match_findings():
    result = get_default_result("warmup")
    masks = [run["dead_units"][-1] for run in result["runs"]]
    assert [len(layer) for layer in masks[0]] == [16, 16]
    counts = (sum(map(sum, layers)) for layers in masks)
    assert "Dead units: {} and {}, of 32.".format(*counts) in result["findings"]


def test_trained_surface_classifies_spirals():
    result = get_default_result("plans")
    spirals, cells = result["spirals"], base64.b64decode(result["runs"][-1]["surfaces"][-1])

    def to_cell(x):
        return int((x / spirals["extent"] + 1) / 2 * spirals["size"])

    is_correct = [
        (cells[to_cell(b) * spirals["size"] + to_cell(a)] >= 128) == (target > 0)
        for a, b, target in zip(spirals["a"], spirals["b"], spirals["targets"])
    ]
    assert sum(is_correct) > 0.95 * len(is_correct)


def test_answer_log_keeps_first_prediction_without_answer():
    answer_log = get_default_result("warmup")["answer_log"]
    result = run_figure(
        "warmup", params={"peak": 2}, prediction="warmup-cosine", answer_log=answer_log
    )
    assert not result["verdict"]["is_correct"]
    assert "no run learned" in result["verdict"]["text"]
    assert result["answer_log"] == {"first": "cosine", "last": "warmup-cosine", "count": 2}


def test_invalid_arguments_fail():
    assert "Peak rate must be" in run_figure("warmup", params={"peak": 3})["error"]
    assert "Unknown prediction" in run_figure("warmup", prediction="step")["error"]
    assert "Unknown figure" in run_figure("missing")["error"]


def test_new_spec_needs_no_other_code(monkeypatch):
    configs = [RunConfig(name, name, name, {"allowance": 25}) for name in ("constant", "linear")]
    spec = FigureSpec("new", "Title", "Question?", configs, {"weight_decay": WEIGHT_DECAY})
    monkeypatch.setitem(FIGURES, "new", spec)
    params = {"weight_decay": 0.01}
    overrides = run_figure("new", params=params)["comparison"]["overrides"]
    assert [settings["weight_decay"] for settings in overrides] == [0.01, 0.01]
    sweep = call_handler("run_seed_sweep", id="new", params=params)
    assert [series["id"] for series in sweep["distributions"]] == ["constant", "linear"]


def test_range_figure_matches_api():
    curves = run_figure("range", data={"seed": 0})["range_tests"]
    assert [curve["id"] for curve in curves] == ["sgd", "momentum", "adam"]
    for curve in curves:
        expected = schedlab.range_test(model="network", seed=0, optimiser=curve["id"])
        assert curve["suggested_peak"] == pytest.approx(expected.suggested)


def test_unknown_prediction_fails_verification():
    history = make_empty_history()
    history["student"]["scenes"] = {"warmup": {"first": "step", "last": "cosine", "count": 2}}
    assert "does not offer" in find_mismatch(history)


def test_manifest_lists_figures():
    manifest = json.loads(json.dumps(build_manifest(), allow_nan=False))
    assert [spec["id"] for spec in manifest["figures"]] == list(FIGURES)
    assert manifest["models"]["network"]["warmup"] == 100
