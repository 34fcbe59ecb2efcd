"""Behind a redirect the lab either works, or names the redirect as the cause."""

import shutil

import pytest
from playwright.sync_api import expect
from static_host import RUNTIME_FILES
from support import find_mismatch

from schedlab.cli.built_site import get_site_directory

CAUSE = "redirects"


@pytest.fixture
def host(serve, tmp_path):
    """A cold host of a copy of the site, with a sign-in page."""
    site = shutil.copytree(get_site_directory(), tmp_path / "site")
    (site / "sign-in.html").write_text("<!doctype html><title>Sign in</title>")
    return serve(site)


@pytest.fixture(params=["sign-in page", "another origin"])
def target(request, cold_host):
    return "/sign-in.html" if request.param == "sign-in page" else cold_host.url + "assets/{name}"


def test_trailing_slash_redirect_keeps_query(open_lab, warm_host):
    warm_host.directory = get_site_directory().parent
    lab = open_lab(f"{warm_host.url}site?peak=0.4")
    lab.run_comparison()
    lab.expect_text("comparison", "Comparison 1: peak 0.4")


def test_same_origin_wasm_redirect_is_followed(open_lab, host):
    shutil.copytree(host.directory / "assets", host.directory / "moved")
    host.redirected, host.redirect_target = f"assets{RUNTIME_FILES['wasm']}", "/moved/{name}"
    lab = open_lab(host.url)
    lab.run_comparison()
    assert find_mismatch(lab.download_history()) is None
    assert host.find_requests("/moved/")


@pytest.mark.parametrize("is_cross_origin", [False, True])
def test_script_loaded_through_redirect_is_reported(open_lab, host, cold_host, is_cross_origin):
    (host.directory / "assets").rename(host.directory / "moved")
    cold_host.extra_headers = {"Access-Control-Allow-Origin": "*"}
    host.redirected = "/assets/"
    host.redirect_target = cold_host.url + "assets/{name}" if is_cross_origin else "/moved/{name}"
    page = open_lab(host.url, allow_errors=True).page
    expect(page.get_by_role("alert")).to_contain_text(CAUSE)
    expect(page.locator("#hand-in h2")).to_be_visible()


@pytest.mark.parametrize("page_name", ["index.html", "grade.html"])
def test_redirect_of_all_assets_is_reported(open_lab, host, target, page_name):
    host.redirected, host.redirect_target = "/assets/", target
    expect(open_lab(host.url + page_name).page.get_by_role("alert")).to_contain_text(CAUSE)


@pytest.mark.parametrize("file", ["wasm", "worker"])
def test_retry_after_runtime_file_redirect(open_lab, host, target, file):
    host.redirected, host.redirect_target = RUNTIME_FILES[file], target
    lab = open_lab(host.url)
    lab.expect_text("banners", CAUSE)
    lab.expect_text("banners", RUNTIME_FILES[file].strip("/"))
    host.redirected = None
    lab.click_button("Retry", "banners")
    lab.run_comparison()


def test_retry_after_numpy_redirect(lab, warm_host):
    warm_host.redirected, warm_host.redirect_target = RUNTIME_FILES["numpy"], "/index.html"
    lab.show_slot("stability")
    lab.expect_text("stability", CAUSE)
    warm_host.redirected = None
    lab.click_button("Retry", "stability")
    lab.expect_text("stability", "Blown up: Constant")
