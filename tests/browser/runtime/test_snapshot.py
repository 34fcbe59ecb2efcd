"""Starting Python from the snapshot that an earlier visit stored."""

import shutil

import pytest
from snapshot_cache import SNAPSHOT_PARTS, wait_for_snapshot
from static_host import RUNTIME_FILES
from support import find_mismatch

from schedlab.cli.built_site import get_site_directory

BOOT_FILES = [RUNTIME_FILES[file] for file in ("wasm", "script", "stdlib", "lab")]
NO_HTTP_CACHE = {"Cache-Control": "no-store"}  # so that the host logs every download
CORRUPT_PART = """async ([cacheName, part, fault]) => {
    const cache = await caches.open(cacheName), key = `/${part}`, stored = await cache.match(key);
    if (fault === "missing") return cache.delete(key);
    const bytes = await stored.arrayBuffer(), size = bytes.byteLength;
    const body = fault === "truncated" ? bytes.slice(0, size / 2) : new ArrayBuffer(size);
    await cache.put(key, new Response(body, { headers: [...stored.headers, ["Corrupt", fault]] }));
}"""


def revisit_lab(lab, host):
    """Load the lab, run and verify a comparison, and return the boot files that it downloaded."""
    host.requests.clear()
    lab.page.goto(host.url)
    lab.run_comparison()
    assert find_mismatch(lab.download_history()) is None
    return host.find_requests(*BOOT_FILES)


def test_return_visit_has_no_download_and_same_results(open_lab, cold_host):
    cold_host.extra_headers = NO_HTTP_CACHE
    lab = open_lab(cold_host.url)
    lab.run_comparison()
    expected_checks = [run["checks"] for run in lab.download_history()["runs"]]
    wait_for_snapshot(lab.page)
    assert revisit_lab(lab, cold_host) == []
    assert [run["checks"] for run in lab.download_history()["runs"]] == expected_checks
    lab.show_slot("draws")  # needs numpy
    lab.expect_text("draws", "of 200 draws")


@pytest.mark.parametrize("is_cache_cleared", [False, True])
def test_later_workers_need_no_download(open_lab, warm_host, is_cache_cleared):
    warm_host.extra_headers = NO_HTTP_CACHE
    lab = open_lab(warm_host.blank_url)
    assert revisit_lab(lab, warm_host) == []
    if is_cache_cleared:
        lab.page.evaluate("(name) => caches.delete(name)", wait_for_snapshot(lab.page))
    lab.get_python_worker().evaluate("close()")
    lab.run_comparison(peak=0.4)
    lab.show_slot("custom-schedule")
    lab.click_button("Race it")
    lab.expect_text("custom-schedule", "in the race")
    assert warm_host.find_requests(*BOOT_FILES) == []


@pytest.mark.parametrize(
    ("part", "fault"),
    [*((part, "truncated") for part in SNAPSHOT_PARTS), ("lab", "missing"), ("memory", "zeroed")],
)
def test_corrupt_snapshot_is_replaced(open_lab, warm_host, part, fault):
    warm_host.extra_headers = NO_HTTP_CACHE
    lab = open_lab(warm_host.blank_url)
    lab.page.evaluate(CORRUPT_PART, [wait_for_snapshot(lab.page), part, fault])
    assert len(revisit_lab(lab, warm_host)) == 4
    wait_for_snapshot(lab.page)
    assert revisit_lab(lab, warm_host) == []


def test_new_build_replaces_snapshot_and_keeps_other_caches(open_lab, serve, tmp_path):
    host = serve(shutil.copytree(get_site_directory(), tmp_path / "site"))
    host.extra_headers = NO_HTTP_CACHE
    lab = open_lab(host.url)
    build_id = wait_for_snapshot(lab.page).removeprefix("schedlab-python-")
    lab.page.evaluate("caches.open('course-notes').then(() => {})")
    for script in host.directory.glob("assets/*.js"):
        script.write_text(script.read_text().replace(build_id, "next"))
    assert len(revisit_lab(lab, host)) == 4
    assert wait_for_snapshot(lab.page) == "schedlab-python-next"
    assert lab.page.evaluate("caches.keys()") == ["course-notes", "schedlab-python-next"]


def test_exceeded_quota_falls_back_to_download(open_lab, cold_host):
    cold_host.extra_headers = NO_HTTP_CACHE
    lab = open_lab(cold_host.blank_url)
    lab.page.context.new_cdp_session(lab.page).send(
        "Storage.overrideQuotaForOrigin", {"origin": cold_host.origin, "quotaSize": 1_000_000}
    )
    for _ in range(2):
        assert len(revisit_lab(lab, cold_host)) == 4
