"""The lab in a cross-site iframe, as in a learning management system."""

import json

import pytest
from browsers import find_chromium
from lab_page import CLOCK_SCRIPT, LabPage
from playwright.sync_api import expect
from polling import TIMEOUT_MS
from support import find_mismatch

# The sandbox attributes in docs/hosting.md.
REQUIRED_SANDBOX = "allow-scripts allow-same-origin"
RECOMMENDED_SANDBOX = f"{REQUIRED_SANDBOX} allow-downloads allow-modals allow-popups"
BLOCK_THIRD_PARTY_STORAGE = {"profile": {"cookie_controls_mode": 1}}
CHECK_STORAGE_DENIED = """() => Promise.all(
    [() => localStorage, () => sessionStorage, () => indexedDB.databases(), () => caches.keys(),
     () => navigator.locks.query()].map(async (access) => {
        try { await access(); return false; } catch { return true; }
    }))"""


@pytest.fixture
def serve_parent_page(cold_host, serve, tmp_path):
    """Return a function from a sandbox attribute to the URL of a page that embeds the lab."""

    def serve_page(sandbox):
        lab_url = cold_host.url.replace("127.0.0.1", "localhost")  # another site than the parent
        (tmp_path / "parent").mkdir()
        (tmp_path / "parent/index.html").write_text(
            f'<iframe src="{lab_url}" width=1200 height=700 sandbox="{sandbox}"></iframe>'
        )
        return serve(tmp_path / "parent").url

    return serve_page


def get_embedded_lab(page):
    return LabPage(page, page.locator("iframe").element_handle().content_frame())


def test_recommended_sandbox_allows_restore_and_download(open_lab, serve_parent_page):
    page = open_lab(serve_parent_page(RECOMMENDED_SANDBOX)).page
    get_embedded_lab(page).run_comparison()
    page.reload()
    lab = get_embedded_lab(page)
    lab.click_button("Restore")
    lab.expect_text("comparison", "Comparison 1")
    history = lab.download_history()
    assert (len(history["runs"]), find_mismatch(history)) == (4, None)


def test_history_can_be_copied_when_downloads_are_blocked(open_lab, serve_parent_page):
    lab = get_embedded_lab(open_lab(serve_parent_page(REQUIRED_SANDBOX)).page)
    lab.run_comparison()
    lab.click_button("Download JSON")
    lab.expect_text("overlays", "use Copy JSON")
    lab.expect_unsaved()
    lab.click_button("I have the file")
    lab.expect_saved()
    lab.click_button("Copy JSON")
    assert find_mismatch(json.loads(lab.dialog.get_by_label("Text to copy").input_value())) is None


def test_opaque_origin_is_named(open_lab, serve_parent_page):
    frame = get_embedded_lab(open_lab(serve_parent_page("allow-scripts")).page).frame
    expect(frame.get_by_role("alert")).to_contain_text("without allow-same-origin")
    expect(frame.locator("#hand-in h2")).to_be_visible()


def test_lab_works_with_all_storage_denied(playwright, serve_parent_page, tmp_path):
    profile, errors = tmp_path / "profile", []
    (profile / "Default").mkdir(parents=True)
    (profile / "Default/Preferences").write_text(json.dumps(BLOCK_THIRD_PARTY_STORAGE))
    with playwright.chromium.launch_persistent_context(
        profile, executable_path=find_chromium(playwright), reduced_motion="reduce"
    ) as context:
        context.set_default_timeout(TIMEOUT_MS)
        context.add_init_script(CLOCK_SCRIPT)
        context.on("weberror", lambda web_error: errors.append(web_error.error))
        page = context.pages[0]
        page.goto(serve_parent_page(RECOMMENDED_SANDBOX))
        lab = get_embedded_lab(page)
        assert lab.frame.evaluate(CHECK_STORAGE_DENIED) == [True] * 5
        lab.run_comparison()
        lab.expect_text("banners", "Download your work before you leave")
        lab.show_slot("custom-schedule")
        lab.click_button("Race it")
        lab.expect_text("custom-schedule", "in the race")
        lab.start_challenge("Ada")
        lab.run_range_attempt()
        lab.expect_text("tuning", "cannot store your attempts")
        history = lab.download_history()
    assert (len(history["runs"]), find_mismatch(history), errors) == (4, None, [])
