"""The Grade page, compared with `schedlab grade`."""

import json
import re

import pytest
from accessibility import find_violations
from grade_page import GradePage
from grading import sample_class
from playwright.sync_api import expect
from support import ROOT

from schedlab.cli.built_site import get_site_directory

TITLE = "How to choose a learning rate"
CLOSE_ON_FIRST_JOB = """addEventListener("message", ({ data }) => {
  if (JSON.stringify(data).includes("grade_job")) close();
})"""
SEED_RELEASE_STORAGE = """([title, csv]) => new Promise((resolve) => {
  const request = indexedDB.open(`schedlab-grade:${new URL(".", location.href).pathname}`);
  request.onupgradeneeded = () => request.result.createObjectStore("marks");
  request.onsuccess = () => {
    const transaction = request.result.transaction("marks", "readwrite");
    transaction.objectStore("marks").put(csv, title);
    transaction.oncomplete = resolve;
  };
})"""
# Every save takes this lock, so none completes until unblockSaves() is called.
BLOCK_SAVES = """() => new Promise((resolve) => {
  const name = `schedlab-grade:${new URL(".", location.href).pathname}`;
  navigator.locks.request(name, () => new Promise((release) => {
    window.unblockSaves = release;
    resolve();
  }));
})"""


@pytest.fixture
def config(cli, tmp_path):
    assert cli("init", tmp_path / "lab.toml")[0] == 0
    return tmp_path / "lab.toml"


@pytest.fixture
def open_grader(open_lab):
    def open_page(host, **options):
        host.directory = get_site_directory().parent
        return GradePage(open_lab(f"{host.url}site/grade.html", **options).page)

    return open_page


@pytest.fixture
def grader(open_grader, warm_host):
    return open_grader(warm_host)


def make_uploads(*student_numbers):
    return {
        sample_class.make_upload_path("canvas", number, "history.json"): json.dumps(
            sample_class.make_valid_history(number)
        )
        for number in student_numbers
    }


def write_small_class(tmp_path, *student_numbers):
    """Return the paths of a Canvas export of `student_numbers`, and of a roster of three."""
    return sample_class.write_lms_export(tmp_path, "canvas", make_uploads(*student_numbers), size=3)


def grade_small_class(grader, tmp_path, config, *student_numbers):
    grader.upload_inputs(*write_small_class(tmp_path, *student_numbers), config)
    grader.grade_class()


def download_hand_marks(grader, tmp_path):
    """Return each student's points and comment for the task "experiment"."""
    (tmp_path / "hand-marks.csv").write_bytes(grader.download_result("hand-marks.csv"))
    rows = sample_class.read_csv_rows(tmp_path / "hand-marks.csv")
    rows = sorted((row for row in rows if row["task"] == "experiment"), key=lambda row: row["name"])
    return [(row["points"], row["comment"]) for row in rows]


def assert_accessible(grader):
    grader.page.evaluate("scrollTo(0, 0)")
    assert find_violations(grader.page) == []


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_marks_match_cli(grader, cli, config, tmp_path, lms):
    submissions, roster = sample_class.write_lms_export(tmp_path, lms)
    grader.upload_inputs(submissions, roster, config)
    grader.grade_class()
    grader.expect_text("class", "30 students")
    grader.expect_text("holds", "leaves out 4 students")
    grader.fill_field("Comment", "Say <b>why</b>.")
    grader.enter_mark("1,5", "24 left")
    for remaining_count in range(23, 0, -1):
        grader.enter_mark("a", f"{remaining_count} left")
    grader.enter_mark("a", "Nothing waits")
    grader.get_field("Task").select_option("second-look")
    grader.expect_text("marking", "25 left")
    grader.enter_mark("2", "24 left")
    grader.expect_text("class", "2 with a total")
    for hold_count, button_pattern in [
        (3, "Mark by these tasks and keys"),
        (2, r"Count .*history\.json,"),
        (1, "Count it as theirs, for .*Sample22"),
    ]:
        grader.get_slot("holds").get_by_role("button", name=re.compile(button_pattern)).click()
        grader.expect_text("holds", f"leaves out {hold_count} student")
    assert_accessible(grader)

    output_directory = tmp_path / "graded"
    output_directory.mkdir()
    (output_directory / "hand-marks.csv").write_bytes(grader.download_result("hand-marks.csv"))
    options = ("--config", config, "--roster", roster, "--out", output_directory)
    assert cli("grade", submissions, *options)[0] == 0
    for name in ("marks.csv", "import.csv", "hand-marks.csv"):
        assert grader.download_result(name) == (output_directory / name).read_bytes(), name
    rows = sample_class.read_csv_rows(output_directory / "marks.csv")
    assert rows[0]["total"] == "15.5"
    assert [row["points_experiment"] for row in rows].count("1.5") == 25
    assert grader.download_result("feedback.zip")[:2] == b"PK"
    assert b"Likely copies" in grader.download_result("summary.html")

    markup_row = grader.get_slot("class").get_by_role("row").nth(sample_class.WITH_MARKUP)
    markup_row.get_by_text("View").click()
    expect(grader.dialog.locator("iframe")).to_have_attribute("sandbox", "")
    feedback = grader.page.frame_locator("iframe").locator("body")
    expect(feedback).to_contain_text(sample_class.MARKUP_ANSWER)
    expect(grader.page.locator("main b, main script")).to_have_count(0)


def test_marks_survive_reload_and_late_work_until_removed(
    open_grader, cold_host, cli, config, tmp_path
):
    grader = open_grader(cold_host)
    submissions, roster = write_small_class(tmp_path, 1, 2)
    first_row = grader.get_student_row("Sample01, Test")
    grader.upload_inputs(submissions, roster, config)
    grader.grade_class()
    grader.enter_mark("7", "Points must be")
    grader.fill_field("Points", "")
    grader.enter_mark("2", "1 left")
    grader.enter_mark("1", "Nothing waits")
    assert_accessible(grader)
    assert grader.page.evaluate("caches.keys()") == [], "only the lab stores a snapshot"

    grader.page.reload()
    grader.expect_text("stored-marks", TITLE)
    grader.upload_inputs(submissions, roster, config)
    grader.grade_class()
    expect(first_row).to_contain_text("1 to mark")
    revised = sample_class.set_answer(
        sample_class.make_valid_history(2), "experiment", "Second thoughts."
    )
    revised_path = sample_class.make_upload_path("canvas", 2, "history.json", 1)
    late_uploads = make_uploads(3) | {revised_path: json.dumps(revised)}
    (tmp_path / "late.zip").write_bytes(sample_class.make_zip(late_uploads))
    grader.upload_inputs(tmp_path / "late.zip")
    expect(grader.get_slot("class")).to_be_empty()
    grader.grade_class()
    grader.expect_text("marking", "Second thoughts.")
    grader.expect_text("marking", "An earlier version was given 1 point")
    expect(first_row).to_contain_text("1 to mark")
    grader.page.emulate_media(color_scheme="dark")
    grader.resize_viewport(375, 667)
    assert_accessible(grader)
    assert grader.get_scroll_width() == 375

    grader.click_button(f"Remove the marks for {TITLE}")
    grader.click_dialog_button("Cancel")
    grader.expect_text("stored-marks", TITLE)
    grader.click_button(f"Remove the marks for {TITLE}")
    grader.click_dialog_button("Remove the marks")
    expect(first_row).to_contain_text("2 to mark")
    expect(grader.get_slot("stored-marks")).to_be_empty()

    hand_marks = tmp_path / "graded" / "hand-marks.csv"
    options = ("--config", config, "--roster", roster, "--out", hand_marks.parent)
    assert cli("grade", submissions, *options)[0] == 0
    rows = sample_class.read_csv_rows(hand_marks)
    sample_class.write_csv_rows(
        hand_marks,
        [row | {"points": "2"} for row in rows if row["task"] in sample_class.WRITTEN_TASKS],
    )
    grader.get_field("Add hand marks").set_input_files(hand_marks)
    expect(first_row.locator("strong")).to_have_text("16")


def test_invalid_inputs_repeated_presses_and_second_tab(grader, config, tmp_path):
    submissions, roster = write_small_class(tmp_path, 1, 2, 3)
    roster.write_bytes(roster.read_bytes().replace(b"How to choose", b"Lab on"))
    alert = grader.get_slot("files").get_by_role("alert")
    grader.click_button("Grade")
    grader.expect_text("files", "Add the submissions first")
    grader.drop_file("lab.toml", "titel = 1")
    grader.upload_inputs(submissions, roster)
    grader.click_button("Grade")
    expect(alert).to_contain_text("titel")
    grader.drop_file("lab.toml", config.read_text())
    expect(alert).to_have_count(0)
    grader.get_button("Grade").dblclick()
    grader.get_field("Column for the marks").select_option("Quiz 1 (41)")
    grader.grade_class()
    grader.enter_mark("2\n\n", "Sample02")

    second_tab, stalled_routes = GradePage(grader.page.context.new_page()), []
    second_tab.page.route("**/grading-*", lambda route: stalled_routes.append(route))
    second_tab.page.goto(grader.page.url)
    second_tab.upload_inputs(submissions, config=config)
    second_tab.click_button("Grade")
    second_tab.click_button("Cancel")
    expect(second_tab.get_slot("files").locator("progress")).to_have_count(0)
    stalled_routes[0].continue_()
    second_tab.grade_class()
    second_tab.enter_mark("0.5", "1 left")

    grader.click_button("Next")
    grader.expect_text("marking", "Sample03")
    second_tab.fill_field("Comment", "From the other tab.")
    second_tab.enter_mark("", "Give it points")
    grader.fill_field("Points", "1")  # not submitted
    (tmp_path / "marks.csv").write_bytes(grader.download_result("marks.csv"))
    rows = sample_class.read_csv_rows(tmp_path / "marks.csv")
    assert [row["points_experiment"] for row in rows] == ["2", "0.5", "1"]
    assert download_hand_marks(grader, tmp_path)[2] == ("1", "From the other tab.")


def test_lab_links_to_grade_page_without_fetching_it(lab, warm_host):
    lab.show_slot("hand-in")
    assert warm_host.find_requests("/grad") == []
    link = lab.page.get_by_role("link", name="Grade a class")
    expect(link).to_have_attribute("href", "grade.html")


def test_licences_list_grading_libraries():
    licences = (get_site_directory() / "licences.txt").read_text(encoding="utf-8")
    for library in ("jinja2", "latex2mathml", "markdown-it-py", "markupsafe", "mdurl", "tomli"):
        assert f"=\n{library}" in licences


def test_cancelled_or_failed_pool_worker_loses_no_mark(open_grader, warm_host, config, tmp_path):
    set_core_count = "Object.defineProperty(navigator, 'hardwareConcurrency', { value: 2 })"
    grader = open_grader(warm_host, init_script=set_core_count)
    # Slow to verify, so that jobs remain when the pool's worker has started.
    history = json.dumps(sample_class.make_student_history(sample_class.TUNED))
    uploads = {
        sample_class.make_upload_path("canvas", number, "history.json"): history
        for number in range(1, 21)
    }
    grader.drop_file("first.json", "{}")
    grader.click_button("Grade")
    grader.expect_text("class", "unreadable")  # so the coordinator has started
    submissions, _ = sample_class.write_lms_export(tmp_path, "canvas", uploads)
    grader.upload_inputs(submissions, config=config)

    def start_pool_worker():
        with grader.page.expect_worker() as worker:
            grader.click_button("Grade")
        return worker.value

    with start_pool_worker().expect_event("close"):
        grader.click_button("Cancel")
    worker = start_pool_worker()
    with worker.expect_event("close"):
        worker.evaluate(CLOSE_ON_FIRST_JOB)
    expect(grader.get_slot("files").locator("progress")).to_be_visible()
    expect(grader.get_slot("class").get_by_role("cell", name="reproduces")).to_have_count(20)
    assert len(grader.page.workers) == 1


def test_keys_typed_during_save_are_kept(grader, config, tmp_path):
    grade_small_class(grader, tmp_path, config, 1, 2, 3)
    grader.page.evaluate(BLOCK_SAVES)
    grader.get_field("Points").focus()
    grader.page.keyboard.type("7\n1.5\n0.")
    grader.page.evaluate("unblockSaves()")
    grader.expect_text("marking", "Sample01, Test: Points must be")
    grader.page.keyboard.type("5\n")
    grader.click_button("Download hand-marks.csv")
    grader.expect_text("results", "A mark is not saved yet")
    expect(grader.get_field("Points")).to_have_value("7")
    grader.fill_field("Points", "2")
    assert download_hand_marks(grader, tmp_path) == [("2", ""), ("1.5", ""), ("0.5", "")]


def test_shortcuts_are_stable_and_ignore_words(grader, config, tmp_path):
    grade_small_class(grader, tmp_path, config, 1, 2, 3)
    grader.fill_field("Comment", "Once.")
    grader.enter_mark("2", "2 left")
    grader.fill_field("Comment", "Twice.")
    grader.enter_mark("0.5", "1 left")
    grader.enter_mark("1 good idea", "not '1 good idea'")
    expect(grader.get_field("Comment")).to_have_value("")
    grader.fill_field("Points", "")
    grader.enter_mark("b", "Nothing waits")
    for task_id, expected_text in [("second-look", "3 left"), ("experiment", "Nothing waits")]:
        grader.get_field("Task").select_option(task_id)
        grader.expect_text("marking", expected_text)
    shortcuts = grader.page.locator(".comment-shortcuts button")
    expect(shortcuts).to_have_text(["aOnce.2 points", "bTwice.0.5 points"])
    marks = download_hand_marks(grader, tmp_path)
    assert marks == [("2", "Once."), ("0.5", "Twice."), ("0.5", "Twice.")]


def test_released_marks_open_and_follow_title(grader, config, tmp_path):
    csv = (ROOT / "tests/samples/hand-marks-release.csv").read_bytes().decode()
    grader.page.evaluate(SEED_RELEASE_STORAGE, [TITLE, csv])
    grade_small_class(grader, tmp_path, config, 1, 2)
    totals = grader.get_slot("class").locator("td strong")
    expect(totals).to_have_text(["15.5", "8", "0"])
    grader.drop_file("lab.toml.txt", config.read_text().replace(TITLE, "Lab 4"))
    grader.drop_file("roster.xlsx", "PK\0")
    grader.click_button("Grade")
    grader.expect_text("files", "roster.xlsx: This is not UTF-8 text")
    grader.click_button("Remove roster.xlsx")
    grader.grade_class()
    expect(totals).to_have_text(["15.5", "8"])
    expect(grader.get_slot("stored-marks").locator("strong")).to_have_text(["Lab 4"])
    grader.get_field("Task").select_option("total")
    grader.expect_text("marking", "add up to 15.5")
    grader.enter_mark("10", "marked")
    expect(grader.get_student_row("sample01test")).to_contain_text("overruled")
