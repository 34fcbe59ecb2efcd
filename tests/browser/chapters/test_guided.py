import json

import pytest
from lab_page import WITH_MOTION
from playwright.sync_api import expect
from polling import wait_until
from static_host import RUNTIME_FILES
from support import find_mismatch

import schedlab

CURVE_COLOURS = [[0x37, 0x79, 0xD0], [0xD9, 0x66, 0x0B], [0x05, 0x68, 0x4B], [0xA8, 0x34, 0x9B]]
FIND_COLOURS = """(canvas, colours) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return colours.map((colour) => {
        let pixelCount = 0;
        for (let i = 0; i < data.length; i += 4)
            pixelCount += data[i + 3] > 200
                && colour.every((value, k) => Math.abs(data[i + k] - value) < 30);
        return pixelCount > 20;
    });
}"""


def assert_close(actual, expected):
    if isinstance(actual, dict):
        assert actual.keys() == expected.keys()
        for key in actual.keys() - {"worker_ms"}:
            assert_close(actual[key], expected[key])
    elif isinstance(actual, list):
        for pair in zip(actual, expected, strict=True):
            assert_close(*pair)
    elif isinstance(actual, float):
        assert actual == pytest.approx(expected, rel=1e-9, abs=1e-15)
    else:
        assert actual == expected


def find_drawn_curves(lab):
    canvas = lab.get_slot("comparison").locator("figure", has_text="close up").locator("canvas")
    return canvas.evaluate(FIND_COLOURS, CURVE_COLOURS)


def assert_step_curve_can_be_isolated(lab):
    lab.click_button("Pick out Step", "comparison")
    lab.wait_for_frames()
    assert find_drawn_curves(lab) == [False, True, False, False]


def test_history_matches_cli_and_needs_no_lazy_package(open_lab, cold_host, cli):
    lab = open_lab(cold_host.url)
    lab.run_comparison()
    history, cli_history = lab.download_history(), json.loads(cli("run", "--out", "-")[1])
    assert history.keys() == {*cli_history, "course", "comparison_ids"}
    for key in ("format", "version", "datasets", "runs"):
        assert_close(history[key], cli_history[key])
    urls = lab.page.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")
    assert all(url.startswith(cold_host.url) for url in urls)
    lazy_packages = [RUNTIME_FILES[file] for file in ("numpy", "micropip", "full stdlib")]
    assert cold_host.find_requests(*lazy_packages) == []


def test_predictions_and_quiz_get_feedback(lab):
    lab.get_field("Leader at update 5").select_option("step")
    lab.get_field("Leader at the end").select_option("constant")
    lab.run_comparison()
    lab.expect_text("comparison", "You picked Step at update 5: right, in a tie.")
    lab.expect_text("comparison", "You picked Constant at the end: not this time.")
    lab.fill_field("Fifth warmup rate", "0.025")
    lab.click_button("Check answer")
    lab.expect_text("warmup-quiz", "Right.")
    student = lab.download_history()["student"]
    assert student["predictions"] == [{"comparison": 1, "early": "step", "final": "constant"}]
    assert student["drafts"]["warmup-answer"] == "0.025"
    lab.fill_field("Fifth warmup rate", "0.9")
    expect(lab.get_slot("warmup-quiz")).not_to_contain_text("Right.")


def test_slider_previews_schedule_without_budget(lab):
    lab.get_field("Peak rate slider").press("End")
    expect(lab.get_field("Peak rate")).to_have_value("2")
    lab.wait_for_result("comparison")
    lab.open_chart_menu("comparison")
    lab.click_button("Table: Planned rate", "comparison")
    first_rates = lab.dialog.locator("tbody tr").first.locator("td")
    expect(first_rates).to_have_text(["2", "2", "2", "0.2"])
    lab.click_button("Close")
    assert lab.download_history()["budget"]["runs"] == 0


def test_tables_have_exact_values_and_unreached_rates(lab):
    lab.run_comparison(peak=2, patience=3)
    lab.expand_details("comparison")
    lab.expect_text("comparison", "At the end, no run leads")
    expect(lab.get_slot("comparison").get_by_text("unstable", exact=True)).to_have_count(4)
    losses = lab.read_table("comparison", "Development loss")
    assert [row[0] for row in losses[1:5]] == ["0", "5", "10", "15"]
    assert float(losses[4][1]) == lab.download_history()["runs"][0]["checks"][3]["dev_loss"] > 1e9
    rates = lab.read_table("comparison", "Learning rate (faint: not reached)")
    assert (len(rates), rates[15][1], rates[16][1]) == (201, "2", "2 (not reached)")


def test_curves_are_drawn_at_once_with_reduced_motion(lab):
    expect(lab.get_button("Run comparison")).to_have_css("transition-duration", "0s")
    lab.run_comparison()
    assert find_drawn_curves(lab) == [True] * 4
    assert_step_curve_can_be_isolated(lab)


def test_curves_are_drawn_by_animation(open_warm_lab):
    lab = open_warm_lab(media=WITH_MOTION)
    lab.run_comparison()
    wait_until(lambda: all(find_drawn_curves(lab)), lambda: "all four curves")
    assert_step_curve_can_be_isolated(lab)


def test_fit_follows_chosen_checkpoint(lab):
    lab.run_comparison()
    lab.show_slot("fit")
    lab.fill_field("Check", "9", "fit")
    lab.expect_text("fit", "the fit at update 45")
    rows = lab.read_table("fit", "Generated data and the fit at update 45")
    intercept = next(float(y) for name, x, y in rows if (name, x) == ("Fitted curve", "0"))
    weights = schedlab.run("constant").checks[9].weights
    assert intercept == pytest.approx(schedlab.predict(weights, 0))

    lab.fill_field("Check", "2", "fit")
    lab.expect_text("fit", "the fit at update 10")
    lab.click_button("Best", "fit")
    lab.expect_text("fit", "the fit at update 45")
    lab.get_field("Run", "fit").select_option(label="Warmup-cosine, comparison 1")
    lab.expect_text("fit", "the fit at update 50")


def test_stepper_steps_plays_resets_and_cancels(lab):
    lab.fill_field("Patience", "3")
    lab.get_field("Plan", "stepper").select_option("warmup-cosine")
    lab.click_button("One update")
    lab.expect_text("stepper", "1 of 200")
    gradient = schedlab.generate().train.loss.gradient([0] * 8)[0]
    cells = lab.get_slot("stepper").locator("tbody tr").first.locator("td").all_inner_texts()
    assert [float(cell.replace("−", "-")) for cell in cells] == pytest.approx(
        [0, gradient, -0.02 * gradient, -0.02 * gradient, 0], rel=1e-3
    )
    lab.click_button("To next check")
    lab.expect_text("stepper", "5 of 200")
    lab.click_button("Play")
    lab.wait_for_update(7)
    lab.click_button("Pause")
    paused_run = lab.download_history()["runs"][0]
    assert paused_run["stop_reason"] == "unfinished"
    lab.expect_text("stepper", f"At update {paused_run['updates']}.")
    lab.click_button("Play")
    lab.expect_text("stepper", "Finished.")
    lab.expect_text("stepper", "3 of 3")
    finished = lab.download_history()
    assert finished["runs"][0]["updates"] == schedlab.run("warmup-cosine", patience=3).updates
    assert find_mismatch(finished) is None

    lab.click_button("Reset")
    lab.click_button("To next check")
    lab.expect_text("stepper", "5 of 200")
    lab.click_button("Cancel run")
    expect(lab.get_button("One update")).to_be_disabled()
    cancelled = lab.download_history()
    assert (cancelled["runs"][0]["updates"], cancelled["budget"]["runs"]) == (5, 2)
    assert cancelled["budget"]["fitting_visits"] == finished["budget"]["fitting_visits"] + 80


def test_stepper_is_stale_after_patience_changes(lab):
    lab.show_slot("stepper")
    lab.click_button("One update")
    lab.wait_for_update(1)
    lab.fill_field("Patience", "3", "stepper")
    lab.click_button("To next check")
    for text in ("At update 5", "stopping is off", "Out of date", "Reset to use the new ones"):
        lab.expect_text("stepper", text)


def test_suggested_peaks_run_comparisons(lab):
    lab.click_button("Run at 0.02")
    lab.expect_text("comparison", "Comparison 1: peak 0.02")
    lab.click_button("Run at 1.05")
    lab.expect_text("comparison", "Unstable: Constant")
