"""A double click, a double tap or a held key activates a button once."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from support import find_mismatch

# Clicks that the browser does not count as a pair, as on a touch screen. They are created together,
# so their time stamps are those of quick taps, whenever they are dispatched.
CREATE_TAPS = """(count) => Array.from({ length: count }, () =>
    new MouseEvent("click", { bubbles: true, cancelable: true }))"""
DISPATCH_TAP = "(button, taps) => button.dispatchEvent(taps.shift())"
# Returns the number of gestures: on a busy machine a gap may exceed the page's 400 ms.
CLICK_TWENTY_TIMES = """async (button, intervalMs) => {
    const times = [];
    addEventListener("click", ({ timeStamp }) => times.push(timeStamp), true);
    for (let count = 0; count < 20; count++) {
        button.click();
        if (intervalMs) await new Promise((resolve) => setTimeout(resolve, intervalMs));
    }
    return times.filter((time, index) => index === 0 || time - times[index - 1] >= 400).length;
}"""


@contextmanager
def double_click(lab, button):
    """Click `button` before the block, and complete the double click after it."""
    button.click()
    yield
    box = lab.page.evaluate("document.activeElement.getBoundingClientRect().toJSON()")
    lab.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    lab.page.mouse.down(click_count=2)
    lab.page.mouse.up(click_count=2)


@contextmanager
def double_tap(lab, button):
    """Tap `button` before the block, and again after it."""
    expect(button).to_be_enabled()
    element, taps = button.element_handle(), lab.page.evaluate_handle(CREATE_TAPS, 2)
    element.evaluate(DISPATCH_TAP, taps)
    yield
    element.evaluate(DISPATCH_TAP, taps)


def download_final_history(lab):
    """Return the history after one stepper update, which queues behind all pending requests."""
    lab.show_slot("stepper")
    lab.click_button("One update")
    lab.wait_for_update(1)
    return lab.download_history()


@pytest.mark.parametrize("press_twice", [double_click, double_tap])
def test_double_press_records_and_scores_once(lab, press_twice):
    with press_twice(lab, lab.get_button("Run comparison")):
        lab.expect_text("comparison", "Comparison 1")
    for slot in ("search-comparison", "live"):
        lab.show_result(slot)
        with press_twice(lab, lab.get_button("Record these runs", slot)):
            lab.expect_text(slot, "Recorded as")
    lab.show_slot("selection")
    lab.click_button("Select this checkpoint")
    lab.expect_text("selection", "Selected:")
    with press_twice(lab, lab.get_button("Score on the sealed split")):
        lab.expect_text("selection", "Sealed loss")
        expect(lab.get_button("Look again")).to_be_enabled()
    if press_twice is double_tap:  # a tap on Look again only opens a dialog
        lab.click_dialog_button("Cancel")
    history = download_final_history(lab)
    assert (len(history["runs"]), history["budget"]["runs"]) == (13 + 1, 13 + 1)
    assert len(history["student"]["frozen_looks"]) == 1


def test_input_navigation_or_another_button_starts_new_gesture(lab):
    button, taps = lab.get_button("Run comparison"), lab.page.evaluate_handle(CREATE_TAPS, 4)
    button.evaluate(DISPATCH_TAP, taps)
    lab.expect_text("comparison", "Comparison 1")
    lab.fill_field("Peak rate", "0.3")
    button.evaluate(DISPATCH_TAP, taps)
    lab.expect_text("comparison", "Comparison 2")
    lab.navigate_to("guided")
    button.evaluate(DISPATCH_TAP, taps)
    lab.expect_text("comparison", "Comparison 3")
    lab.get_button("Download JSON").evaluate(DISPATCH_TAP, taps)
    lab.expect_saved()


def test_holding_enter_runs_once(lab):
    controls = (lab.get_field("Peak rate"), lab.get_button("Run comparison"))
    for number, control in enumerate(controls, start=1):
        control.focus()
        for _ in range(6):
            lab.page.evaluate("testClock.skipPressInterval()")
            lab.page.keyboard.down("Enter")
            lab.expect_text("comparison", f"Comparison {number}")
        lab.page.keyboard.up("Enter")
    assert download_final_history(lab)["budget"]["runs"] == 8 + 1


@pytest.mark.parametrize("interval_ms", [None, 40])
def test_twenty_quick_clicks_keep_budget_consistent(lab, interval_ms):
    gesture_count = lab.get_button("Run comparison").evaluate(CLICK_TWENTY_TIMES, interval_ms)
    history = download_final_history(lab)
    comparison_count = len(history["runs"]) // 4
    assert 1 <= comparison_count <= gesture_count
    assert history["budget"]["runs"] == len(history["runs"]) == 4 * comparison_count + 1
    assert history["budget"]["fitting_visits"] == 12_800 * comparison_count + 16
    assert find_mismatch(history) is None


def test_double_click_on_stepper_makes_two_updates(lab):
    lab.show_slot("stepper")
    lab.get_button("One update").dblclick()
    lab.expect_text("stepper", "At update 2.")
