import argparse
import os
import platform
from collections.abc import Callable
from functools import partial

from browsers import launch_chromium
from playwright.sync_api import Playwright, sync_playwright

from . import (
    against_pytorch,
    against_tensorflow,
    features_api,
    features_commands,
    features_page,
    following,
    grading,
    interaction,
    startup,
)

PARTS: dict[str, Callable[[Playwright, int], None]] = {
    "startup": startup.run_benchmark,
    "following": following.run_benchmark,
    "slow-following": partial(following.run_benchmark, slow=True),
    "interaction": interaction.run_benchmark,
    "api": lambda _, rounds: features_api.run_benchmark(rounds),
    "commands": lambda _, rounds: features_commands.run_benchmark(rounds),
    "page": features_page.run_benchmark,
    "slow-page": partial(features_page.run_benchmark, slow=True),
    "grading": lambda playwright, _: grading.run_benchmark(playwright),
    "tensorflow": against_tensorflow.run_benchmark,
    "pytorch": lambda _, rounds: against_pytorch.run_benchmark(rounds),
}

parser = argparse.ArgumentParser(prog="scripts/bench")
parser.add_argument("--only", choices=list(PARTS), help="measure one part")
parser.add_argument("--rounds", type=int, default=5, help="repeats behind each median")
arguments = parser.parse_args()

with sync_playwright() as playwright:
    browser = launch_chromium(playwright)
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Chromium {browser.version}, "
        f"Python {platform.python_version()}; medians of {arguments.rounds}"
    )
    browser.close()
    for name in [arguments.only] if arguments.only else PARTS:
        print(f"\n## {name}\n", flush=True)
        PARTS[name](playwright, arguments.rounds)
