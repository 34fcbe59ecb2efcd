"""One real action in each chapter, and its expected effect on the downloaded history."""

import json

import pytest
from cross_browser_page import select_slot
from support import find_mismatch

import schedlab
from schedlab.handlers.recipe import get_recipe_code
from schedlab.optim.line_search import LINE_SEARCHES

STUDENT_ID = "s42"


def download_valid_history(page):
    history = page.download_history()
    assert find_mismatch(history) is None
    return history


def record_runs(page, slot):
    """Record the runs of the figure in `slot`, and return them from the verified history."""
    page.show_result(slot)
    page.click_control(select_slot(slot), "Record these runs")
    page.expect_text(select_slot(slot), "Recorded as")
    runs = download_valid_history(page)["runs"]
    last_comparison = max(run["comparison"] or 0 for run in runs)
    return [run for run in runs if run["comparison"] == last_comparison]


def check_guided(page):
    comparison, stepper = select_slot("comparison"), select_slot("stepper")
    page.select_option("#guided", "Leader at the end", "cosine")
    page.click_control("#guided", "Run comparison")
    page.expect_text(comparison, "You picked Cosine at the end")
    page.fill_field("#guided", "Peak rate", "1,52")
    page.click_control("#guided", "Run comparison")
    page.expect_text(comparison, "Comparison 2: peak 1.52")
    page.select_option(stepper, "Plan", "bisection")
    page.click_control(stepper, "To next check")
    page.expect_text(stepper, "At update 5.")
    runs = download_valid_history(page)["runs"]
    assert len(runs) == 9
    for run, expected in zip(runs, schedlab.compare()):
        assert run["last_weights"] == pytest.approx(expected.weights, rel=1e-9)


def check_why(page):
    rate_map = select_slot("rate-map")
    page.fill_field(rate_map, "Patience", "2")
    page.expect_text(rate_map, "patience 2")
    page.show_result("rate-map")
    assert download_valid_history(page)["budget"]["looked_at_runs"] >= 1024


def check_line_search(page):
    viewer = select_slot("search-viewer")
    page.click_control(viewer, "All trials")
    page.expect_text(viewer, "Accepted.")
    runs = record_runs(page, "search-comparison")
    assert [run["method"] for run in runs] == ["cosine", *LINE_SEARCHES]


def check_optimisers(page):
    page.click_control("#optimisers", "Give both rate 0.25")
    page.expect_text(
        select_slot("optimiser-comparison"), "Its rate is not below its limit at the minimum, 0.2."
    )
    download_valid_history(page)


def check_network(page):
    page.click_control(select_slot("network-predict"), "Step")
    page.click_control("#network", "Train the network")
    page.expect_text(select_slot("network-plans"), "You picked “Step”")
    assert [run["model"] for run in record_runs(page, "network-plans")] == ["network"] * 4


def check_challenge(page):
    tuning, score = select_slot("tuning"), select_slot("score")
    page.fill_field(tuning, "Name or student ID", STUDENT_ID)
    page.click_control(tuning, "Use this ID")
    page.click_control(tuning, "Run the range test")
    page.expect_text(tuning, "7,800 of 8,000 updates left")
    page.fill_field(score, "Peak rate", "0.05")
    page.click_control(score, "Hand in this recipe")
    page.click_control("dialog[open]", "Hand it in")
    page.expect_text(score, "times the reference")
    assert "handed_in" in download_valid_history(page)["student"]["challenges"][STUDENT_ID]


def check_experiment(page):
    editor, code = select_slot("custom-schedule"), "rate = lambda t, allowance, peak: peak / 2"
    page.fill_field(editor, "Python code", code)
    page.click_control(editor, "Race it")
    page.expect_text(editor, "in the race")
    custom_run = record_runs(page, "custom-schedule")[-1]
    assert (custom_run["code"], custom_run["rates"][0]) == (code, custom_run["peak"] / 2)


def check_hand_in(page):
    selection = select_slot("selection")
    page.click_control(selection, "Select this checkpoint")
    page.expect_text(selection, "Selected:")
    page.click_control(selection, "Score on the sealed split")
    page.expect_text(selection, "Sealed loss")
    page.fill_field("#hand-in", "Task 1", "It fits the noise")
    history = json.loads(page.download_file("#hand-in", "Download to hand in"))
    assert find_mismatch(history) is None
    assert history["student"]["answers"][0]["answer"] == "It fits the noise"
    assert len(history["student"]["frozen_looks"]) == 1


def check_recipe(page):
    listing = select_slot("recipe-code")
    page.select_option(listing, "Optimiser", "nesterov")
    page.select_option(listing, "Plan", "cosine")
    page.fill_field(listing, "Peak rate", "0.07")
    code = get_recipe_code({"optimiser": "nesterov", "method": "cosine", "peak": 0.07})
    page.expect_text(listing, code)
    download_valid_history(page)


CHAPTER_SCENARIOS = {
    "guided": check_guided,
    "why": check_why,
    "line-search": check_line_search,
    "optimisers": check_optimisers,
    "network": check_network,
    "challenge": check_challenge,
    "experiment": check_experiment,
    "hand-in": check_hand_in,
    "recipe": check_recipe,
}
