"""Behaviour that must hold in Chromium, Firefox and WebKit."""

import json
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest
from chapter_scenarios import CHAPTER_SCENARIOS
from cross_browser_page import CrossBrowserPage, select_slot
from engine_drivers import PlaywrightDriver, start_chromium, start_firefox, start_webkit
from grading import sample_class
from lab_page import WITH_MOTION
from snapshot_cache import wait_for_snapshot
from static_host import RUNTIME_FILES
from support import ROOT

from schedlab.cli.built_site import get_site_directory
from schedlab.course.chapters import CHAPTERS

ENGINES = [
    "chromium",
    pytest.param("firefox", marks=pytest.mark.firefox),
    pytest.param("webkit", marks=pytest.mark.webkit),
]
FIND_NEW_FEATURES = """() =>
    [Map.groupBy, Promise.withResolvers, Response.json, [].values().map].map(Boolean)"""


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def page(engine, playwright, tmp_path_factory):
    """One browser for all tests of `engine`. Each test has an origin of its own."""
    start_browser = {
        "chromium": partial(start_chromium, playwright),
        "firefox": start_firefox,
        "webkit": start_webkit,
    }[engine]
    with start_browser(tmp_path_factory.mktemp(engine)) as driver:
        yield CrossBrowserPage(driver)


def write_patched_site(directory, script):
    """Copy the site to `directory`, and make its pages and worker run `script` first."""
    site = shutil.copytree(get_site_directory(), directory)
    for path in site.glob("*.html"):
        html = path.read_text()
        path.write_text(html.replace("<script>", f"<script>{script}</script><script>", 1))
    (worker,) = site.glob(f"assets{RUNTIME_FILES['worker']}*.js")
    worker.write_text(f"{script};{worker.read_text()}")
    return site


def check_all_chapters(page):
    for chapter in CHAPTERS:
        page.open_chapter(chapter.id)
        CHAPTER_SCENARIOS[chapter.id](page)
        for slot in page.get_figure_slots():
            page.show_result(slot)
        assert page.get_errors() == "", chapter.id
        assert page.count_elements(".banner.bad:not([hidden])") == 0, chapter.id
        assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth"), chapter.id


def test_all_chapters_without_features_that_oldest_browsers_lack(open_lab, serve, tmp_path):
    """Chromium's pass through the chapters. All other tests run it with every feature."""
    command = ["node", Path(__file__).with_name("remove_new_features.mjs")]
    host = serve(write_patched_site(tmp_path / "site", subprocess.check_output(command, text=True)))
    (tmp_path / "downloads").mkdir()
    lab = open_lab(host.blank_url, media=WITH_MOTION)
    page = CrossBrowserPage(PlaywrightDriver(lab.page, tmp_path / "downloads"))
    page.open_url(host.url)
    assert page.evaluate(FIND_NEW_FEATURES) == [False] * 4
    wait_for_snapshot(page)
    check_all_chapters(page)


def test_first_visit_return_visit_and_grade_page(engine, page, cold_host, cli, tmp_path):
    cold_host.extra_headers = {"Cache-Control": "no-store"}  # so that the host logs every download
    page.open_url(cold_host.url)
    if engine != "chromium":
        check_all_chapters(page)
    wait_for_snapshot(page)
    page.open_url(f"{cold_host.url}index.html")
    page.click_control("#guided", "Run comparison")
    page.expect_text(select_slot("comparison"), "Comparison 1")
    assert len(page.download_history()["runs"]) == 4
    assert len(cold_host.find_requests(RUNTIME_FILES["wasm"])) == 1

    upload_path = sample_class.make_upload_path("canvas", 1, "history.json")
    uploads = {upload_path: json.dumps(sample_class.make_valid_history(1))}
    submissions, _ = sample_class.write_lms_export(tmp_path, "canvas", uploads, size=1)
    page.open_url(f"{cold_host.url}grade.html")
    page.upload_file("Add submissions", submissions)
    page.click_control(select_slot("files"), "Grade")
    page.fill_field(select_slot("marking"), "Points", "1,5")
    marks, hand_marks = (
        page.download_file(select_slot("results"), f"Download {name}")
        for name in ("marks.csv", "hand-marks.csv")
    )
    output_directory = tmp_path / "graded"
    output_directory.mkdir()
    (output_directory / "hand-marks.csv").write_bytes(hand_marks)
    assert cli("grade", submissions, "--out", output_directory)[0] == 0
    assert marks == (output_directory / "marks.csv").read_bytes()
    (row,) = sample_class.read_csv_rows(output_directory / "marks.csv")
    assert row["points_experiment"] == "1.5"
    assert page.get_errors() == ""


def test_old_browser_gets_message_and_runs_no_script(page, serve, tmp_path):
    site = write_patched_site(tmp_path / "site", "delete window.DecompressionStream")
    page.open_url(serve(site).url)
    browser, version = next(
        iter(json.loads((ROOT / "web/oldest-browsers.json").read_text()).items())
    )
    page.expect_text("#start-failure:not([hidden])", f"{browser} {version}")
    assert (page.get_text(select_slot("comparison")), page.count_elements(".routed")) == ("", 0)
