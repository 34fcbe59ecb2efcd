"""Each case asserts both what Hand in shows and what the grader gives."""

import json
from copy import deepcopy
from functools import cache

import pytest
from learner_solutions import CORRECT_SOLUTIONS
from submissions import add_selection, make_submission
from support import call_handler, get_verification

import schedlab
from schedlab.course.challenge.runs import score_recipe
from schedlab.course.challenge_rules import BANDS, compute_score, own_problem
from schedlab.course.exercises.outputs import record_outputs
from schedlab.course.exercises.registry import EXERCISES
from schedlab.course.seeds import PER_STUDENT, get_student_seed
from schedlab.course.tasks import BUILT_IN_TASKS, Task
from schedlab.grading.automatic_marks import mark_task
from schedlab.history.read import read_history
from schedlab.history.serialise import make_empty_history
from schedlab.training.progress import run_to_completion
from schedlab.verification.history import verify_history
from schedlab.verification.task_checks import TASK_CHECKS

STUDENT, MISTYPED_ID = "0000021", "000021"
ALL_DONE = [("done", 2), ("done", 1), ("done", 1)]
CHAOTIC_STUDENT = "0000027"
CHAOTIC_RECIPE = {"optimiser": "adam", "method": "warmup-cosine", "peak": 0.027}


def make_history(*data_ids, student_id=STUDENT):
    """One cosine run on the data of each ID."""
    runs = [schedlab.compare(["cosine"], seed=get_student_seed(each))[0] for each in data_ids]
    return make_submission(runs, student_id)


@cache
def verify_text(text, seed):
    return verify_history(read_history(text), seed)


def get_mark(task, history, seed=PER_STUDENT):
    result = verify_text(json.dumps(history), seed)
    return mark_task(task, result)


def get_results(history, seed=PER_STUDENT, kinds=("reproduces", "selection", "sealed-look")):
    """Return the page's state and the grader's points for each of `kinds`."""
    reports = call_handler("check_tasks", text=json.dumps(history), seed=seed)
    marks = {kind: get_mark(BUILT_IN_TASKS[kind], history, seed) for kind in kinds}
    return [(reports[kind]["state"], marks[kind].points) for kind in kinds]


def get_result(kind, history, seed=PER_STUDENT):
    return get_results(history, seed, [kind])[0]


def get_challenge_result(history):
    """As `get_result`, but the state and the points share one slow verification."""
    state = TASK_CHECKS["challenge"](verify_text(json.dumps(history), PER_STUDENT)).state
    return state, get_mark(BUILT_IN_TASKS["challenge"], history).points


def check_seal(history):
    student = history["student"]
    return call_handler(
        "check_seal",
        selection=student["selection"],
        looks=student["frozen_looks"],
        sources={name: dataset["source"] for name, dataset in history["datasets"].items()},
        student_id=student["id"],
        seed=PER_STUDENT,
    )


def test_empty_and_complete_work():
    assert get_results(make_empty_history(), 18) == [("missing", 0)] * 3
    assert get_results(add_selection(make_history(STUDENT))) == ALL_DONE


def test_edited_run_fails_every_check():
    history = add_selection(make_history(STUDENT))
    history["runs"][0]["checks"][3]["dev_loss"] *= 2
    assert get_results(history) == [("failed", 0)] * 3
    history["student"]["id"] = MISTYPED_ID
    assert get_results(history) == [("failed", 0)] * 3


def test_second_look_forfeits():
    history = add_selection(make_history(STUDENT), look=False)
    assert not check_seal(history)["would_forfeit"]
    assert check_seal(add_selection(history))["would_forfeit"]
    assert get_results(add_selection(history)) == [("done", 2), ("done", 1), ("failed", 0)]
    assert check_seal(history)["repeat_flags"] == [False, True]


def test_look_counts_only_at_the_selection():
    history = add_selection(make_history(STUDENT), update=50)
    add_selection(history, update=100, look=False)
    assert check_seal(history)["abandoned_look"]["update"] == 50
    assert get_results(history) == [("done", 2), ("done", 1), ("failed", 0)]
    assert "Cosine at update 50" in get_mark(BUILT_IN_TASKS["sealed-look"], history).note
    add_selection(history, update=50, look=False)
    assert check_seal(history)["abandoned_look"] is None
    assert get_result("sealed-look", history) == ("done", 1)


def test_repeated_run_keeps_its_look():
    history = add_selection(add_selection(make_history(STUDENT, STUDENT)), run=1, look=False)
    student = history["student"]
    assert student["selection"]["comparison"] != student["frozen_looks"][0]["comparison"]
    assert get_result("sealed-look", history) == ("done", 1)


def test_each_model_has_its_own_look():
    seed = get_student_seed(STUDENT)
    network = schedlab.compare(["cosine"], model="network", allowance=50, seed=seed)
    history = add_selection(
        make_submission([*schedlab.compare(["cosine"], seed=seed), *network], STUDENT)
    )
    add_selection(history, run=1, look=False)
    assert get_result("sealed-look", history) == ("failed", 0)
    assert not check_seal(history)["would_forfeit"]
    assert get_result("sealed-look", add_selection(history, run=1)) == ("done", 1)


def test_widths_share_one_look():
    methods = [{"method": "cosine", "width": width} for width in (8, 12)]
    runs = schedlab.compare(methods, model="network", allowance=20, seed=get_student_seed(STUDENT))
    history = add_selection(make_submission(runs, STUDENT), update=20)
    assert get_results(history) == ALL_DONE
    add_selection(history, run=1, update=20, look=False)
    report = check_seal(history)
    assert (report["abandoned_look"]["width"], report["would_forfeit"]) == (8, True)
    assert "width 12" in get_mark(BUILT_IN_TASKS["selection"], history).answer
    assert get_result("sealed-look", history) == ("failed", 0)


def test_selection_before_id_correction_is_held():
    history = add_selection(make_history(MISTYPED_ID, STUDENT))
    assert get_results(history) == [("done", 2), ("held", None), ("held", None)]
    reports = call_handler("check_tasks", text=json.dumps(history), seed=PER_STUDENT)
    assert reports["selection"]["message"].startswith("Select again")
    report = check_seal(add_selection(history, run=1, look=False))
    assert (report["abandoned_look"], report["would_forfeit"]) == (None, False)
    assert get_results(add_selection(history, run=1)) == ALL_DONE
    assert check_seal(history)["repeat_flags"] == [False, False]


@pytest.mark.parametrize("student_id", [STUDENT, ""])
def test_work_on_another_ids_data_is_held(student_id):
    history = add_selection(make_history(MISTYPED_ID, student_id=student_id))
    assert get_results(history) == [("held", None)] * 3


@pytest.mark.parametrize(
    ("recorded_seed", "points"),
    [
        (PER_STUDENT, None),
        (18, None),
        (18.0, None),
        (get_student_seed(MISTYPED_ID), 1),
        ("no such rule", 1),
    ],
)
def test_recorded_seed_applies_without_a_config(recorded_seed, points):
    history = add_selection(make_history(MISTYPED_ID))
    history["course"] = {"title": "Lab", "seed": recorded_seed, "questions": {}}
    assert get_mark(BUILT_IN_TASKS["selection"], history, None).points == points
    assert bool(get_verification(history).mismatches) == (recorded_seed == PER_STUDENT)
    assert get_mark(BUILT_IN_TASKS["selection"], history, get_student_seed(MISTYPED_ID)).points == 1


@cache
def score_chaotic_recipe():
    return run_to_completion(score_recipe(own_problem(CHAOTIC_STUDENT), CHAOTIC_RECIPE))[0]


def make_challenge_history(score=None):
    """With `score`, the four losses that rounding decides are edited to give that score."""
    history, handed_in = make_empty_history(), deepcopy(score_chaotic_recipe())
    if score:
        handed_in["losses"][:4] = [score * sorted(handed_in["reference"])[2]] * 4
    record = {"attempts": [], "handed_in": handed_in}
    history["student"] |= {"id": CHAOTIC_STUDENT, "challenges": {CHAOTIC_STUDENT: record}}
    return history


def test_edited_challenge_losses_do_not_change_the_mark():
    valid_mark = get_mark(BUILT_IN_TASKS["challenge"], make_challenge_history())
    assert valid_mark.points == 4 - compute_score(score_chaotic_recipe()).band < 4
    edited = make_challenge_history(score=1.0)
    assert get_mark(BUILT_IN_TASKS["challenge"], edited) == valid_mark
    assert get_result("challenge", make_challenge_history()) == ("done", valid_mark.points)
    assert get_challenge_result(edited) == ("done", valid_mark.points)
    assert "and 1 in the file" in verify_text(json.dumps(edited), PER_STUDENT).notes[-1]


def test_uncertain_band_is_held():
    boundary = BANDS[1].max_score
    is_above = compute_score(score_chaotic_recipe()).score > boundary
    history = make_challenge_history(score=boundary * (0.99 if is_above else 1.01))
    assert get_challenge_result(history) == ("held", None)
    assert "Rounding can change its band" in get_mark(BUILT_IN_TASKS["challenge"], history).note


def test_challenge_answer_is_platform_independent():
    rerun = compute_score(score_chaotic_recipe())
    mark = get_mark(BUILT_IN_TASKS["challenge"], make_challenge_history(score=rerun.score * 1.02))
    assert mark.answer == f"{rerun.score * 1.02:.3g} times the reference's loss"
    assert mark.points == 4 - rerun.band


@pytest.mark.parametrize("field", ["excess_attempts", "other_hand_ins"])
def test_merged_record_over_the_limits_is_held(field):
    history = make_challenge_history()
    record = history["student"]["challenges"][CHAOTIC_STUDENT]
    attempt = {"run": record["handed_in"]["recipe"], "updates": 1000, "losses": [1.0]}
    record[field] = [attempt if field == "excess_attempts" else record["handed_in"]]
    assert get_challenge_result(history) == ("held", None)


def test_recipe_under_another_id_is_held():
    history = make_challenge_history()
    history["student"]["id"] = "López"
    assert get_result("challenge", history, 18) == ("held", None)


def test_verify_summarises_a_challenge_only_file(cli, tmp_path):
    history = make_challenge_history()
    attempt = call_handler(
        "run_attempt",
        problem={"student": CHAOTIC_STUDENT},
        record={"attempts": []},
        recipe=CHAOTIC_RECIPE,
        updates=200,
        usage_context={"budget": history["budget"], "sitting": "page-a"},
    )
    history["student"]["challenges"][CHAOTIC_STUDENT]["attempts"] = attempt["record"]["attempts"]
    (tmp_path / "history.json").write_text(json.dumps(history))
    status, output, _ = cli("verify", tmp_path / "history.json")
    score = compute_score(score_chaotic_recipe())
    expected = f"1 challenge attempt and a recipe that scores {score.score:.3g} ({score.label})"
    assert (status, output.endswith(f"reproduces; it holds {expected}\n")) == (0, True)


CORRECT_CODE = CORRECT_SOLUTIONS["stop_check"]
WRONG_CODE = CORRECT_CODE.replace("return index", "return index + 1")


@pytest.mark.parametrize(
    ("code", "recorded_code", "recorded_id", "expected"),
    [
        (CORRECT_CODE, CORRECT_CODE, STUDENT, ("done", 3)),
        (WRONG_CODE, WRONG_CODE, STUDENT, ("failed", 0)),
        ("(", "(", STUDENT, ("failed", 0)),
        (CORRECT_CODE, WRONG_CODE, STUDENT, ("held", None)),
        (CORRECT_CODE, CORRECT_CODE, MISTYPED_ID, ("held", None)),
        (EXERCISES["stop_check"].starter_code, CORRECT_CODE, STUDENT, ("missing", 0)),
        (" ", CORRECT_CODE, STUDENT, ("missing", 0)),
    ],
    ids=["right", "wrong", "error", "other code", "other ID", "starter", "blank"],
)
def test_exercise_outputs(code, recorded_code, recorded_id, expected):
    outputs = record_outputs("stop_check", recorded_code, recorded_id)["outputs"]
    history = make_submission(schedlab.compare(["cosine"]), STUDENT, task=code)
    history["student"]["outputs"] = {"task": outputs}
    answers = {"task": {"exercise": "stop_check", "code": code, "outputs": outputs}}
    state = call_handler("check_exercises", answers=answers, student_id=STUDENT)["task"]["state"]
    task = Task("task", "exercise", "Task", 3, "", exercise="stop_check")
    assert (state, get_mark(task, history).points) == expected
