"""Saving, exporting and opening history files."""

import csv
import json

from playwright.sync_api import expect
from support import SAMPLE_V1, find_mismatch, make_default_history, set_at_path

MARKUP = '<img src=x onerror="document.title=1"></textarea>'


def assert_contains(actual, expected):
    """Assert that `actual` has all of `expected`. A later format may add keys and items."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    elif isinstance(expected, list):
        for pair in zip(actual[: len(expected)], expected, strict=True):
            assert_contains(*pair)
    else:
        assert actual == expected


def test_download_verifies_and_resumes_on_other_device(lab, open_lab, cold_host, cli, tmp_path):
    lab.run_comparison(peak=1.52)
    lab.get_field("Plan", "stepper").select_option("backtracking")
    lab.click_button("To next check")
    lab.expect_text("stepper", "5 of 200")
    lab.show_slot("selection")
    expect(lab.get_button("Score on the sealed split")).to_be_disabled()
    lab.click_button("Best", "selection")
    lab.select_and_score()
    lab.expect_text("selection", "a second look is no longer independent")
    lab.click_button("Look again")
    lab.click_dialog_button("Look a second time")
    lab.expect_text("selection", "2, not independent")
    lab.fill_field("Task 1", MARKUP)
    lab.fill_field("Name or student ID", "../Zoë 7")
    download, path = lab.download_file("Download to hand in"), tmp_path / "file.json"
    assert download.suggested_filename == "schedlab-history-Zoë-7.json"
    download.save_as(path)
    assert cli("verify", path)[0] == 0

    other_lab = open_lab(cold_host.url)
    other_lab.show_slot("hand-in")
    other_lab.get_field("Open a history").set_input_files(path)
    other_lab.expect_text("comparison", "Comparison 1: peak 1.52")
    expect(other_lab.get_field("Task 1")).to_have_value(MARKUP)
    expect(other_lab.get_slot("hand-in").locator("img")).to_have_count(0)
    assert other_lab.download_history() == json.loads(path.read_text())
    other_lab.show_slot("stepper")
    other_lab.click_button("To next check")
    other_lab.expect_text("stepper", "10 of 200")
    other_lab.run_comparison(peak=2)
    history = other_lab.download_history()
    assert (len(history["runs"]), history["budget"]["runs"], find_mismatch(history)) == (9, 9, None)


def test_opened_file_sets_first_chapter_from_its_own_runs(lab, open_lab, cold_host):
    lab.run_comparison(peak=0.4)
    lab.show_slot("live")
    lab.fill_field("Peak rate", "0.9", "live")
    lab.record_runs("live")
    other_lab = open_lab(cold_host.url)
    other_lab.drop_history(lab.download_history())
    other_lab.expect_text("comparison", "Comparison 1: peak 0.4")
    expect(other_lab.get_field("Peak rate")).to_have_value("0.4")
    expect(other_lab.get_slot("comparison")).not_to_contain_text("Out of date")


def test_version_1_file_opens_without_running_its_code(lab):
    sample = json.loads(SAMPLE_V1.read_text())
    lab.drop_history("\ufeff" + json.dumps(sample, indent=2, sort_keys=True).replace("\n", "\r\n"))
    lab.expect_text("overlays", "with 12 runs")
    history = lab.download_history()
    assert_contains(history, {**sample, "version": 3})
    assert find_mismatch(history) is None
    lab.show_slot("custom-schedule")
    lab.expect_text("custom-schedule", "peak / (1 + t)")
    assert [worker for worker in lab.page.workers if worker.url.startswith("blob:")] == []


def test_opening_over_unsaved_work_needs_confirmation(lab):
    lab.run_comparison(peak=0.4)
    lab.drop_history(SAMPLE_V1.read_text())
    lab.click_dialog_button("Cancel")
    lab.expect_text("comparison", "peak 0.4")
    lab.drop_history(SAMPLE_V1.read_text())
    backup = json.loads(lab.download_file("Download first").path().read_text())
    assert backup["runs"][0]["peak"] == 0.4
    lab.click_dialog_button("Replace my work")
    lab.expect_text("overlays", "with 12 runs")


def test_invalid_file_changes_nothing(lab, tmp_path):
    lab.run_comparison()
    expected = lab.download_history()
    lab.show_slot("hand-in")
    for text, cause in (
        (SAMPLE_V1.read_text()[:9000], "truncated"),
        (json.dumps({**expected, "version": 7}), "newer"),
        (" " * 50_000_001, "over 50 MB"),
    ):
        (tmp_path / "bad.json").write_text(text)
        lab.get_field("Open a history").set_input_files(tmp_path / "bad.json")
        lab.expect_text("overlays", cause)
        lab.click_dialog_button("Close")
    assert lab.download_history() == expected


def test_file_with_mismatch_keeps_answers_and_valid_runs(lab):
    tampered = set_at_path(make_default_history(), ("runs", 0, "checks", 2, "dev_loss"), 0.01)
    tampered["student"]["answers"] = [{"id": "experiment", "question": "?", "answer": "kept"}]
    lab.drop_history(tampered)
    expect(lab.dialog).to_contain_text("runs[0].checks[2].dev_loss")
    lab.click_dialog_button("Close")
    history = lab.download_history()
    assert [run["method"] for run in history["runs"]] == ["step", "cosine", "warmup-cosine"]
    assert (history["student"]["answers"][0]["answer"], find_mismatch(history)) == ("kept", None)


def test_export_as_image_clipboard_csv_and_tab(lab):
    lab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    lab.run_comparison()
    lab.open_chart_menu("comparison")
    image = lab.download_file("Image: Development loss", "comparison").path().read_bytes()
    assert image.startswith(b"\x89PNG") and len(image) > 5000
    lab.show_slot("hand-in")
    lab.click_button("Copy JSON")
    lab.expect_text("overlays", "History copied")
    history = lab.download_history()
    assert json.loads(lab.page.evaluate("navigator.clipboard.readText()")) == history
    rows = list(csv.DictReader(lab.download_file("Checks as CSV").path().read_text().splitlines()))
    assert len(rows) == 164
    assert float(rows[-1]["dev_loss"]) == history["runs"][3]["checks"][-1]["dev_loss"]
    with lab.page.expect_popup() as popup:
        lab.click_button("Open in a new tab")
    assert len(json.loads(popup.value.inner_text("pre"))["runs"]) == 4
