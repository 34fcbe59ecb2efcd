"""Work from files, tabs and earlier visits is merged into one history, but only its owner's."""

from playwright.sync_api import expect
from submissions import make_submission
from support import find_mismatch

import schedlab
from schedlab.course.config import Course


def test_earlier_download_is_merged_into_restored_work(lab):
    lab.run_comparison()
    earlier_history = lab.download_history()
    lab.run_comparison(peak=0.5)
    lab.select_and_score()
    lab.wait_for_autosave("sealed_loss")
    lab.page.reload()
    lab.click_button("Restore")
    lab.expect_text("overlays", "Opened your earlier work")
    lab.drop_history(earlier_history)
    lab.expect_text("overlays", "Added history.json to this page, now with 8 runs")
    lab.expect_unsaved()
    lab.run_comparison(peak=0.7)
    history = lab.download_history()
    assert (len(history["student"]["frozen_looks"]), history["budget"]["runs"]) == (1, 12)
    assert (history["runs"][-1]["comparison"], find_mismatch(history)) == (3, None)


def test_stored_attempts_are_merged_without_opening_challenge(lab):
    lab.start_challenge("Ada L")
    lab.run_range_attempt()
    earlier_history = lab.download_history()
    lab.run_training_attempt(0.05)
    lab.show_slot("score")
    lab.submit_recipe()
    lab.show_slot("hand-in")
    expected = lab.download_history()["student"]["challenges"]
    assert (len(expected["adal"]["attempts"]), "handed_in" in expected["adal"]) == (2, True)

    lab.page.reload()
    lab.drop_history(earlier_history)
    lab.expect_text("overlays", "with 2 challenge attempts and a recipe handed in")
    assert lab.download_history()["student"]["challenges"] == expected
    lab.click_button("I have the file")
    lab.wait_for_autosave_removal("sittings")  # only the challenge's own store remains

    for set_id in (
        lambda tab: tab.drop_history(earlier_history),
        lambda tab: tab.enter_student_id("adal"),
    ):
        tab = lab.open_new_tab().wait_for_python()
        set_id(tab)
        tab.show_slot("checklist")
        tab.expect_text("checklist", "Your recipe is handed in")
        assert tab.download_history()["student"]["challenges"] == expected


def test_download_includes_work_of_other_open_tab(lab):
    second_tab = lab.open_new_tab().wait_for_python()
    for tab, student_id, peak in ((lab, "Ada L", 0.1), (second_tab, "adal", 0.3)):
        tab.enter_student_id(student_id)
        tab.run_comparison(peak=peak)
    second_tab.select_and_score()
    second_tab.write_answer("from the second tab")
    second_tab.wait_for_autosave("from the second tab")
    history = lab.download_history()
    assert {run["comparison"]: run["peak"] for run in history["runs"]} == {1: 0.1, 2: 0.3}
    assert history["student"]["answers"][0]["answer"] == "from the second tab"
    assert history["student"]["frozen_looks"][0]["comparison"] == 2
    assert find_mismatch(history) is None

    lab.click_button("My work")
    lab.click_button("Remove comparison 2")
    lab.click_dialog_button("Remove")
    lab.page.keyboard.press("Escape")
    second_tab.write_answer("edited in the second tab")
    second_tab.wait_for_autosave("edited in the second tab")
    history = lab.download_history()
    assert len(history["runs"]) == 4
    assert history["student"]["answers"][0]["answer"] == "edited in the second tab"
    assert "alternatives" not in history["student"]


def test_earlier_file_keeps_later_selection_and_answer(lab):
    lab.run_comparison()
    lab.show_slot("selection")
    lab.click_button("Select this checkpoint")
    lab.expect_text("selection", "Selected:")
    lab.write_answer("draft")
    earlier_history = lab.download_history()
    lab.run_comparison(peak=0.5)
    lab.show_slot("selection")
    lab.get_field("Run", "selection").select_option(index=5)
    lab.click_button("Select this checkpoint")
    lab.expect_text("selection", "Selected:")
    lab.write_answer("final")
    later_history = lab.download_history()
    assert later_history["student"]["selection"] != earlier_history["student"]["selection"]
    lab.drop_history(earlier_history)
    lab.expect_text("overlays", "Added history.json")
    expect(lab.frame.get_by_role("dialog")).to_have_count(0)
    lab.expect_saved()
    assert lab.download_history() == later_history


def test_file_with_other_id_replaces_work_and_keeps_its_autosave(lab):
    lab.enter_student_id("ann")
    lab.run_comparison(peak=0.4)
    other_history = make_submission(schedlab.compare(), "bob", "page-bob")
    lab.drop_history(other_history)
    expect(lab.dialog).to_contain_text("another ID")
    expect(lab.get_button("Keep both")).to_have_count(0)
    lab.click_dialog_button("Replace my work")
    lab.expect_text("overlays", "Opened history.json, with 4 runs")
    history = lab.download_history()
    assert (history["runs"], history["budget"]) == (other_history["runs"], other_history["budget"])
    lab.page.reload()
    lab.click_button("Restore")
    lab.submit_owner_id("ann")
    lab.expect_text("comparison", "peak 0.4")


def test_file_without_id_is_merged_on_request_under_current_course(lab):
    lab.run_comparison(peak=0.4)
    other_course = {"title": "Last year", "seed": 3, "questions": {}}
    lab.drop_history({**make_submission(schedlab.compare()), "course": other_course})
    lab.click_dialog_button("Keep both")
    lab.expect_text("overlays", "now with 8 runs. Its comparison 1 is now 2.")
    history, course = lab.download_history(), Course()
    questions = {task.id: task.text for task in course.tasks}
    assert history["course"] == {"title": course.title, "seed": 18, "questions": questions}
    assert (history["version"], find_mismatch(history)) == (3, None)
