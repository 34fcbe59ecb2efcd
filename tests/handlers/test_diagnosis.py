import pytest
from support import USAGE_CONTEXT, call_handler, collect_responses, find_mismatch

from schedlab.course.challenge.causes import CAUSES, shuffle_causes
from schedlab.course.challenge.diagnosis import detect_causes, sample_case
from schedlab.history.serialise import make_empty_history
from schedlab.training.progress import run_to_completion


@pytest.mark.parametrize("cause", CAUSES)
def test_sampled_run_shows_only_its_cause(cause):
    assert detect_causes(run_to_completion(sample_case(cause, 0)).run) == [cause]


def test_cause_order_depends_on_seed():
    assert {shuffle_causes(seed)[0] for seed in range(40)} == set(CAUSES)


def test_answers_are_explained_and_recorded_once():
    arguments = {"seed": 7, "usage_context": USAGE_CONTEXT}
    *partial_responses, response = collect_responses("get_diagnosis_question", **arguments)
    progress = [each["progress"] for each in partial_responses]
    assert progress == sorted(progress)
    curves = response["result"]["curves"]
    assert [set(curve) for curve in curves] == [{"updates", "losses"}] * len(CAUSES)

    causes = shuffle_causes(7)
    swapped = [causes[1], causes[0], *causes[2:]]
    first = call_handler("explain_diagnosis", seed=7, answers=swapped, diagnoses=[])
    assert [each["is_correct"] for each in first["explanations"]] == [False] * 2 + [True] * 3
    for cause, curve, explanation in zip(causes, curves, first["explanations"]):
        assert explanation["cause_label"] == CAUSES[cause].label
        assert CAUSES[cause].symptom in explanation["text"]
        assert cause == "healthy" or explanation["fixed_curve"]["losses"][0] == curve["losses"][0]
    second = call_handler("explain_diagnosis", seed=7, answers=causes, diagnoses=first["diagnoses"])
    assert second["diagnoses"] == [{"seed": 7, "answers": swapped}]


def test_incomplete_diagnosis_fails_verification():
    history = make_empty_history()
    history["student"]["diagnoses"] = [{"seed": 7, "answers": list(CAUSES)}]
    assert find_mismatch(history) is None
    history["student"]["diagnoses"][0]["answers"].pop()
    assert "diagnoses[0]" in find_mismatch(history)
