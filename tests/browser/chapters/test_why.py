import pytest
from playwright.sync_api import expect

import schedlab


def assert_rate_map_row(lab, peak, **options):
    rows = lab.read_table("rate-map", "Final development loss, zoomed")
    losses = next(losses for row_peak, *losses in rows if row_peak == peak)
    expected = [run.checks[-1].dev_loss for run in schedlab.compare(peak=peak, **options)]
    assert list(map(float, losses)) == pytest.approx(expected, rel=1e-9)


def test_stability_presets(lab):
    lab.show_slot("stability")
    lab.expect_text("stability", "Blown up: Constant. Survived: Step, Cosine and Warmup-cosine.")
    expect(lab.get_slot("stability").locator(".limit")).to_have_text("limit 0.9975")
    lab.click_button("Late overfitting")
    lab.expect_text(
        "stability",
        "0.0300 to 0.0401. With the slowest direction held still from there, "
        "it would end at 0.0300",
    )
    lab.click_button("Rounding takes over")
    lab.expect_text("stability", "At the end the slowest direction holds the most")
    budget = lab.download_history()["budget"]
    assert (budget["runs"], budget["looked_at_runs"]) == (0, 8)


def test_rate_map_follows_patience_and_click_sets_peak(lab):
    lab.show_slot("rate-map")
    lab.expect_text("rate-map", "stopping off")
    lab.fill_field("Patience", "2", "rate-map")
    lab.expect_text("rate-map", "patience 2")
    lab.get_plot_area("rate-map", "Final development loss").click(position={"x": 400, "y": 270})
    field = lab.get_field("Peak rate", "rate-map")
    expect(field).not_to_have_value("0.2")
    peak = field.input_value()
    assert 0.04 < float(peak) < 0.06
    assert_rate_map_row(lab, peak, patience=2)
    assert lab.download_history()["budget"]["looked_at_runs"] >= 1024


def test_rate_map_follows_seed_and_click_takes_highlighted_peak(lab):
    lab.show_slot("rate-map")
    lab.expect_text("rate-map", "data seed 18")
    lab.show_slot("draws")
    lab.fill_field("Peak rate", "0.05", "draws")
    lab.fill_field("Data seed", "64", "draws")
    lab.click_button("Open draw")
    lab.expect_text("draws", "One draw: peak 0.05, allowance 200, stopping off, data seed 64")
    lab.click_button("Use this draw in Schedules")
    lab.run_comparison()
    lab.expect_text("comparison", "peak 0.05, allowance 200, stopping off, data seed 64")

    lab.show_slot("rate-map")
    lab.expect_text("rate-map", "data seed 64")
    area = lab.get_plot_area("rate-map", "Final development loss")
    box = area.bounding_box()
    for percent in range(5, 100, 5):  # move down until the pointer is near a curve
        area.hover(position={"x": 0.2 * box["width"], "y": percent / 100 * box["height"]})
        lab.wait_for_frames()
        if area.locator(".readout").count():
            break
    peak = area.locator(".readout").text_content().rpartition(" at ")[2]
    lab.page.mouse.down()
    lab.page.mouse.up()
    expect(lab.get_field("Peak rate", "rate-map")).to_have_value(peak)
    assert_rate_map_row(lab, peak, seed=64)


def test_click_on_seed_sweep_opens_that_seed(lab):
    lab.show_slot("draws")
    win_count = schedlab.many_draws().wins["constant"]
    lab.expect_text("draws", f"Constant ends lowest in {win_count} of 200 draws")
    area = lab.get_plot_area("draws", "Final development loss")
    box = area.bounding_box()
    area.click(position={"x": box["width"] / 8, "y": 0.65 * box["height"]})
    lab.click_button("Use this draw in Schedules")
    seed = lab.get_field("Data seed", "draws").input_value()
    lab.expect_text("draws", f"Seed {seed}: development loss")
    lab.run_comparison()
    lab.expect_text("comparison", f"data seed {seed}.")
    assert lab.download_history()["budget"]["looked_at_runs"] == 4
