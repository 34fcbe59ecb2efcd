"""Requests in flight: worker failure, changed settings and cancellation."""

import re

from playwright.sync_api import expect
from support import find_mismatch

# Buffers the worker's responses, so that a test can act while a request is certainly in flight.
BUFFER_RESPONSES = """() => {
    const post = postMessage, buffer = [];
    self.postMessage = (...message) => buffer.push(message);
    self.flushResponses = () => {
        self.postMessage = post;
        for (const message of buffer) post(...message);
    };
    self.waitForResponse = () => new Promise(function poll(resolve) {
        buffer.length ? resolve() : setTimeout(poll, 5, resolve);
    });
}"""


def start_buffered_comparison(lab):
    lab.expect_text("comparison", re.compile("Training points|Planned rate, next run"))
    worker = lab.get_python_worker()
    worker.evaluate(BUFFER_RESPONSES)
    lab.click_button("Run comparison")
    worker.evaluate("waitForResponse()")
    return worker


def assert_comparison_peaks(lab, expected_peaks):
    history = lab.download_history()
    assert [run["peak"] for run in history["runs"][::4]] == expected_peaks
    assert history["budget"]["runs"] == len(history["runs"]) == 4 * len(expected_peaks)
    assert find_mismatch(history) is None


def test_request_is_retried_when_worker_dies(lab):
    lab.run_comparison()
    lab.fill_field("Peak rate", "0.4")
    start_buffered_comparison(lab).evaluate("close()")
    lab.expect_text("comparison", "Comparison 2: peak 0.4")
    assert_comparison_peaks(lab, [0.2, 0.4])


def test_comparison_in_flight_keeps_its_settings(lab):
    worker = start_buffered_comparison(lab)
    lab.fill_field("Peak rate", "0.9")
    worker.evaluate("flushResponses()")
    lab.expect_text("comparison", "Comparison 1: peak 0.2,")
    lab.expect_text("comparison", "The controls have moved")
    assert_comparison_peaks(lab, [0.2])


def test_playing_run_keeps_its_settings(lab):
    lab.click_button("Play")
    lab.wait_for_update(5)
    lab.fill_field("Peak rate", "0.9")
    lab.expect_text("stepper", "Reset to use the new ones")
    lab.run_comparison()
    lab.click_button("Pause")
    history = lab.download_history()
    assert sorted(run["peak"] for run in history["runs"]) == [0.2, 0.9, 0.9, 0.9, 0.9]
    update_count = sum(run["updates"] for run in history["runs"])
    assert history["budget"]["fitting_visits"] == 16 * update_count
    assert find_mismatch(history) is None


def test_response_after_cancel_is_dropped(lab):
    worker = start_buffered_comparison(lab)
    lab.click_button("Cancel", "comparison")
    lab.fill_field("Peak rate", "0.6")
    lab.click_button("Run comparison")
    worker.evaluate("flushResponses()")
    lab.expect_text("comparison", "Comparison 1: peak 0.6")
    assert_comparison_peaks(lab, [0.6])


def test_long_run_shows_progress_and_can_be_cancelled(lab):
    lab.show_result("live")
    for checkbox in lab.get_slot("more-plans").get_by_role("checkbox").all():
        checkbox.check()
    lab.fill_field("Batch size", "15")
    lab.fill_field("Allowance", "10000", "live")
    lab.get_slot("live").get_by_role("progressbar").and_(lab.page.locator("[value]")).wait_for()
    lab.click_button("Cancel", "live")
    lab.expect_text("live", "Out of date")
    lab.run_comparison()
    expect(lab.get_slot("live")).not_to_contain_text("allowance 10,000")
    assert_comparison_peaks(lab, [0.2])
