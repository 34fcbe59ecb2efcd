"""A visit to a built site, timed from each gesture by the page's own clock."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from browsers import launch_chromium
from playwright.sync_api import Locator, Page, Playwright

from .host import serve_files
from .throttle import get_process_group, throttle_cpu

TIMEOUT_MS = 600_000
WATCH_GESTURES = """for (const type of ["click", "input", "keydown"])
  addEventListener(type, () => { window.gestureAt = performance.now(); }, true);"""
PAINTED = """(request) => performance.getEntriesByName("schedlab:painted")
  .find(({ detail, startTime }) => detail === request && startTime > gestureAt)?.startTime"""
SHOWN = """([slot, text]) =>
  document.querySelector(`[data-slot=${slot}]`).textContent.includes(text) && performance.now()"""
GO = "(slot) => { window.gestureAt = performance.now(); location.hash = slot.closest('.row').id; }"
DOUBLE_CLICK_MS = 500  # two presses within this count as one


class SitePage:
    def __init__(self, page: Page) -> None:
        self.page = page

    def slot(self, name: str) -> Locator:
        return self.page.locator(f"[data-slot={name}]")

    def field(self, slot: str, label: str) -> Locator:
        return self.slot(slot).get_by_label(label, exact=True)

    def press(self, slot: str, name: str) -> None:
        self.page.wait_for_timeout(DOUBLE_CLICK_MS)
        self.slot(slot).get_by_role("button", name=name, exact=True).click()

    def go_to(self, slot: str) -> None:
        self.slot(slot).evaluate(GO)

    def wait_for_idle(self, slot: str) -> None:
        """Goes to a figure, and waits until it is at rest."""
        self.go_to(slot)
        self.page.wait_for_timeout(DOUBLE_CLICK_MS)
        self.slot(slot).locator("progress, .outdated").first.wait_for(state="detached")

    def wait_for_paint(self, request: str) -> float:
        """Milliseconds from the last gesture to the painted result of this request."""
        return self._wait_until(PAINTED, request)

    def wait_for_text(self, slot: str, text: str) -> float:
        """Milliseconds from the last gesture until the slot holds this text."""
        return self._wait_until(SHOWN, [slot, text])

    def _wait_until(self, condition: str, argument: object) -> float:
        moment = self.page.wait_for_function(condition, arg=argument, polling=10).json_value()
        return float(moment - self.page.evaluate("gestureAt"))


@contextmanager
def open_site(playwright: Playwright, site: Path, address: str, slow: bool) -> Iterator[SitePage]:
    files = {path.relative_to(site).as_posix(): path for path in site.rglob("*") if path.is_file()}
    with serve_files(files) as host, launch_chromium(playwright) as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(TIMEOUT_MS)
        page.add_init_script(WATCH_GESTURES)
        page.goto(host.url + address)
        page.wait_for_timeout(2000)  # start-up has a part of its own
        with throttle_cpu(get_process_group(browser)) if slow else nullcontext():
            yield SitePage(page)
