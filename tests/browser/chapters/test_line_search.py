import pytest
from playwright.sync_api import expect
from support import find_mismatch

import schedlab
from schedlab.optim.line_search import LINE_SEARCHES

TRIAL_LABELS = {
    "exact": ["Solve h′(α) = 0"],
    "bisection": ["Start", "Double", "Double", *["Halve the bracket"] * 30],
    "backtracking": ["Start", "Double", "Double", "Double", "Halve", "Halve"],
    "interpolation": ["Start", "Double", "Double", "Double", "Move to the parabola's minimum"],
}
LEGEND_ENTRIES = {
    "exact": "Tangent at 0",
    "bisection": "Bracket",
    "backtracking": "Armijo line",
    "interpolation": "Parabola",
}


def test_viewer_steps_through_each_search(lab):
    lab.show_slot("search-viewer")
    for method in LINE_SEARCHES:
        lab.get_field("Search").select_option(method)
        trials = schedlab.run(method, peak=0.23).searches[0].trials
        for number, (trial, label) in enumerate(zip(trials, TRIAL_LABELS[method]), start=1):
            expected_text = f"Trial {number} of {len(trials)}. {label}: at α = {trial.rate:#.5g}"
            lab.expect_text("search-viewer", expected_text)
            if number < len(trials):
                lab.click_button("Next trial", "search-viewer")
        lab.expect_text("search-viewer", "Accepted.")
        if method == "bisection":
            lab.expect_text("search-viewer", "which is flat enough. Accepted.")
        expect(lab.get_button(f"Pick out {LEGEND_ENTRIES[method]}")).to_be_visible()


def test_viewer_follows_settings(lab):
    lab.show_slot("search-viewer")
    lab.expect_text("search-viewer", "Each later search starts from the rate last accepted")
    lab.fill_field("c1", "0.9", "search-viewer")
    lab.fill_field("Starting rate", "30", "search-viewer")
    lab.fill_field("Update", "7")
    lab.expect_text("search-viewer", "Start from the rate that update 6 accepted")
    lab.click_button("All trials")
    rate = schedlab.run("backtracking", c1=0.9, peak=30).rates[6]
    lab.expect_text("search-viewer", f"α = {rate:#.5g}, Armijo holds. Accepted.")


def test_settings_do_not_leak_into_stepper(lab):
    lab.show_slot("search-viewer")
    lab.get_field("Double first", "search-viewer").uncheck()
    expect(lab.get_field("Double first", "search-comparison")).not_to_be_checked()
    lab.get_field("Search").select_option("bisection")
    expect(lab.get_field("c1", "search-viewer")).to_have_count(0)
    lab.show_slot("stepper")
    lab.get_field("Plan", "stepper").select_option("backtracking")
    lab.click_button("To next check")
    lab.expect_text("stepper", "At update 5")
    assert lab.download_history()["runs"][0]["doubling"] is True


def test_surface_paths_follow_start_and_report_divergence(lab):
    lab.show_slot("surfaces")
    lab.expect_text("surfaces", "converged")
    box = lab.get_plot_area("surfaces", "Stretched bowl").bounding_box()
    lab.get_slot("surfaces").locator(".handle").hover()
    lab.page.mouse.down()
    lab.page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + 0.25 * box["height"], steps=4)
    lab.page.mouse.up()
    expect(lab.get_field("Start a")).to_have_value("5")
    expect(lab.get_field("Start b")).to_have_value("3")

    lab.get_field("Surface").select_option("rosenbrock")
    expect(lab.get_slot("surfaces").locator("tbody tr")).to_have_count(4)
    default_start = lab.get_field("Start a").input_value()
    with lab.expect_paint("get_descent_paths"):
        lab.fill_field("Start a", "0,5")
    expected = schedlab.minimise(schedlab.Rosenbrock(), [0.5, 1], "constant", peak=0.001).points[3]
    name, _, *point, _ = lab.read_table("surfaces", "Rosenbrock's valley: b against a")[4]
    assert (name, list(map(float, point))) == ("Fixed rate", pytest.approx(expected))

    lab.fill_field("Start a", default_start)
    lab.fill_field("Fixed rate", "3")  # the loss overflows a float
    lab.expect_text("surfaces", "diverged")
    expect(lab.get_slot("surfaces")).not_to_contain_text("e300")


def test_comparison_counts_and_charges_evaluations(lab):
    lab.record_runs("search-comparison")
    history = lab.download_history()
    runs = history["runs"]
    assert [run["method"] for run in runs] == ["cosine", *LINE_SEARCHES]
    assert (runs[3]["c1"], find_mismatch(history)) == (0.3, None)
    trial_count = sum(len(search["trials"]) for run in runs for search in run["searches"])
    assert history["budget"]["value_evaluations"] == trial_count
    bisection_cost = runs[2]["updates"] + 2 * runs[2]["work"]["value_evaluations"]
    rows = lab.read_table("search-comparison", "Training loss by evaluations, zoomed")
    assert rows[-1][0] == str(bisection_cost)
