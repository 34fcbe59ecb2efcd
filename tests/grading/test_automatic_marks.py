"""The automatic mark for each kind of task."""

import json

import pytest
from grading.sample_class import (
    CODE_WITHOUT_RESET,
    CORRECT_CODE,
    UNTUNED,
    format_student_id,
    make_student_history,
    make_valid_history,
    set_answer,
    set_code,
)
from learner_solutions import CORRECT_SOLUTIONS

import schedlab
from schedlab.course.config import parse_course
from schedlab.course.exercises.outputs import generate_student_cases, record_outputs
from schedlab.course.seeds import get_student_seed
from schedlab.grading.archives import ExtractedFile
from schedlab.grading.submission import grade_submission
from schedlab.training.progress import run_to_completion

EXERCISE = "id = 'stop-rule'\nexercise = 'stop_check'"


def get_mark(task, history):
    course = parse_course(f"seed = 'per-student'\n[[tasks]]\npoints = 2\n{task}")
    submission = run_to_completion(
        grade_submission(ExtractedFile("h.json", json.dumps(history).encode()), course)
    )
    return submission.marks[course.tasks[0].id]


def get_number_points(key, answer, history=None):
    task = f"id = 'n'\nkind = 'number'\ntext = '?'\n{key}"
    return get_mark(task, set_answer(history or make_valid_history(1), "n", answer)).points


@pytest.mark.parametrize(
    ("key", "answer", "points"),
    [
        ("answer = 0.3\ntolerance = 0.1", "0.4", 2),
        ("answer = 0.3\ntolerance = 0.1", "0.41", 0),
        ("answer = -200\ntolerance = '1%'", " −202 ", 2),
        ("answer = -200\ntolerance = '1%'", "-203", 0),
        ("answer = 0.025", "２.５e-2", 2),
        ("answer = 0.025", "", 0),
        ("answer = 0.025", "nan", None),
        ("answer = 0.025", "about 0.025", None),
        ("answer = 1250", "1,250", None),
        ("answer = 1250", "1 250", 2),
        ("answer = 1250", "1\N{NARROW NO-BREAK SPACE}250", 2),
        ("answer = 1250", "1.250", None),
        ("answer = 1.25", "1.250", 2),
        ("answer = 1.3", "1.250", 0),
        ("answer = 1234.567", "1,234.567", None),
        ("answer = 1234567", "1,234.567", None),
        ("answer = 1234567", "1,234,567", 2),
        ("answer = -1000", "－１０００", 2),
        ("answer = 1000", "１００１", 0),
        ("measure = 'fitting-visits'\nrun = { method = 'step' }", "3,200", 2),
        ("measure = 'rate'\nupdate = 5\nrun = { method = 'warmup-cosine' }", "0.1", 2),
        ("measure = 'rate'\nupdate = 200\nrun = { method = 'step', patience = 1 }", "1", None),
    ],
)
def test_number_answer(key, answer, points):
    assert get_number_points(key, answer) == points


@pytest.mark.parametrize(
    ("answer", "value", "misreading"),
    [
        ("10³", 1000, 103),
        ("10^3", 1000, 103),
        ("1×10³", 1000, 1103),
        ("10⁻³", 0.001, 7),
        ("1e⁻³", 0.001, 1),
        ("2²", 4, 22),
        ("10₂", 2, 102),
        ("½", 0.5, 12),
        ("1½", 1.5, 5.5),
        ("25%", 0.25, 25),
        ("２５％", 0.25, 25),
        ("1②", 2, 12),
    ],
)
def test_other_notation_needs_hand_mark(answer, value, misreading):
    assert [get_number_points(f"answer = {key}", answer) for key in (value, misreading)] == [
        None,
        None,
    ]


def test_metric_uses_student_seed():
    key = "measure = 'dev-loss'\nupdate = 10\nrun = { method = 'cosine', peak = 0.1 }"
    run = schedlab.run("cosine", peak=0.1, seed=get_student_seed(format_student_id(1)))
    loss = next(f"{check.dev_loss:.3g}" for check in run.checks if check.update == 10)
    assert (get_number_points(key, loss), get_number_points(key, loss, make_valid_history(2))) == (
        2,
        0,
    )
    sealed = make_valid_history(1)["student"]["frozen_looks"][0]["sealed_loss"]
    assert get_number_points("measure = 'sealed-loss'", f"{sealed:.3g}") == 2


def test_reworded_choice_needs_hand_mark():
    task = "id = 'steering'\nkind = 'choice'\ntext = '?'\nchoices = ['a', 'b']\nanswer = ['a', 'b']"
    assert get_mark(task, make_valid_history(1)).points is None
    assert get_mark(task, set_answer(make_valid_history(1), "steering", "b")).points == 2


@pytest.mark.parametrize("exercise", CORRECT_SOLUTIONS)
def test_correct_code(exercise):
    history = set_answer(make_valid_history(1), "e", CORRECT_SOLUTIONS[exercise])
    recorded = record_outputs(exercise, CORRECT_SOLUTIONS[exercise], f" {format_student_id(1)} ")
    history["student"]["outputs"] = {"e": recorded["outputs"]}
    assert get_mark(f"id = 'e'\nexercise = '{exercise}'", history).points == 2
    assert repr(generate_student_cases(exercise, "a")) != repr(
        generate_student_cases(exercise, "b")
    )


@pytest.mark.parametrize("body", ["return 1 / 0", "return float('nan')", "return {1: [...]}", "("])
def test_incorrect_code(body):
    history = set_code(make_valid_history(1), f"def stop_check(losses, patience): {body}")
    assert get_mark(EXERCISE, history).points == 0


def test_marking_never_runs_code(tmp_path):
    trace = tmp_path / "ran"
    history = set_code(make_valid_history(1), f"open({str(trace)!r}, 'w').close()\n{CORRECT_CODE}")
    trace.unlink()
    assert (get_mark(EXERCISE, history).points, trace.exists()) == (2, False)


def test_foreign_outputs_need_hand_mark():
    edited = set_answer(make_valid_history(1), "stop-rule", CODE_WITHOUT_RESET)
    assert get_mark(EXERCISE, edited).points is None
    own = json.loads(make_valid_history(1)["student"]["outputs"]["stop-rule"])
    borrowed = make_valid_history(2)["student"]["outputs"]["stop-rule"]
    for outputs in (borrowed, "", "[]", '{"cases": 1}', json.dumps(own | {"values": []})):
        history = make_valid_history(1)
        history["student"]["outputs"]["stop-rule"] = outputs
        assert get_mark(EXERCISE, history).points is None


def test_challenge_band_fraction():
    history = make_student_history(UNTUNED)
    assert get_mark("id = 'challenge'\nshares = [1, 1, 1, 0.1]", history).points == 0.2
    other = make_valid_history(1)
    other["student"]["challenges"] = history["student"]["challenges"]
    assert get_mark("id = 'challenge'", other).points is None


def test_sealed_look_on_other_seed_is_ignored():
    history, other = make_valid_history(1), make_valid_history(2)
    history["datasets"] |= other["datasets"]
    history["student"]["frozen_looks"] += other["student"]["frozen_looks"]
    assert get_mark("id = 'sealed-look'", history).points == 2


@pytest.mark.parametrize(("other", "points"), [("0,25", 2), ("0.5", None)])
def test_unresolved_alternative(other, points):
    history = set_answer(make_valid_history(1), "n", "0.25")
    history["student"]["alternatives"] = {"answers/n": [other]}
    result = get_mark("id = 'n'\nkind = 'number'\ntext = '?'\nanswer = 0.25", history)
    assert (result.points, result.note.endswith(other)) == (points, True)
