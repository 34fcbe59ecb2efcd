"""A slower CPU, as on a school laptop. The browser's own throttle would miss workers."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from playwright.sync_api import Browser

SLOWDOWN = 4
RUN_SECONDS = 0.008  # much shorter, and the cost of waking would slow it more than was asked


def get_process_group(browser: Browser) -> int:
    """Playwright starts each browser in a group of its own, which later tabs join."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return os.getpgid(next(each["id"] for each in processes if each["type"] == "browser"))


@contextmanager
def throttle_cpu(group: int, factor: float = SLOWDOWN) -> Iterator[None]:
    """Lets the processes of this group run for only 1 / `factor` of the time."""
    if group == os.getpgrp():
        raise ValueError("The group holds this process, which could not wake itself.")
    stopped = threading.Event()

    def cycle() -> None:
        start, ran = time.perf_counter(), 0.0
        with suppress(ProcessLookupError):  # they have all ended
            while not stopped.is_set():
                resumed_at = time.perf_counter()
                time.sleep(RUN_SECONDS)
                os.killpg(group, signal.SIGSTOP)
                ran += time.perf_counter() - resumed_at
                # Sleeps overshoot, so each pause corrects the cumulative error.
                time.sleep(max(0.0, start + factor * ran - time.perf_counter()))
                os.killpg(group, signal.SIGCONT)

    thread = threading.Thread(target=cycle)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
