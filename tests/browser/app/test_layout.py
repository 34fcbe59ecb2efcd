from lab_page import WITH_MOTION
from playwright.sync_api import expect


def test_controls_and_charts_fit_laptop_screen(open_warm_lab):
    lab = open_warm_lab(media=WITH_MOTION)
    lab.get_field("Leader at the end").select_option("step")
    lab.run_comparison()
    for element in (
        lab.get_field("Peak rate"),
        lab.get_field("Leader at the end"),
        *lab.get_slot("comparison").locator("figure").all(),
    ):
        expect(element).to_be_in_viewport(ratio=1)


def test_main_chart_is_large_and_on_first_screen(lab):
    lab.run_comparison()
    for slot in ("comparison", "stability", "search-viewer", "live"):
        lab.show_result(slot)
        lab.page.evaluate("scrollTo(0, 0)")
        area = lab.get_slot(slot).locator(".figure-main .plot-area")
        expect(area).to_be_in_viewport(ratio=1)
        box = area.bounding_box()
        assert box["width"] >= 500 and box["height"] >= 280, slot


def test_present_mode_fills_screen_and_scales_text(open_warm_lab):
    lab = open_warm_lab(viewport=(1280, 720))
    lab.run_comparison()
    area = lab.get_slot("comparison").locator(".figure-main .plot-area")
    axis_width = area.evaluate("(area) => area.offsetLeft")  # proportional to the font size

    def wait_for_scale(factor):
        lab.page.wait_for_function(
            f"(area) => area.offsetLeft > {factor * axis_width}", arg=area.element_handle()
        )

    lab.click_button("Present: Four plans, one race")
    expect(lab.page.locator(".site-header")).to_be_hidden()
    panel = lab.get_slot("comparison").locator(".panel")
    assert panel.bounding_box() == {"x": 0, "y": 0, "width": 1280, "height": 720}
    wait_for_scale(1.3)
    expect(area).to_be_in_viewport(ratio=1)
    lab.page.keyboard.press("Escape")
    expect(lab.get_button("Present: Four plans, one race")).to_be_focused()
    lab.page.wait_for_function("!document.fullscreenElement")
    lab.resize_viewport(1920, 1080)
    wait_for_scale(1.2)


def test_phone_has_one_row_header_and_scrolls_to_results(open_warm_lab):
    lab = open_warm_lab(viewport=(375, 667), media=WITH_MOTION, has_touch=True, is_mobile=True)
    lab.wait_for_python()
    assert lab.page.locator(".site-header").bounding_box()["height"] < 52
    lab.get_field("Peak rate slider").tap()
    expect(lab.get_field("Peak rate")).not_to_have_value("0.2")
    for name, selector in (("Run comparison", ".figure-main"), ("Run at 1.05", ".findings")):
        with lab.expect_paint("run_comparison"):
            lab.get_button(name).tap()
        expect(lab.get_slot("comparison").locator(selector)).to_be_in_viewport(ratio=0.99)

    lab.get_slot("menu").get_by_role("button").tap()
    menu = lab.page.get_by_role("navigation", name="Chapters")
    menu.get_by_role("link", name="Experiment").tap()
    lab.show_slot("live")
    lab.get_button("Try batch 2").tap()
    lab.expect_text("live", "batch 2")
    for element in (lab.get_button("Try batch 2"), lab.get_slot("live").locator(".figure-main")):
        expect(element).to_be_in_viewport(ratio=0.99)

    lab.select_and_score()
    score = lab.get_slot("selection").locator(".looks dd").first
    expect(score).to_be_in_viewport(ratio=0.99)
    assert score.evaluate("(score) => score.scrollWidth <= score.clientWidth")
