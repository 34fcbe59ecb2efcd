from accessibility import find_violations
from playwright.sync_api import expect
from static_host import RUNTIME_FILES


def test_trajectories_follow_presets_rates_and_drag(lab, warm_host):
    lab.show_slot("optimiser-comparison")
    lab.expect_text(
        "optimiser-comparison", "Momentum is first to a loss that stays below 0.0001: update 19."
    )
    lab.click_button("Give both rate 0.25")
    lab.expect_text("optimiser-comparison", "Its rate is not below its limit at the minimum, 0.2.")
    expect(lab.get_slot("optimiser-comparison")).not_to_contain_text("at the minimum, 0.3.")
    lab.fill_field("Momentum rate", "0.31", "optimiser-comparison")
    lab.expect_text("optimiser-comparison", "at the minimum, 0.3.")

    area, start = (
        lab.get_plot_area("optimiser-comparison", "b against a"),
        lab.get_field("Start a", "optimiser-comparison"),
    )
    lab.get_slot("optimiser-comparison").locator(".handle").drag_to(
        area, target_position={"x": 300, "y": 40}
    )
    expect(start).not_to_have_value("-9")
    lab.wait_for_result("optimiser-comparison")
    first_row = lab.read_table("optimiser-comparison", "Stretched bowl: b against a")[1]
    assert float(first_row[2]) == float(start.input_value())

    lab.click_button("Race in the valley")
    lab.expect_text("optimiser-comparison", "Adam is first")
    lab.click_button("Reset the bowl")
    lab.expect_text("optimiser-comparison", "update 19.")
    assert warm_host.find_requests(RUNTIME_FILES["numpy"]) == []


def test_click_on_speed_map_sets_rate_and_momentum(lab):
    lab.show_slot("speed-map")
    lab.expect_text("speed-map", "The fastest point on the map is rate 0.215 with β 0.3")
    lab.get_field("Optimiser", "speed-map").select_option("nesterov")
    lab.expect_text("speed-map", "rate 0.123 with β 0.48")
    area = lab.get_plot_area("speed-map", "Updates needed")
    box = area.bounding_box()
    area.click(position={"x": 0.95 * box["width"], "y": 0.2 * box["height"]})
    rate = lab.get_field("Nesterov rate", "optimiser-comparison")
    expect(rate).not_to_have_value("0.1")
    assert 0.35 < float(rate.input_value()) < 0.41
    assert 0.78 < float(lab.get_field("Momentum", "optimiser-comparison").input_value()) < 0.82
    lab.expect_text("optimiser-comparison", "Its rate is not below its limit")


def test_accessible_on_small_dark_phone(open_warm_lab):
    lab = open_warm_lab(viewport=(320, 568), media={"color_scheme": "dark"})
    for slot in ("optimiser-comparison", "speed-map"):
        lab.show_result(slot)
    assert lab.get_scroll_width() <= 320
    assert find_violations(lab.page) == []
