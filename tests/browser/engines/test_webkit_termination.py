"""WebKit terminates a worker only when it next runs JavaScript, which a Python loop need not do."""

import time
from contextlib import suppress

import psutil
import pytest
from cross_browser_page import CrossBrowserPage, select_slot
from engine_drivers import start_webkit
from polling import wait_until
from static_host import StaticHost

from schedlab.cli.built_site import get_site_directory

pytestmark = pytest.mark.webkit

EDITOR = select_slot("custom-schedule")
PLAIN_LOOP = "while True: pass"
CATCHING_LOOP = "while True:\n try:\n  while True: pass\n except BaseException: pass"
# CPU seconds per second. A loop gets more even on a busy machine, and an idle page takes less.
IDLE_CPU_SHARE = 0.04
LISTEN_FOR_LOOP = """() => {
    window.hasLoopStarted = false;
    window.channel ??= new BroadcastChannel("loop");
    channel.onmessage = () => hasLoopStarted = true;
}"""
INSERT_TEXT = "(text) => document.execCommand('insertText', false, text)"
HAS_LOOP_STARTED = "() => window.hasLoopStarted"


@pytest.fixture(scope="module")
def host():
    with StaticHost(get_site_directory()) as host:
        yield host


@pytest.fixture(scope="module")
def webkit_page(tmp_path_factory):
    with start_webkit(tmp_path_factory.mktemp("webkit")) as driver:
        yield CrossBrowserPage(driver)


@pytest.fixture
def page(webkit_page, host):
    """The Experiment chapter, which is loaded again only after a test has left or reloaded it."""
    if not webkit_page.evaluate(HAS_LOOP_STARTED):
        webkit_page.driver.goto("about:blank")
        webkit_page.open_url(f"{host.url}#experiment")
    return webkit_page


def get_cpu_seconds(page):
    seconds = 0
    for process in page.driver.process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])  # includes its terminated children
    return seconds


def wait_until_idle(page):
    def is_idle():
        start_seconds = get_cpu_seconds(page)
        time.sleep(1)
        return get_cpu_seconds(page) - start_seconds < IDLE_CPU_SHARE

    wait_until(is_idle, lambda: "the browser to stop using the CPU")


def start_loop(page, loop):
    page.evaluate(LISTEN_FOR_LOOP)
    notify_page = 'import js; js.BroadcastChannel.new("loop").postMessage(1)'
    page.fill_field(EDITOR, "Python code", "0")  # typing all of it is slow in WebKit
    page.evaluate(INSERT_TEXT, f"; {notify_page}; exec({loop!r})")
    page.click_control(EDITOR, "Race it")
    wait_until(lambda: page.evaluate(HAS_LOOP_STARTED), lambda: "the loop to start")


@pytest.mark.parametrize("loop", [PLAIN_LOOP, CATCHING_LOOP], ids=["plain", "catching"])
def test_stop_button_ends_loop(page, loop):
    start_loop(page, loop)
    page.click_control(EDITOR, "Stop code")
    page.expect_text(EDITOR, "you stopped it")
    wait_until_idle(page)


def test_timeout_ends_loop(page):
    start_loop(page, PLAIN_LOOP)
    start_seconds = get_cpu_seconds(page)
    page.expect_text(EDITOR, "may have an endless loop")
    assert get_cpu_seconds(page) - start_seconds > 10 * IDLE_CPU_SHARE  # the loop is measurable
    wait_until_idle(page)


@pytest.mark.parametrize("script", ["location.reload()", "location.assign('licences.txt')"])
def test_navigation_ends_loop(page, script):
    start_loop(page, PLAIN_LOOP)
    page.evaluate(f"() => {{ setTimeout(() => {script}); }}")
    wait_until_idle(page)
    assert not page.evaluate(HAS_LOOP_STARTED)
