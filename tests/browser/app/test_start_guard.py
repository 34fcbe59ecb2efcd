"""A page that cannot start names the cause, and its lesson stays readable."""

import json
import re

import pytest
from playwright.sync_api import expect
from static_host import RUNTIME_FILES
from support import ROOT

from schedlab.cli.built_site import get_site_directory

OLDEST_VERSIONS = json.loads((ROOT / "web/oldest-browsers.json").read_text())
OLDEST_BROWSERS = [f"{browser} {version}" for browser, version in OLDEST_VERSIONS.items()]
REMOVE_CSS_FEATURE = """{
    const supports = CSS.supports;
    CSS.supports = (...query) => !`${query}`.includes("%s") && supports(...query);
}"""
REMOVAL_SCRIPTS = {
    "WebAssembly": "delete window.WebAssembly",
    "workers": "delete window.Worker",
    "DecompressionStream": "delete window.DecompressionStream",
    "Array.toReversed": "delete Array.prototype.toReversed",
    "CSS :has()": REMOVE_CSS_FEATURE % ":has",
    "CSS color-mix()": REMOVE_CSS_FEATURE % "color-mix",
}


@pytest.mark.parametrize("feature", REMOVAL_SCRIPTS)
def test_missing_browser_feature_is_named(open_lab, cold_host, feature):
    for relative_url in ("grade.html", "#why"):
        page = open_lab(cold_host.url + relative_url, init_script=REMOVAL_SCRIPTS[feature]).page
        for text in (*OLDEST_BROWSERS, f"This browser lacks {feature}."):
            expect(page.get_by_role("alert")).to_contain_text(text)
        misleading_text = page.get_by_text(re.compile("Loading|connection"))
        expect(misleading_text.filter(visible=True)).to_have_count(0)
    expect(page.locator(".chapter:not(:visible)")).to_have_count(0)
    assert cold_host.find_requests(RUNTIME_FILES["worker"]) == []


@pytest.mark.parametrize("document", ["README.md", "docs/hosting.md"])
def test_docs_name_oldest_browsers(document):
    text = " ".join((ROOT / document).read_text(encoding="utf-8").split())
    assert [name for name in OLDEST_BROWSERS if name not in text] == []


def test_file_url_suggests_serve(open_lab):
    page = open_lab((get_site_directory() / "index.html").as_uri()).page
    expect(page.get_by_role("alert")).to_contain_text("schedlab serve")


def test_startup_exception_is_shown(open_warm_lab):
    page = open_warm_lab(init_script="window.ResizeObserver = undefined", allow_errors=True).page
    expect(page.get_by_role("alert")).to_contain_text("could not start")
    expect(page.get_by_role("alert")).to_contain_text("ResizeObserver")
    expect(page.locator("#hand-in h2")).to_be_visible()


def test_invalid_locale_does_not_prevent_start(open_lab, cold_host):
    set_language = "Object.defineProperty(navigator, 'language', { value: 'C' })"
    lab = open_lab(cold_host.url, init_script=set_language)
    lab.run_comparison()
    lab.expect_text("comparison", "Comparison 1")
