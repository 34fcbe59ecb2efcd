"""Chapter URLs, the browser's history, and the dialogs that every chapter can open."""

import re

import pytest
from lab_page import WITH_MOTION
from playwright.sync_api import expect
from static_host import RUNTIME_FILES

from schedlab.course.chapters import CHAPTERS


def get_chapter_link(lab, title):
    return lab.page.get_by_role("navigation", name="Chapters").get_by_role("link", name=title)


def get_visible_chapter(lab):
    return lab.page.locator(".chapter:visible")


def test_each_chapter_has_question_summary_and_next_link(lab):
    numbered_chapters = [chapter for chapter in CHAPTERS if not chapter.appendix]
    assert numbered_chapters[-1].id == "hand-in"
    visible_chapter = get_visible_chapter(lab)
    heading = visible_chapter.locator("h2")
    for number, chapter in enumerate(numbered_chapters, start=1):
        expect(visible_chapter).to_have_id(chapter.id)
        expect(get_chapter_link(lab, chapter.title)).to_have_attribute("aria-current", "page")
        expect(heading).to_have_text(re.compile(r"\?$"))
        expect(heading).to_be_in_viewport()
        expect(heading).to_have_attribute("data-place", re.compile(f"^Chapter {number} of"))
        expect(visible_chapter.locator(".closing")).to_contain_text("What you learned")
        lab.page.get_by_role("link", name="Next:").click()
        expect(heading).to_be_focused()
    expect(visible_chapter).to_have_id("recipe")


def test_back_and_forward_keep_scroll_position_python_and_work(open_warm_lab):
    lab = open_warm_lab(media=WITH_MOTION)
    lab.run_comparison(peak=0.4)
    for slot in ("fit", "plans", "stepper"):  # a late result above the stepper would move it
        lab.show_result(slot)
    expect(lab.get_button("One update")).to_be_in_viewport()
    lab.page.wait_for_function("history.state?.scrolled === scrollY && scrollY > 0")
    get_chapter_link(lab, "Line search").click()
    expect(lab.page).to_have_title(re.compile("^Line search"))
    lab.fill_field("Peak rate", "0.6", "search-comparison")
    lab.page.go_back()
    expect(lab.get_button("One update")).to_be_in_viewport()
    expect(lab.page).to_have_url(re.compile(r"\?peak=0\.6#guided$"))
    lab.page.go_forward()
    expect(get_visible_chapter(lab)).to_have_id("line-search")
    assert len(lab.download_history()["runs"]) == 4
    assert lab.page.evaluate("performance.getEntriesByName('schedlab:ready').length") == 1
    lab.page.reload()
    expect(get_visible_chapter(lab)).to_have_id("line-search")
    lab.expect_text("search-viewer", "Trial 1")


@pytest.mark.parametrize(
    ("fragment", "chapter"),
    [
        *((name, name) for name in ("guided", "hand-in", "line-search", "why", "experiment")),
        ("top", "guided"),
        ("no-such-element", "guided"),
        ("own-data", "experiment"),
    ],
)
def test_link_opens_chapter_before_python_starts(open_lab, cold_host, fragment, chapter):
    cold_host.stalled = RUNTIME_FILES["wasm"]
    lab = open_lab(f"{cold_host.url}?peak=1.05#{fragment}")
    expect(get_visible_chapter(lab)).to_have_id(chapter)
    expect(lab.get_field("Peak rate", "comparison")).to_have_value("1.05")


def test_lesson_is_readable_without_javascript(open_warm_lab):
    page = open_warm_lab(java_script_enabled=False).page
    expect(page.locator(".chapter:visible")).to_have_count(len(CHAPTERS) + 1)
    text = page.inner_text("main")
    for phrase in ("12,800", "Armijo condition", "No human reviewer", "the validation loss"):
        assert phrase in text
    expect(page.locator("#recipe").get_by_text("Try peaks that double")).to_be_visible()
    expect(page.locator("#recipe pre")).to_be_visible()


def test_term_opens_glossary_entry(lab):
    term = lab.page.get_by_role("link", name="allowance", exact=True).first
    term.click()
    expect(lab.dialog).to_contain_text("the number of training steps")
    lab.page.keyboard.press("Escape")
    expect(term).to_be_focused()
    expect(get_visible_chapter(lab)).to_have_id("guided")


def test_my_work_lists_runs_of_all_chapters(lab):
    lab.run_comparison()
    lab.record_runs("live")
    lab.expect_text("live", "Recorded as comparison 2 in My work.")
    lab.click_button("Open My work", "live")
    for text in ("Schedules 4 of 12", "Experiment 4 of 12", "25,600", "No checkpoint is selected"):
        expect(lab.dialog).to_contain_text(text)
    lab.click_button("Show comparison 1")
    expect(lab.dialog).to_contain_text("0.04009")
    lab.dialog.get_by_role("link", name="Select one in Hand in").click()
    expect(lab.get_button("Select this checkpoint")).to_be_in_viewport()
