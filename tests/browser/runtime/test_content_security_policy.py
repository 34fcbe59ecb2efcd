"""A host's Content-Security-Policy either lets the lab start, or is named as the cause."""

import re

import pytest
from playwright.sync_api import expect
from static_host import RUNTIME_FILES
from support import ROOT, SAMPLE_V1

INLINE_POLICY = "script-src 'self' 'unsafe-inline'"
COMPLETE_POLICY = f"{INLINE_POLICY} blob: 'wasm-unsafe-eval'"
VISIBLE_ALERT = ".banner[role=alert]:visible"


def test_documented_policy_allows_start(open_lab, cold_host):
    hosting_doc = (ROOT / "docs/hosting.md").read_text(encoding="utf-8")
    policy = re.search(r"^    Content-Security-Policy: (.*)$", hosting_doc, re.MULTILINE)[1]
    cold_host.extra_headers = {"Content-Security-Policy": policy}
    lab = open_lab(cold_host.url)
    lab.run_comparison()
    lab.expect_text("comparison", "Comparison 1")


@pytest.mark.parametrize(
    ("policy", "blocked_resource"),
    [
        ("default-src 'self'", "blob: scripts"),
        (f"{INLINE_POLICY} 'wasm-unsafe-eval'", "blob: scripts"),
        (f"{INLINE_POLICY} blob:", "WebAssembly"),
        (f"{COMPLETE_POLICY}; worker-src 'none'", "(worker-src)"),
        (f"{COMPLETE_POLICY}; connect-src 'none'", "the site's own files (connect-src)"),
        ("script-src 'unsafe-inline'", "the page's scripts"),
    ],
)
def test_blocked_start_names_policy(open_lab, cold_host, policy, blocked_resource):
    cold_host.extra_headers = {"Content-Security-Policy": policy}
    alert = open_lab(cold_host.url, allow_errors=True).page.locator(VISIBLE_ALERT)
    expect(alert).to_contain_text("Content-Security-Policy blocks")
    expect(alert).to_contain_text(blocked_resource)
    expect(alert).not_to_contain_text("connection")


def test_blocked_grade_page_names_policy(open_lab, cold_host):
    cold_host.extra_headers = {"Content-Security-Policy": f"{INLINE_POLICY} blob:"}
    page = open_lab(f"{cold_host.url}grade.html", allow_errors=True).page
    page.get_by_label("Add submissions", exact=True).set_input_files(SAMPLE_V1)
    page.get_by_role("button", name="Grade", exact=True).click()
    expect(page.locator("main")).to_contain_text("Content-Security-Policy blocks WebAssembly")


@pytest.mark.parametrize(
    "headers",
    [
        {"Content-Security-Policy": "img-src 'none'"},
        {"Content-Security-Policy-Report-Only": "default-src 'none'"},
    ],
    ids=["unrelated", "report-only"],
)
def test_network_failure_is_not_attributed_to_policy(open_lab, cold_host, headers):
    cold_host.extra_headers, cold_host.missing = headers, RUNTIME_FILES["wasm"]
    alert = open_lab(cold_host.url, allow_errors=True).page.locator(VISIBLE_ALERT)
    expect(alert).to_contain_text("(HTTP 404). Check your connection")
