"""A whole class, on the command line and on the Grade page.

For other sizes: python -m benchmark.grading STUDENTS ...
"""

import os
import subprocess
import sys
import time
from collections.abc import Sequence

from playwright.sync_api import Playwright, sync_playwright

from schedlab.cli.built_site import get_site_directory

from . import samples
from .site_page import open_site

SIZES = (20, 200)


def _measure_command(students: int) -> str:
    command = [
        *(*samples.COMMAND, "grade", samples.create_submissions_zip(students)),
        *("--config", samples.create_starter_config(), "--roster", samples.create_roster(students)),
        *("--out", samples.get_temporary_path(f"graded-{students}")),
    ]
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as child:
        _, _, usage = os.wait4(child.pid, 0)
        stdout = child.communicate()[0]
    seconds = time.perf_counter() - start
    if f"(reproduces {students})" not in stdout:
        raise SystemExit(f"The class was not graded: {stdout}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{seconds:.1f} s | largest process {megabytes:.0f} MB"


def _measure_page(playwright: Playwright, students: int, slow: bool = False) -> str:
    files = {
        "Add submissions": samples.create_submissions_zip(students),
        "Choose the roster": samples.create_roster(students),
        "Choose lab.toml": samples.create_starter_config(),
    }
    with open_site(playwright, get_site_directory(), "grade.html", slow) as site_page:
        for label, path in files.items():
            site_page.field("files", label).set_input_files(path)
        site_page.press("files", "Grade")
        graded = site_page.wait_for_text("marking", f"{students} left")
        if site_page.slot("class").get_by_role("cell", name="reproduces").count() != students:
            raise SystemExit(f"The class was not graded: {site_page.slot('class').inner_text()}")
        site_page.field("marking", "Points").fill("1")
        site_page.page.keyboard.press("Enter")
        marked = site_page.wait_for_text("marking", f"{students - 1} left")
        with site_page.page.expect_download():
            site_page.press("results", "Download feedback.zip")
        written = site_page.page.evaluate("performance.now() - gestureAt")
    return f"{graded / 1000:.1f} s | a mark {marked:,.0f} ms, the downloads {written:,.0f} ms"


def run_benchmark(playwright: Playwright, sizes: Sequence[int] = SIZES) -> None:
    print("| where | students | grading | besides |\n|---|---|---|---|")
    for students in sizes:
        print(f"| command | {students:,} | {_measure_command(students)} |", flush=True)
        print(f"| page | {students:,} | {_measure_page(playwright, students)} |", flush=True)
    print(f"| page, slowed | {sizes[0]:,} | {_measure_page(playwright, sizes[0], slow=True)} |")


if __name__ == "__main__":
    with sync_playwright() as driver:
        run_benchmark(driver, [int(size) for size in sys.argv[1:]] or SIZES)
