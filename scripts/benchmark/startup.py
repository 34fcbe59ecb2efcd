"""From navigation to the first painted four-way result: the lab and the baseline, in turn."""

import json
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from browsers import find_chromium
from build_site import GENERATED, PYODIDE, WHEELS
from playwright.sync_api import BrowserContext, Playwright

import schedlab

from .host import NetworkProfile, list_site_files, serve_files

SETTLE_SECONDS = 1.5  # lets the browser finish starting, and write its cache
SLOW_LINK = NetworkProfile(megabits=20, latency=0.04)
CHECKS_COMPARED = 8  # later, rounding takes the network's constant run its own way


class Scenario(NamedTuple):
    address: str
    button: str
    settings: dict[str, Any]


SCENARIOS = {
    "guided": Scenario("", "Run comparison", {}),
    "network": Scenario(
        "#network", "Train the network", {"model": "network", "start_seed": 18, "batch_seed": 18}
    ),
}

PRESS = """
new MutationObserver((_, observer) => {
  const buttons = [...document.querySelectorAll("button")];
  const run = buttons.find((button) => button.textContent === "BUTTON");
  if (run) { observer.disconnect(); run.click(); }
}).observe(document, { childList: true, subtree: true });
"""
FIRST_PAINTED = """() => new Promise((resolve) => new PerformanceObserver((list) => {
  const [mark] = list.getEntriesByName("schedlab:painted");
  if (mark) resolve(mark.startTime);
}).observe({ type: "mark", buffered: true }))"""


def list_baseline_files() -> dict[str, Path]:
    directories = (PYODIDE, Path(__file__).parent / "baseline")
    return {
        **{
            path.name: path
            for directory in directories
            for path in directory.iterdir()
            if path.is_file()
        },
        **{f"assets/{path.name}": path for path in WHEELS.iterdir()},
        "wheels.json": GENERATED / "wheels.json",
    }


def check_baseline(printed: str, scenario: Scenario) -> None:
    runs = schedlab.compare(**scenario.settings)
    ours = [[check.dev_loss for check in run.checks[1:]] for run in runs]
    gaps = np.subtract(json.loads(printed), ours)
    assert np.abs(gaps[:, :CHECKS_COMPARED]).max() < 1e-9, "the baseline makes other runs"


def measure_visit(context: BrowserContext, url: str, scenario: Scenario) -> tuple[float, float]:
    """The milliseconds until the result, and the time of day at which it came."""
    page = context.new_page()
    page.add_init_script(PRESS.replace("BUTTON", scenario.button))
    time.sleep(SETTLE_SECONDS)
    page.goto(url + scenario.address, wait_until="commit")
    elapsed: float = page.evaluate(FIRST_PAINTED)
    moment = (page.evaluate("performance.timeOrigin") + elapsed) / 1000
    if page.locator("#result").count():
        check_baseline(page.inner_text("#result"), scenario)
    time.sleep(SETTLE_SECONDS)
    page.close()
    return elapsed, moment


def measure_cold_start(
    playwright: Playwright, files: Mapping[str, Path], scenario: Scenario, link: NetworkProfile
) -> dict[str, float]:
    """In a new browser profile, so that the first visit has no cache of any kind."""
    with TemporaryDirectory() as profile, serve_files(files, link) as host:
        context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=find_chromium(playwright),
            viewport={"width": 1366, "height": 768},
        )
        first, moment = measure_visit(context, host.url, scenario)
        kilobytes = sum(size for requested_at, size in host.sent if requested_at < moment) / 1000
        if link.megabits:
            results = {"first visit at 20 Mbit/s and 40 ms (ms)": first}
        elif not link.gzip:
            results = {"bytes before the result, no compression (KB)": kilobytes}
        else:
            results = {
                "first visit (ms)": first,
                "return visit (ms)": measure_visit(context, host.url, scenario)[0],
                "bytes before the result, gzip (KB)": kilobytes,
            }
        context.close()
    return results


def run_benchmark(playwright: Playwright, rounds: int) -> None:
    sites = {"baseline": list_baseline_files(), "lab": list_site_files()}
    print("| measure | baseline | schedlab | ratio |\n|---|---|---|---|")
    for name, scenario in SCENARIOS.items():
        samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        # Bytes do not vary, and the slow link's pace hides all other noise.
        for link in [*[NetworkProfile()] * rounds, NetworkProfile(gzip=False), SLOW_LINK]:
            for site, files in sites.items():
                for what, value in measure_cold_start(playwright, files, scenario, link).items():
                    samples[what][site].append(value)
        for what, values in samples.items():
            baseline, lab = median(values["baseline"]), median(values["lab"])
            cells = f"{baseline:,.0f} | {lab:,.0f} | {baseline / lab:.2f}×"
            print(f"| {name}: {what} | {cells} |", flush=True)
