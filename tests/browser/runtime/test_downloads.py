"""What is downloaded and when, and recovery from failed downloads. The host compresses nothing."""

import re

import pytest
from playwright.sync_api import expect
from static_host import RUNTIME_FILES
from support import find_mismatch

from schedlab.cli.built_site import get_site_directory

STALL_MESSAGE = "nothing arrived for 20 seconds"


@pytest.mark.parametrize(
    ("fragment", "button_name", "request_name", "max_bytes"),
    [
        ("", "Run comparison", "run_comparison", 5e6),
        ("#network", "Train the network", "run_figure", 7.5e6),
    ],
)
def test_download_size_before_first_result(
    open_lab, cold_host, fragment, button_name, request_name, max_bytes
):
    lab = open_lab(cold_host.url + fragment)
    with lab.expect_paint(request_name):
        lab.click_button(button_name)
    names = {path.lstrip("/") or "index.html" for path in cold_host.requests}
    # Other chapters are prefetched later, and the result does not wait for them.
    other_chapter = rf"assets/(?!index-|worker-|{fragment[1:] or 'guided'}-).*\.(js|css)"
    required_names = [name for name in names if not re.fullmatch(other_chapter, name)]
    assert (
        4e6
        < sum((get_site_directory() / name).stat().st_size for name in required_names)
        < max_bytes
    )


def test_controls_work_while_python_loads(open_lab, cold_host):
    cold_host.stalled = RUNTIME_FILES["wasm"]
    lab = open_lab(cold_host.url)
    lab.fill_field("Peak rate", "0,5")
    lab.click_button("Run comparison")
    lab.fill_field("Peak rate", "0.7")
    lab.expect_text("comparison", "Starts when Python is ready")
    # The other three files are a quarter of the bytes.
    expect(lab.page.get_by_label("Python download")).to_have_attribute("value", "25")
    assert lab.get_painted_requests() == []
    cold_host.release.set()
    lab.expect_text("comparison", "Comparison 1: peak 0.5,")
    lab.expect_text("comparison", "The controls have moved")


@pytest.mark.parametrize("file", ["wasm", "stdlib", "lab", "worker", "script"])
def test_retry_after_missing_runtime_file(open_lab, cold_host, file):
    cold_host.missing = RUNTIME_FILES[file]
    lab = open_lab(cold_host.url)
    lab.click_button("Run comparison")
    lab.expect_text("banners", "Python could not start")
    lab.expect_text("banners", RUNTIME_FILES[file].strip("/"))
    cold_host.missing = None
    lab.click_button("Retry", "banners")
    lab.expect_text("comparison", "Comparison 1")
    history = lab.download_history()
    assert [run["peak"] for run in history["runs"]] == [0.2] * 4
    assert (history["budget"]["runs"], find_mismatch(history)) == (4, None)


def test_retry_after_missing_numpy(lab, warm_host):
    warm_host.missing = RUNTIME_FILES["numpy"]
    lab.show_slot("rate-map")
    lab.expect_text("rate-map", f"numpy could not be loaded: {warm_host.missing}")
    lab.run_comparison()
    warm_host.missing = None
    lab.show_slot("rate-map")
    lab.click_button("Retry", "rate-map")
    lab.expect_text("rate-map", "1,024 runs")


def test_lab_works_while_numpy_stalls_and_cancel_restarts_download(lab, warm_host):
    warm_host.stalled = RUNTIME_FILES["numpy"]
    lab.show_slot("stability")
    lab.expect_text("stability", "Downloading numpy")
    lab.run_comparison()
    warm_host.stalled = None  # the first request stays pending
    lab.show_slot("stability")
    lab.click_button("Cancel", "stability")
    lab.click_button("Draw it", "stability")
    lab.expect_text("stability", "Blown up: Constant")
    assert len(warm_host.find_requests(RUNTIME_FILES["numpy"])) == 2


def test_wheels_are_fetched_only_for_user_code(lab, warm_host):
    lab.show_slot("draws")
    lab.expect_text("draws", "of 200 draws")
    assert warm_host.find_requests(".whl", ".zip") == []
    warm_host.missing = RUNTIME_FILES["micropip"]
    lab.show_slot("custom-schedule")
    lab.get_slot("custom-schedule").get_by_role("textbox").fill(
        "import numpy as np\n"
        "def rate(t, allowance, peak): return peak * np.random.default_rng(t).uniform()"
    )
    lab.click_button("Race it")
    lab.expect_text("custom-schedule", warm_host.missing)
    warm_host.missing = None
    lab.click_button("Race it")
    lab.expect_text("custom-schedule", "in the race")


def test_stalled_downloads_time_out_and_recover(open_lab, serve):
    """The pages are open together, so that they share one real 20-second timeout."""

    def open_stalled_lab(fault, url_substring):
        host = serve(get_site_directory())
        setattr(host, fault, url_substring)
        return host, open_lab(host.url, wait_until="commit")

    runtime_faults = [
        ("stalled", RUNTIME_FILES["wasm"]),
        ("stalled_halfway", RUNTIME_FILES["wasm"]),
        ("stalled_halfway", RUNTIME_FILES["worker"]),
    ]
    runtime_stalls = [open_stalled_lab(*fault) for fault in runtime_faults]
    script_name = next(get_site_directory().glob("assets/index-*.js")).name
    script_host, script_lab = open_stalled_lab("stalled", script_name)
    numpy_stalls = [
        open_stalled_lab(fault, RUNTIME_FILES["numpy"]) for fault in ("stalled", "stalled_halfway")
    ]
    for _, lab in numpy_stalls:
        lab.wait_for_python().show_slot("stability")
    _, chapter_lab = open_stalled_lab("stalled", "/optimisers-")
    chapter_lab.wait_for_python().navigate_to("optimisers")

    for (host, lab), (_, url_substring) in zip(runtime_stalls, runtime_faults):
        lab.expect_text("banners", STALL_MESSAGE)
        lab.expect_text("banners", url_substring.strip("/"))
        host.stalled = host.stalled_halfway = None  # the first request stays pending
        lab.click_button("Retry", "banners")
        lab.run_comparison()

    for host, lab in numpy_stalls:
        lab.expect_text("stability", STALL_MESSAGE)
        host.stalled = host.stalled_halfway = None
        lab.click_button("Retry", "stability")
        lab.expect_text("stability", "Blown up: Constant")

    expect(chapter_lab.dialog).to_contain_text("This chapter did not load")

    page = script_lab.page
    expect(page.get_by_role("alert")).to_contain_text("have not arrived after 20 seconds")
    expect(page.locator("#hand-in h2")).to_be_visible()
    script_host.release.set()
    script_lab.wait_for_python().run_comparison()
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator("#hand-in h2")).to_be_hidden()
