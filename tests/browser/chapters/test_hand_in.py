"""Hand in shows what the grader will give, and confirms any action that costs points."""

import json

from accessibility import find_violations
from grading import sample_class
from playwright.sync_api import expect

import schedlab
from schedlab.course.exercises.registry import EXERCISES
from schedlab.course.seeds import get_student_seed
from schedlab.history.serialise import make_empty_history

CHECK_IDS = ("reproduces", "selection", "sealed-look")
TUNED_STUDENT_ID = sample_class.format_student_id(sample_class.TUNED)


def make_challenge_history():
    """Return a history that has only a student ID and a completed challenge."""
    history = make_empty_history()
    challenges = sample_class.make_student_history(sample_class.TUNED)["student"]["challenges"]
    history["student"] |= {"id": TUNED_STUDENT_ID, "challenges": challenges}
    return history


def expect_status(lab, label, status):
    link = lab.page.get_by_role("link", name=label)
    item = lab.get_slot("checklist").get_by_role("listitem").filter(has=link)
    expect(item.locator(".tag")).to_have_text(status)


def change_student_id(lab, student_id):
    lab.click_button("Change ID", "hand-in")
    lab.click_dialog_button("Change it")
    lab.fill_field("Your student ID", student_id, "hand-in")


def grade_download(lab, cli, tmp_path, *options):
    """Grade the page's file with the command line, and return its row of marks.csv."""
    lab.download_file("Download to hand in").save_as(tmp_path / "in" / "history.json")
    assert cli("grade", tmp_path / "in", *options, "--out", tmp_path / "out")[0] == 0
    (row,) = sample_class.read_csv_rows(tmp_path / "out" / "marks.csv")
    return row


def get_check_points(row):
    return [row[f"points_{task_id}"] for task_id in CHECK_IDS]


def test_checklist_follows_work_and_lost_points_need_confirmation(lab, cli, tmp_path):
    lab.show_slot("checklist")
    expect(lab.get_slot("checklist").get_by_text("done", exact=True)).to_have_count(0)
    lab.run_comparison()
    lab.select_and_score()
    lab.fill_field("Task 2b", "an answer")
    lab.expect_text("checklist", "Still empty: Task 1, Task 2a, Task 2c")
    for label, status in {
        "Run a comparison": "done",
        "sealed split": "done",
        "Make a prediction": "missing",
        "Download your file": "missing",
    }.items():
        expect_status(lab, label, status)
    lab.download_file()
    expect_status(lab, "Download your file", "done")

    lab.click_button("Best", "selection")
    lab.click_button("Select this checkpoint")
    expect(lab.dialog).to_contain_text("Your sealed look belongs to Constant at update 200")
    lab.click_dialog_button("Cancel")
    lab.expect_text("selection", "Selected: Constant at update 200")
    lab.click_button("Select this checkpoint")
    lab.click_dialog_button("Select it anyway")
    expect_status(lab, "sealed split", "failed")
    assert get_check_points(grade_download(lab, cli, tmp_path)) == ["2", "1", "0"]

    lab.click_button("Last", "selection")
    lab.click_button("Select this checkpoint")
    expect_status(lab, "sealed split", "done")
    lab.click_button("Look again")
    expect(lab.dialog).to_contain_text("“One sealed look” will get 0 of 1 point.")
    lab.click_dialog_button("Look a second time")
    lab.expect_text("hand-in", "2 looks, and only one is allowed")
    lab.expect_text("hand-in", "0 of 1 point")


def test_corrected_id_requires_new_selection(open_course, cli, tmp_path):
    lab = open_course('seed = "per-student"')
    lab.fill_field("Your student ID", "000021")
    lab.run_comparison()
    lab.select_and_score()
    change_student_id(lab, "0000021")
    lab.expect_text("checklist", "Your runs are not on this ID's data")
    lab.run_comparison()
    lab.show_slot("checklist")
    lab.expect_text("checklist", "Select again: this checkpoint is not from this ID's data")
    expect_status(lab, "sealed split", "on hold")
    options = ("--config", tmp_path / "lab.toml")
    assert get_check_points(grade_download(lab, cli, tmp_path, *options)) == ["2", "", ""]

    lab.click_button("Select this checkpoint")
    expect_status(lab, "Select a checkpoint", "done")
    lab.click_button("Score on the sealed split")
    expect_status(lab, "sealed split", "done")
    expect(lab.get_slot("selection")).not_to_contain_text("not independent")
    assert get_check_points(grade_download(lab, cli, tmp_path, *options)) == ["2", "1", "1"]


def test_changing_id_after_challenge_needs_confirmation(lab):
    lab.drop_history(make_challenge_history())
    lab.show_slot("hand-in")
    lab.expect_text("checklist", "Well tuned (band 1 of 4)")
    field = lab.get_field("Name or student ID", "hand-in")
    expect(field).not_to_be_editable()
    expect(lab.get_slot("hand-in")).not_to_contain_text("optional")
    lab.click_button("Change ID", "hand-in")
    expect(lab.dialog).to_contain_text("Your challenge score counts only under the ID")
    lab.click_dialog_button("Change it")
    expect(field).to_be_focused()
    field.press("End")
    field.press_sequentially("é1")
    expect_status(lab, "Take the challenge", "on hold")
    field.fill(TUNED_STUDENT_ID)
    field.blur()
    expect_status(lab, "Take the challenge", "done")
    expect(field).not_to_be_editable()


def test_editors_keep_statement_and_restore_starter_code(open_course):
    lab = open_course("[[tasks]]\nid = 'stop'\npoints = 1\nexercise = 'stop_check'")
    for slot, statement in {
        "hand-in": "Return None if patience never runs out.",
        "custom-schedule": "The rate at zero-based update t.",
        "practice": "Ten warmup updates climb to the peak.",
    }.items():
        lab.show_slot(slot)
        editor = lab.get_field("Python code", slot)
        starter_code = editor.inner_text()
        editor.fill("pass")
        expect(editor).to_have_text("pass")
        lab.expect_text(slot, statement)
        lab.click_button("Restore starter code", slot)
        lab.click_dialog_button("Replace my code")
        expect(editor).to_have_text(starter_code, use_inner_text=True)
    for name, exercise in EXERCISES.items():
        lab.get_field("Exercise", "practice").select_option(name)
        docstring = exercise.starter_code.split('"""')[1]
        expect(lab.get_slot("practice").locator(".code-statement")).to_contain_text(docstring)


def test_all_task_kinds_are_answered_and_graded(open_course, cli, tmp_path):
    config = tmp_path / "lab.toml"
    assert cli("init", config)[0] == 0
    lab = open_course(config.read_text())
    lab.drop_history(make_challenge_history())
    expect(lab.get_field("Your student ID")).to_have_value(TUNED_STUDENT_ID)
    lab.run_comparison()
    for answer in ("0.02", "0.025"):
        lab.fill_field("Fifth warmup rate", answer)
        lab.get_field("Fifth warmup rate").press("Enter")
    lab.select_and_score()
    lab.show_slot("hand-in")
    lab.expect_text("checklist", "Your recipe is handed in")
    lab.expect_text("checklist", "Run your code for Task 4No code yet")
    expect(lab.get_slot("hand-in").locator("math").first).to_be_visible()
    lab.expect_text("hand-in", "The stability limit · 2 points")

    lab.get_field("The sealed loss").click()
    lab.page.keyboard.press("ArrowDown")  # passing over the training loss is not a try
    lab.page.keyboard.press("ArrowDown")
    for answer in ("0.125", "0,25"):
        lab.fill_field("Task 2", answer)
        lab.get_field("Task 2").blur()
    stopped_run = schedlab.run("constant", patience=3, seed=get_student_seed(TUNED_STUDENT_ID))
    lab.fill_field("Task 3", str(stopped_run.updates))
    lab.fill_field("Task 5", "An essay.")
    wrong_code, correct_code = sample_class.CODE_WITHOUT_RESET, sample_class.CORRECT_CODE
    for code, verdict, checklist_text in (
        (wrong_code, "Wrong on", "Wrong outputs"),
        (correct_code, "Right on all 150", "Its outputs are in"),
    ):
        lab.fill_field("Python code", code)
        lab.expect_text("hand-in", "Run your code for Task 4")
        assert not lab.download_history()["student"].get("outputs")
        lab.click_button("Run and record")
        lab.expect_text("hand-in", verdict)
        lab.expect_text("checklist", checklist_text)
    outputs = lab.download_history()["student"]["outputs"]

    change_student_id(lab, "someone else")
    lab.expect_text("checklist", "under another ID")
    lab.expect_text("hand-in", "Right on all 150")
    assert lab.download_history()["student"]["outputs"]["stop-rule"] != outputs["stop-rule"]
    change_student_id(lab, TUNED_STUDENT_ID)
    lab.expect_text("checklist", "Your recipe is handed in")
    lab.expect_text("hand-in", "Right on all 150")
    lab.page.evaluate("scrollTo(0, 0)")
    assert find_violations(lab.page) == []

    row = grade_download(lab, cli, tmp_path, "--config", config)
    points = {task_id: int(row[f"points_{task_id}"]) for task_id in sample_class.TASK_POINTS}
    assert points == sample_class.TASK_POINTS
    assert (row["points_experiment"], row["points_second-look"]) == ("", "0")
    history = json.loads((tmp_path / "in" / "history.json").read_text())
    assert history["student"]["outputs"] == outputs
    for task_id, answers in {
        "warmup-answer": ("0.02", "0.025"),
        "steering": ("The sealed loss", "The development loss"),
        "limit": ("0.125", "0,25"),
        "stop-rule": (wrong_code, correct_code),
    }.items():
        assert history["student"]["tries"][task_id] == sample_class.make_tries(*answers)

    lab.page.reload()
    lab.drop_history(history)
    lab.expect_text("checklist", "Its outputs are in")
    assert lab.download_history()["student"] == history["student"]
