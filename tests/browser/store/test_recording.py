"""Recording and removing runs."""

import pytest
from playwright.sync_api import expect
from static_host import RUNTIME_FILES
from support import find_mismatch

from schedlab.course.seeds import get_student_seed


def test_run_limit_is_per_chapter_and_comparisons_can_be_removed(lab):
    for peak in (0.1, 0.2, 0.3):
        lab.run_comparison(peak=peak)
    lab.select_and_score()
    lab.record_runs("live")
    lab.show_slot("comparison")
    lab.fill_field("Peak rate", "0.4")
    lab.click_button("Run comparison")
    lab.expect_text("comparison", "no room")
    lab.click_button("Open My work", "comparison")
    lab.click_button("Remove comparison 4")
    lab.click_dialog_button("Remove")
    expect(lab.page.get_by_role("dialog", name="My work")).to_be_focused()
    lab.click_button("Remove comparison 1")
    lab.click_dialog_button("Remove")
    lab.page.keyboard.press("Escape")
    lab.run_comparison()
    history = lab.download_history()
    peaks = [(run["comparison"], run["peak"]) for run in history["runs"][::4]]
    assert peaks == [(2, 0.2), (3, 0.3), (5, 0.4)]
    assert history["budget"]["runs"] == 20

    lab.click_button("My work")
    lab.get_button("I have the file").last.click()
    lab.click_button("Remove comparison 3")  # needs confirmation, although all work is saved
    expect(lab.dialog).to_contain_text("You selected a checkpoint from it")
    lab.click_dialog_button("Remove")
    history = lab.download_history()
    assert (history["student"]["selection"]["peak"], find_mismatch(history)) == (0.3, None)


def test_reset_of_selected_run_needs_confirmation(lab):
    lab.show_slot("stepper")
    lab.click_button("To next check")
    lab.expect_text("stepper", "At update 5")
    lab.select_and_score()
    lab.show_slot("stepper")
    lab.click_button("Reset")
    lab.click_dialog_button("Cancel")
    assert len(lab.download_history()["runs"]) == 1
    lab.click_button("Reset")
    lab.click_dialog_button("Reset")
    history = lab.download_history()
    assert (history["runs"], find_mismatch(history)) == ([], None)


@pytest.mark.parametrize("button_name", ["Run comparison", "To next check"])
def test_pending_run_uses_corrected_id(write_site, serve, open_lab, button_name):
    host = serve(write_site('seed = "per-student"'))
    host.stalled = RUNTIME_FILES["wasm"]
    lab = open_lab(host.url)
    lab.fill_field("Your student ID", "s123456")
    lab.click_button(button_name)
    lab.fill_field("Your student ID", "s1234567")
    host.release.set()
    expect(lab.get_field("Your student ID")).not_to_be_editable()
    history = lab.download_history()
    assert list(history["datasets"]) == [f"assigned-{get_student_seed('s1234567')}"]
    assert find_mismatch(history, "per-student") is None
