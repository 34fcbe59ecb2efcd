import json

import pytest
from support import USAGE_CONTEXT, call_handler, find_mismatch, make_csv_text

import schedlab
from schedlab.handlers.guided.comparisons import MAX_RECORDED_BYTES
from schedlab.history.serialise import make_empty_history, serialise_dataset
from schedlab.optim.schedules import DEFAULT_SCHEDULES

REQUEST = {
    "methods": DEFAULT_SCHEDULES,
    "settings": {},
    "data": {"seed": 18},
    "usage_context": USAGE_CONTEXT,
}
EMPTY_SIZE = {"chapter_runs": 0, "runs": 0, "bytes": 0, "last_comparison": 0}


def preview_comparison(**overrides):
    return call_handler("preview_comparison", **REQUEST | overrides)


def run_comparison(history_size=EMPTY_SIZE, **overrides):
    arguments = REQUEST | overrides
    return call_handler("run_comparison", **arguments, chapter="guided", history_size=history_size)


def build_history(response, **student):
    history = make_empty_history() | {key: response[key] for key in ("runs", "datasets", "budget")}
    history["student"].update(student)
    return history


def select_checkpoint(response):
    run = response["runs"][0]
    data = response["datasets"][run["dataset"]]
    return call_handler("select_checkpoint", run=run, data=data, update=45, student=None)


@pytest.mark.parametrize(
    ("early", "final", "expected"),
    [
        ("step", "warmup-cosine", [True, True]),
        ("cosine", "step", [True, True]),
        ("warmup-cosine", "constant", [False, False]),
    ],
)
def test_ties_and_near_ties_are_correct(early, final, expected):
    summary = run_comparison(prediction={"early": early, "final": final})["summary"]
    assert [verdict["is_correct"] for verdict in summary["verdicts"]] == expected


def test_unstable_run_never_leads():
    summary = run_comparison(
        methods=["constant", "cosine"], settings={"peak": 2}, prediction={"final": "cosine"}
    )["summary"]
    assert [row["final_rank"] for row in summary["rows"]] == [None, None]
    assert "At the end, no run leads" in summary["findings"][1]
    assert not summary["verdicts"][0]["is_correct"]


def test_overfitting_and_instability_warnings():
    def get_findings(**settings):
        return " ".join(preview_comparison(settings=settings)["summary"]["findings"])

    assert "Constant ends 34% above its best check (update 45)" in get_findings()
    assert "above its best" not in get_findings(peak=0.01)
    assert "Unstable: Constant" in get_findings(peak=1.05)


@pytest.mark.parametrize(
    "size", [{"chapter_runs": 9}, {"runs": 60}, {"bytes": MAX_RECORDED_BYTES - 10}]
)
def test_full_history_returns_only_limit_error(size):
    assert list(run_comparison(EMPTY_SIZE | size)) == ["limit_error"]


def test_preview_is_charged_as_unrecorded():
    budget = preview_comparison()["budget"]
    assert (budget["runs"], budget["looked_at_runs"]) == (0, 4)
    assert budget["looked_at_fitting_visits"] == 12_800


@pytest.mark.parametrize(
    "method", ["warmup-cosine", "reduce-on-plateau", "bisection", "interpolation"]
)
def test_stepping_matches_full_run_and_cost(method):
    response, step_count = {"run": None, **USAGE_CONTEXT}, 0
    while not response["run"] or response["run"]["stop_reason"] == "unfinished":
        step_count += 1
        response = call_handler(
            "advance_run",
            run=response["run"],
            method=method,
            settings={"patience": 5},
            data={"seed": 18},
            until_check=step_count % 3 == 0,
            usage_context=USAGE_CONTEXT | {"budget": response["budget"]},
        )
    expected = schedlab.run(method, patience=5)
    assert response["run"]["last_weights"] == expected.weights
    assert response["run"]["stop_reason"] == "patience"
    usage = [response["budget"][key] for key in ("runs", *expected.work._fields)]
    assert usage == [1, *expected.work]


def test_new_runs_keep_dataset_with_colliding_id():
    other = run_comparison(data={"seed": 3})
    saved = build_history(other, selection=select_checkpoint(other))
    text = json.dumps(saved).replace('"seed-3"', '"seed-18"')
    history = call_handler("open_history", text=text, seed=18)["history"]
    response = run_comparison(
        EMPTY_SIZE | {"runs": 4, "last_comparison": 1},
        usage_context=USAGE_CONTEXT | {"budget": history["budget"]},
    )
    history["runs"] += response["runs"]
    history["datasets"] |= response["datasets"]
    assert find_mismatch({**history, "budget": response["budget"]}) is None


def test_sealed_evaluation_is_verified():
    response = run_comparison()
    selection, data = select_checkpoint(response), response["datasets"]["seed-18"]
    sealed = call_handler("evaluate_sealed_split", selection=selection, data=data, session_id="a")
    history = build_history(response, selection=selection, frozen_looks=[sealed])
    assert find_mismatch(history) is None
    sealed["sealed_loss"] *= 0.999
    assert find_mismatch(history).startswith("student.frozen_looks[0].sealed_loss")


def test_history_under_other_student_id_mismatches():
    response = run_comparison(data={"student": "s1"})
    assert find_mismatch(build_history(response, id="S1 ")) is None
    assert "another ID's" in find_mismatch(build_history(response, id="s2"))


def test_comparison_on_user_data_verifies():
    text = make_csv_text(50)
    data = call_handler("open_data", text=text, name="mine.csv", seed=1, x=None, y=None)["data"]
    assert find_mismatch(build_history(run_comparison(data=data))) is None


def test_custom_schedule_on_network_verifies():
    settings = {"model": "network", "optimiser": "adam", "clip": 1, "weight_decay": 0.01}
    settings |= {"allowance": 100, "peak": 0.05, "custom_rates": [0.05] * 100}
    request = {"methods": ["constant", "custom"], "settings": settings, "data": {"student": "Ada"}}
    constant, custom = preview_comparison(**request)["summary"]["curves"]
    assert custom["dev"] == pytest.approx(constant["dev"])
    assert find_mismatch(build_history(run_comparison(**request, code="…"), id="Ada")) is None


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("0,025", "Right."), ("0.02", "t + 1, not t"), ("0.5", "multiply"), ("7", "Not quite")],
)
def test_warmup_quiz_feedback(answer, expected):
    assert expected in call_handler("check_warmup_answer", answer=answer)["text"]


def test_fit_covers_all_points_in_original_units():
    x = [0, 1, 2, 3, -4, 9]
    y = [1e6 + value for value in x]
    record = serialise_dataset(schedlab.own_dataset(x, y, [False] * 4 + [True] * 2))
    fit = call_handler("get_fit", data={"id": "mine", "record": record}, weights=None)
    assert fit["train"]["y"] + fit["dev"]["y"] == y
    assert fit["x_range"] == fit["dev"]["x"] == pytest.approx(fit["fitted"]["x"][::120])
    assert fit["y_range"][0] < min(y) < max(y) < fit["y_range"][1]
    assert set(fit["fitted"]["y"]) == {1e6 + 1.5}
