from accessibility import find_violations
from playwright.sync_api import expect
from support import find_mismatch, get_verification

from schedlab.course.challenge.causes import shuffle_causes

DENY_STORAGE = """for (const name of ["indexedDB", "sessionStorage"]) {
    Object.defineProperty(window, name, { get() { throw new DOMException("", "SecurityError"); } });
}"""


def test_complete_challenge_on_small_dark_phone(open_warm_lab):
    lab = open_warm_lab(viewport=(320, 640), media={"color_scheme": "dark"})

    def assert_accessible():
        assert find_violations(lab.page) == []
        assert lab.get_scroll_width() <= 320

    lab.show_slot("diagnosis")
    lab.get_slot("diagnosis").scroll_into_view_if_needed()
    lab.wait_for_result("diagnosis")
    for letter in "ABCDE":
        lab.get_field(f"Curve {letter}").select_option("healthy")
    assert_accessible()
    with lab.expect_paint("explain_diagnosis"):
        lab.click_button("Check my answers")
    lab.expect_text("diagnosis", "You matched 1 of 5 curves.")
    lab.start_challenge("Ada L")
    lab.run_range_attempt()
    lab.run_training_attempt(0.05)
    lab.expect_updates_left(6800)
    lab.fill_field("Allowance", "7000")
    lab.click_button("Train this run")
    lab.expect_text("tuning", "This needs 7,000 updates, but you have 6,800 left.")
    lab.show_slot("score")
    assert_accessible()
    assert "get_challenge_map" not in lab.get_painted_requests()
    with lab.expect_paint("get_challenge_map"):
        lab.submit_recipe()
    assert_accessible()
    expect(lab.get_button("Train this run")).to_have_count(0)

    history = lab.download_history()
    verification, (diagnosis,) = get_verification(history), history["student"]["diagnoses"]
    assert not verification.mismatches
    score = verification.challenge_rerun.recorded.score
    lab.expect_text("score", f"{score:.3g} times the reference")
    healthy_letter = "ABCDE"[shuffle_causes(diagnosis["seed"]).index("healthy")]
    lab.expect_text("diagnosis", f"Curve {healthy_letter} Right")
    lab.show_slot("recipe-code")
    lab.expect_text("recipe-code", "peak = 0.001")
    assert_accessible()


def test_click_on_attempt_loads_its_recipe_after_reload(lab):
    lab.start_challenge("Ada L")
    lab.run_training_attempt(0.05)
    lab.get_field("Optimiser").select_option("momentum")
    lab.get_field("Plan").select_option("cosine")
    lab.fill_field("Peak rate", "0.00001")
    lab.expand_details("tuning")
    lab.fill_field("Clip", "2")
    with lab.expect_paint("run_attempt"):
        lab.click_button("Train this run")
    lab.reload_first_chapter()
    lab.start_challenge("Ada L")
    lab.show_slot("score")
    attempt_select = lab.get_field("Recipe from", "score")
    expect(attempt_select).to_have_value("1")
    expect(lab.get_field("Plan", "score")).to_have_value("warmup-cosine")
    lab.fill_field("Peak rate", "0.04", "score")
    expect(attempt_select).to_have_value("")

    area = lab.get_plot_area("score", "Final development loss")
    box = area.bounding_box()
    # Attempt 2 has the lowest peak, so its point is at the left edge.
    for y_offset in range(0, int(box["height"]), 10):
        lab.page.mouse.move(box["x"] + 0.05 * box["width"], box["y"] + y_offset)
        lab.wait_for_frames()
        if area.locator(".readout-ring").count():
            break
    lab.page.mouse.down()
    lab.page.mouse.up()
    expect(attempt_select).to_have_value("2")
    lab.submit_recipe()
    record = lab.download_history()["student"]["challenges"]["adal"]
    assert record["handed_in"]["recipe"] == record["attempts"][1]["run"]
    assert record["handed_in"]["recipe"]["clip"] == 2


def test_reload_before_indexed_db_write_keeps_attempt(lab):
    lab.start_challenge("Ada L")
    lab.page.evaluate("() => { IDBObjectStore.prototype.put = () => {}; }")
    lab.run_range_attempt()
    lab.reload_first_chapter()
    lab.start_challenge("Ada L")
    lab.expect_updates_left(7800)
    second_tab = lab.open_new_tab()
    second_tab.start_challenge("Ada L")
    second_tab.expect_updates_left(7800)


def test_budget_survives_discard_older_file_and_second_tab(lab):
    lab.start_challenge("Ada L")
    lab.run_range_attempt()
    earlier_history = lab.download_history()
    lab.run_training_attempt(0.05)
    lab.reload_first_chapter()
    lab.click_button("Discard")
    lab.submit_owner_id("Ada L")
    lab.click_dialog_button("Discard for good")
    lab.show_slot("tuning")
    expect(lab.get_slot("tuning")).not_to_contain_text("updates left")
    lab.start_challenge("adal")
    lab.expect_updates_left(6800)

    second_tab = lab.open_new_tab().wait_for_python()
    second_tab.drop_history(earlier_history)
    second_tab.show_slot("tuning")
    second_tab.expect_updates_left(6800)
    second_tab.run_training_attempt(0.1)
    lab.run_training_attempt(0.2)
    lab.expect_updates_left(4800)
    history = lab.download_history()
    assert len(history["student"]["challenges"]["adal"]["attempts"]) == 4
    assert find_mismatch(history) is None


def test_attempts_are_per_problem(lab):
    lab.start_challenge("ann")
    lab.run_range_attempt()
    lab.get_field("Training run").check()
    lab.fill_field("Allowance", "7000")
    lab.click_button("Train this run")
    lab.get_field("Practice").check()
    lab.expect_text("tuning", "Practice problem 1.")
    lab.expect_updates_left(8000)
    lab.fill_field("Allowance", "100")
    lab.click_button("Train this run")
    lab.expect_updates_left(7900)
    assert list(lab.download_history()["student"]["challenges"]) == ["ann"]

    lab.reload_first_chapter()
    lab.start_challenge("ann")
    lab.expand_details("tuning")
    lab.fill_field("Name or student ID", "anna", "tuning")
    lab.expect_text("tuning", "The problem of anna.")
    lab.expect_updates_left(8000)
    assert lab.download_history()["student"]["challenges"] == {}


def test_tab_storage_keeps_attempts_out_of_indexed_db(open_course):
    lab = open_course('storage = "tab"')
    lab.start_challenge("Ada")
    lab.run_range_attempt()
    lab.reload_first_chapter()
    lab.start_challenge("Ada")
    assert "schedlab-challenge" not in str(lab.page.evaluate("indexedDB.databases()"))
    lab.expect_updates_left(7800)
    assert find_mismatch(lab.download_history()) is None


def test_denied_storage_is_reported(open_warm_lab):
    lab = open_warm_lab(init_script=DENY_STORAGE)
    lab.start_challenge("Ada")
    lab.run_range_attempt()
    lab.expect_text("tuning", "cannot store your attempts")
    lab.expect_updates_left(7800)
    assert find_mismatch(lab.download_history()) is None
