"""Finds and launches the browsers for tests and benchmarks. As a script, prints the path of one."""

import os
import shutil
import sys

from playwright.sync_api import Browser, Playwright, sync_playwright

EXECUTABLE_NAMES = {
    "chromium": (
        "chromium",
        "chromium-browser",
        "google-chrome",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ),
    "shell": ("chromium-headless-shell", "chrome-headless-shell"),
    "firefox": ("firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"),
    "webkit": ("WebKitWebDriver",),
}


def find_browser(name: str, *fallbacks: str) -> str:
    """Return the executable of browser `name`, or of `fallbacks`; else raise FileNotFoundError."""
    variable = f"SCHEDLAB_{name.upper()}"
    override = os.environ.get(variable)
    candidates = [*EXECUTABLE_NAMES[name], *fallbacks] if override is None else [override]
    for path in filter(None, map(shutil.which, candidates)):
        return path
    raise FileNotFoundError(f"No {name} was found. Install it, or set {variable} to its path.")


def find_chromium(playwright: Playwright) -> str:
    """Return the system's Chromium, or else that of `playwright`; else raise FileNotFoundError."""
    return find_browser("chromium", playwright.chromium.executable_path)


def launch_chromium(playwright: Playwright) -> Browser:
    """Return a headless Chromium that `playwright` controls."""
    return playwright.chromium.launch(executable_path=find_chromium(playwright))


def launch_shell(playwright: Playwright, flags: list[str]) -> Browser:
    """Return Chromium's headless shell with `flags`, or Chromium if there is none.

    The shell opens a page in about half the CPU time.
    """
    try:
        path = find_browser("shell")
    except FileNotFoundError:
        path = find_chromium(playwright)
    return playwright.chromium.launch(executable_path=path, args=flags)


if __name__ == "__main__":
    try:
        with sync_playwright() as playwright:
            name = sys.argv[1]
            print(find_chromium(playwright) if name == "chromium" else find_browser(name))
    except FileNotFoundError as error:
        sys.exit(str(error))
