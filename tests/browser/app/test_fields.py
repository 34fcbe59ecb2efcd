"""Partial or invalid text in a field never reaches an action."""

import pytest
from playwright.sync_api import expect
from support import find_mismatch, make_csv_text

MOCK_CLIPBOARD = """() => {
    window.copiedTexts = [];
    navigator.clipboard.writeText = async (text) => copiedTexts.push(text);
}"""
MOVE_SLIDER_AND_SELECT_FIELD = """async (slider) => {
    const field = slider.closest(".inputs").querySelector("[type=text]");
    slider.value = slider.max;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    field.focus();
    field.select();
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 50)));
}"""


def show_code(lab, slot):
    lab.frame.evaluate(MOCK_CLIPBOARD)
    lab.show_slot(slot)
    lab.expand_details(slot)
    lab.expect_text(slot, "floor = 0.1")


def type_text(field, text):
    field.select_text()
    field.press_sequentially(text)


def wait_for_copied_texts(lab):
    return lab.frame.wait_for_function("copiedTexts.length && copiedTexts").json_value()


def test_invalid_field_blocks_comparison(lab):
    lab.run_comparison()
    for label, valid_text, requirement, invalid_texts in (
        (
            "Peak rate",
            "0.2",
            "a number from 0.001 to 2",
            ("", "0", "-1", "NaN", "1e999", "fast", "2.1", "0x1"),
        ),
        ("Patience", "0", "a whole number from 0 to 1,000", ("", "-1", "1.5", "1,000")),
    ):
        field = lab.get_field(label)
        for text in invalid_texts:
            field.fill(text)
            lab.click_button("Run comparison")
            expect(field).to_have_accessible_description(f"{label} must be {requirement}.")
            expect(field).to_be_focused()
        field.fill(valid_text)
    assert len(lab.download_history()["runs"]) == 4


@pytest.mark.parametrize("slot", ["recipe-code", "more-plans"])
def test_invalid_field_blocks_copy_and_rolls_back_its_prefix(lab, slot):
    show_code(lab, slot)
    floor, listing = lab.get_field("Floor", slot), lab.get_slot(slot).locator("pre")
    type_text(floor, "1")
    expect(listing).to_contain_text("floor = 1.0")  # the debounced preview
    floor.press("0")
    expect(listing).to_contain_text("floor = 0.1")
    expect(listing).to_be_hidden()
    lab.click_button("Copy code", slot)
    message = "The code was not copied. Floor must be a number from 0 to 1, not “10”."
    expect(lab.page.get_by_text(message)).to_be_visible()
    expect(floor).to_be_focused()
    assert lab.frame.evaluate("copiedTexts") == []

    type_text(floor, "0.25")
    lab.get_button("Copy code", slot).dispatch_event("click")  # like a tap, which does not blur
    (code,) = wait_for_copied_texts(lab)
    assert "\nfloor = 0.25\n" in code


def test_invalid_field_blocks_copy_link(lab):
    show_code(lab, "more-plans")
    lab.fill_field("Peak rate", "abc")
    lab.click_button("Copy link")
    expect(lab.get_field("Peak rate")).to_be_focused()
    type_text(lab.get_field("Peak rate"), "0.35")
    lab.click_button("Copy link")
    (link,) = wait_for_copied_texts(lab)
    assert "live_peak=0.35" in link


def test_keystrokes_are_not_committed_until_enter(lab):
    lab.show_result("live")
    allowance = lab.get_field("Allowance")
    with lab.suspend_timers(min_delay_ms=1, elapsed_ms=3000):
        type_text(allowance, "2500")
        allowance.press("Enter")
    lab.expect_text("live", "allowance 2,500,")
    assert lab.download_history()["budget"]["looked_at_runs"] == 4  # none for 25 or 250


def test_typing_replaces_value_just_set_by_slider(lab):
    lab.show_slot("live")
    lab.get_field("Allowance slider", "live").evaluate(MOVE_SLIDER_AND_SELECT_FIELD)
    lab.page.keyboard.type("37")
    expect(lab.get_field("Allowance", "live")).to_have_value("37")


def test_invalid_field_blocks_when_collapsed_but_not_when_unmounted(lab):
    lab.show_slot("live")
    lab.expand_details("noise")
    lab.fill_field("Noise", "", "noise")
    lab.get_slot("noise").locator("summary").click()
    lab.click_button("Record these runs", "live")
    expect(lab.get_field("Noise", "noise")).to_be_focused()
    lab.upload_file("Open a CSV", "mine.csv", make_csv_text(40).encode())
    lab.expect_text("live", "mine.csv")
    lab.record_runs("live")
    assert find_mismatch(lab.download_history()) is None
