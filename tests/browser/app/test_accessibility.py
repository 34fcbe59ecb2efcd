import json

from accessibility import ALL_RULES, COLOUR_RULES, find_violations
from lab_page import WITH_MOTION
from playwright.sync_api import expect
from support import find_mismatch

# Width, height and colour scheme.
AUDITED_LAYOUTS = [(375, 667, "light"), (1366, 768, "dark"), (1366, 768, "light")]
# A small phone, a laptop at 200% zoom and a tablet.
OTHER_LAYOUTS = [(320, 568, "light"), (683, 384, "light"), (1000, 700, "light")]
COUNT_OVERFLOWING = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).length"
TOGGLE_DETAILS = "(all) => { for (const each of all) each.open = !each.open; }"
GET_FIELD_NAMES = """(fields) => fields.map((field) => [
    field.closest(".panel")?.querySelector("h3")?.textContent, field.labels[0].textContent])"""


def apply_layouts(lab, layouts):
    for layout in layouts:
        width, height, color_scheme = layout
        lab.resize_viewport(width, height)
        lab.page.emulate_media(color_scheme=color_scheme)
        expect(lab.page.locator("html")).to_have_attribute("data-theme", color_scheme)
        lab.page.evaluate("scrollTo(0, 0)")
        lab.wait_for_frames()
        yield layout


def assert_no_overflow(lab, description):
    assert lab.get_scroll_width() <= lab.page.viewport_size["width"], description
    assert lab.page.locator(".panel").evaluate_all(COUNT_OVERFLOWING) == 0, description


def assert_no_violation(lab, description, layout):
    """The dark layout differs from a light one only in its colours."""
    rules = COLOUR_RULES if "dark" in layout else ALL_RULES
    assert find_violations(lab.page, rules) == [], (description, layout)


def test_all_chapters_in_all_layouts(lab):
    """One pass checks overflow, axe's rules, field names, and that first figures cost nothing."""
    lab.run_comparison()
    for chapter in lab.visit_all_chapters():
        details = lab.page.locator(f"#{chapter} details:not([open])").element_handles()
        for layout in apply_layouts(lab, OTHER_LAYOUTS + AUDITED_LAYOUTS):
            assert_no_overflow(lab, (chapter, layout))
            if layout not in AUDITED_LAYOUTS:
                continue
            lab.page.evaluate(TOGGLE_DETAILS, details)
            assert_no_overflow(lab, (chapter, layout, "expanded"))
            assert_no_violation(lab, chapter, layout)
            lab.page.evaluate(TOGGLE_DETAILS, details)

    budget = lab.download_history()["budget"]
    assert (budget["runs"], budget["looked_at_runs"]) == (4, 0)
    fields = lab.page.locator(".panel input[type=text]").evaluate_all(GET_FIELD_NAMES)
    assert len(set(map(tuple, fields))) == len(fields), "a field name is ambiguous in its figure"
    assert {label for _, label in fields if "peak" in label.lower()} == {"Peak rate"}
    lab.navigate_to("guided")
    for name in ("Run comparison", "Download JSON"):
        expect(lab.page.get_by_role("button", name=name)).to_have_count(1)


def test_errors_menus_and_dialogs_in_audited_layouts(lab):
    lab.run_comparison()
    lab.expand_details("comparison")
    lab.fill_field("Peak rate", "oops")
    lab.fill_field("Patience", "3")
    for layout in apply_layouts(lab, AUDITED_LAYOUTS):
        lab.open_chart_menu("comparison")
        lab.page.evaluate("scrollTo(0, 0)")
        assert_no_violation(lab, "chart menu", layout)
        lab.click_button("Table: Training loss", "comparison")
        assert_no_violation(lab, "table", layout)
        lab.page.keyboard.press("Escape")
    lab.click_button("My work")
    lab.click_button("Show comparison 1")
    for layout in apply_layouts(lab, AUDITED_LAYOUTS):
        assert_no_violation(lab, "My work", layout)


def test_guided_lab_by_keyboard(open_warm_lab):
    lab = open_warm_lab(media=WITH_MOTION).wait_for_python()
    keyboard = lab.page.keyboard

    def tab_to(control, *keys, tab_key="Tab"):
        control.wait_for()
        element = control.element_handle()
        for _ in range(120):
            keyboard.press(tab_key)
            if element.evaluate("(element) => element === document.activeElement"):
                break
        expect(control).to_be_focused()
        expect(control).to_be_in_viewport()
        for key in keys:
            keyboard.press(key)

    tab_to(lab.get_field("Leader at update 5"), "ArrowDown")
    tab_to(lab.get_field("Peak rate slider"), "ArrowRight")
    tab_to(lab.get_button("Run comparison"), "Enter")
    expect(lab.get_slot("comparison").get_by_role("status").last).to_contain_text(
        "You picked Constant at update 5: right"
    )
    menu = lab.get_slot("comparison").get_by_role("button", name="Tables and images")
    tab_to(menu, "Enter", tab_key="Shift+Tab")
    tab_to(lab.get_button("Table: Training loss", "comparison"), "Enter")
    expect(lab.page.get_by_role("dialog")).to_be_visible()
    keyboard.press("Escape")
    expect(menu).to_be_focused()
    tab_to(lab.get_field("Check", "fit"), "Home")
    lab.expect_text("fit", "fit at update 0")
    tab_to(lab.get_field("Fifth warmup rate"), *"0.025", "Enter")
    expect(lab.get_slot("warmup-quiz").get_by_role("status")).to_contain_text("Right.")
    tab_to(lab.get_button("One update"), "Space", "Space")
    expect(lab.get_slot("stepper").get_by_role("status")).to_contain_text("At update 2.")
    tab_to(lab.page.get_by_role("link", name="Hand in", exact=True), "Enter", tab_key="Shift+Tab")
    tab_to(lab.get_button("Select this checkpoint"), "Enter")
    lab.expect_text("selection", "Selected:")
    tab_to(lab.get_button("Score on the sealed split"), "Enter")
    expect(lab.get_slot("selection").locator(".looks")).to_contain_text("Sealed loss")
    tab_to(lab.get_field("Task 1"), *"ok")
    with lab.page.expect_download() as download:
        tab_to(lab.get_button("Download to hand in"), "Enter")
    history = json.loads(download.value.path().read_text())
    assert len(history["runs"]) == 5
    assert history["student"]["answers"][0]["answer"] == "ok"
    assert find_mismatch(history) is None


def test_print_is_light_and_has_complete_answers(open_warm_lab):
    lab = open_warm_lab(media={"color_scheme": "dark"})
    lab.run_comparison()
    lab.write_answer("line\n" * 40 + "the last line")
    lab.page.emulate_media(media="print")
    expect(lab.page.locator("h1")).to_have_css("color", "rgb(28, 33, 40)")
    expect(lab.page.locator(".printed-answer").first).to_be_visible()
    expect(lab.page.locator(".printed-answer").first).to_contain_text("the last line")
    expect(lab.page.locator(".chapter:not(:visible)")).to_have_count(0)
    expect(lab.page.locator(".site-header")).to_be_hidden()
