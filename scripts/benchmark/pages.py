"""Driving the lab's page, for the benchmarks that run inside it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from browsers import launch_chromium
from playwright.sync_api import Locator, Page, Playwright

from .host import list_site_files, serve_files

TO_PAINT = """([argument, request]) => new Promise((resolve) => {
  const start = performance.now();
  new PerformanceObserver((list, observer) => {
    const mark = list.getEntriesByName("schedlab:painted").find(({ detail }) => detail === request);
    if (mark) { observer.disconnect(); resolve(mark.startTime - start); }
  }).observe({ type: "mark" });
  (ACTION)(argument);
})"""
GO = "(address) => { location.hash = address; }"
TYPE = """([slot, label, text]) => {
  const labels = [...document.querySelectorAll(`[data-slot=${slot}] label`)];
  const input = labels.find((each) => each.textContent === label).control;
  input.value = text;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}"""
# Lets the benchmark read the size of Python's memory from inside the worker.
EXPOSE_MEMORY = b"""{ const instantiate = WebAssembly.instantiate;
WebAssembly.instantiate = async (...given) => { const made = await instantiate(...given);
  self.pythonMemory ??= made.exports?.memory ?? given[1]?.env?.memory; return made; }; }
"""


@contextmanager
def open_lab_page(playwright: Playwright) -> Iterator[Page]:
    """The lab with Python ready and every chapter in place."""
    with serve_files(list_site_files()) as host:
        browser = launch_chromium(playwright)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.route(
            "**/worker-*.js",
            lambda route: route.fulfill(
                body=EXPOSE_MEMORY + route.fetch().body(), content_type="text/javascript"
            ),
        )
        page.goto(host.url)
        page.locator("[data-slot=live] .panel").wait_for(state="attached")
        page.wait_for_timeout(2000)
        yield page
        browser.close()


def scroll_to(page: Page, slot: str) -> None:
    page.locator(f"[data-slot={slot}]").evaluate(
        "(slot) => { location.hash = slot.closest('.row').id; }"
    )
    page.wait_for_timeout(1000)


def find_field(page: Page, slot: str, label: str) -> Locator:
    return page.locator(f"[data-slot={slot}]").get_by_label(label, exact=True)


def time_to_paint(page: Page, action: str, argument: object, request: str) -> float:
    """Milliseconds from a JavaScript `action` to the painted result of that request."""
    elapsed: float = page.evaluate(TO_PAINT.replace("ACTION", action), [argument, request])
    page.wait_for_timeout(700)  # lets it draw itself in
    return elapsed


def write_rows(path: Path, count: int) -> Path:
    random = Random(count)
    inputs = [random.uniform(0, 50) for _ in range(count)]
    rows = (f"{x:.5f},{40 * math.sin(x / 7) + x + random.gauss(0, 6):.5f}" for x in inputs)
    path.write_text("\n".join(["x,y", *rows]))
    return path
