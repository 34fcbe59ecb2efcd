"""A page object for any engine's driver, which uses real pointer and keyboard input."""

import json

from lab_page import CLOCK_SCRIPT
from polling import wait_until

# The visible button, link or field with that name inside a selector.
FIND_CONTROL = """(scope, name) => {
    const getNames = (each) => [
        each.matches("button, a") ? each.textContent : null,
        each.getAttribute("aria-label"),
        each.labels?.[0]?.textContent,
        document.getElementById(each.getAttribute("aria-labelledby"))?.textContent,
    ];
    const controls = ":is(button, a, input, select, textarea, [contenteditable])";
    return [...document.querySelectorAll(`${scope} ${controls}`)].find((each) =>
        each.getClientRects().length && getNames(each).some((text) => text?.trim() === name));
}"""
# The control's centre, once it is enabled, uncovered and stationary. A new result may still move
# it, so a click on another element is suppressed, and `isClickOnTarget` resolves to false.
PREPARE_CLICK = """async (findControl) => {
    const target = findControl();
    if (!target || target.disabled || target.getAttribute("aria-disabled") === "true") return null;
    target.scrollIntoView({ block: "center", behavior: "instant" });
    const getCentre = () => {
        const { x, y, width, height } = target.getBoundingClientRect();
        return [Math.round(x + width / 2), Math.round(y + height / 2)];
    };
    const centre = getCentre();
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    const isUncovered = target.contains(document.elementFromPoint(...centre));
    if (!isUncovered || `${centre}` !== `${getCentre()}`) return null;
    window.isClickOnTarget = new Promise((resolve) => addEventListener("click", (event) => {
        const isOnTarget = target.contains(event.target);
        if (!isOnTarget) {
            event.preventDefault();
            event.stopPropagation();
        }
        resolve(isOnTarget);
    }, { capture: true, once: true }));
    return centre;
}"""
RECORD_ERRORS = """() => {
    const record = (error) => document.documentElement.dataset.errors += `${error}\\n`;
    document.documentElement.dataset.errors = "";
    addEventListener("error", (event) => record(event.message));
    addEventListener("unhandledrejection", (event) => record(event.reason));
}"""
# The code editor resets the selection just after it gains focus, so it must outlast one poll.
SELECT_ALL = """() => {
    const field = document.activeElement;
    if (field.select) return field.select() ?? true;
    const isSelected = !getSelection().isCollapsed || !field.textContent;
    if (!isSelected) document.execCommand("selectAll");
    return isSelected;
}"""
HAS_RESULT = """async (scope) => {
    const figure = document.querySelector(scope);
    figure.closest(".row").scrollIntoView();
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    const pending = ".placeholder:not(.drop-zone, :has(input)), .outdated, progress";
    return figure.hasChildNodes() && !figure.querySelector(pending);
}"""


def select_slot(slot):
    """Return the CSS selector of `slot`."""
    return f'[data-slot="{slot}"]'


def _make_finder(scope, name):
    return f"() => ({FIND_CONTROL})({json.dumps(scope)}, {json.dumps(name)})"


class CrossBrowserPage:
    """A `scope` is a CSS selector, and a `name` is the accessible name of a control inside it."""

    def __init__(self, driver):
        self.driver, self.evaluate = driver, driver.evaluate

    def open_url(self, url):
        self.driver.goto(url)
        self.evaluate(RECORD_ERRORS)
        self.evaluate(f"() => {{ {CLOCK_SCRIPT} }}")

    def get_errors(self):
        return self.evaluate("() => document.documentElement.dataset.errors")

    def get_text(self, scope):
        return self.evaluate("(scope) => document.querySelector(scope)?.textContent ?? ''", scope)

    def count_elements(self, selector):
        return self.evaluate("(selector) => document.querySelectorAll(selector).length", selector)

    def expect_text(self, scope, text):
        wait_until(
            lambda: text in self.get_text(scope), lambda: f"{text!r} in {self.get_text(scope)!r}"
        )

    def click_control(self, scope, name):
        def try_click():
            point = self.evaluate(f"() => ({PREPARE_CLICK})({_make_finder(scope, name)})")
            if point:
                self.driver.click(*point)
            return point and self.evaluate("() => window.isClickOnTarget")

        wait_until(try_click, lambda: f"a click on {name!r} in {scope}")

    def fill_field(self, scope, name, text):
        self.click_control(scope, name)
        wait_until(lambda: self.evaluate(SELECT_ALL), lambda: f"{name!r} to be selected")
        self.driver.type(text)

    def select_option(self, scope, name, value):
        """Set `value` by script, because the drop-down list is a native widget."""
        set_value = f"""(value) => {{
            const select = ({_make_finder(scope, name)})();
            if (select) select.value = value;
            return select?.dispatchEvent(new Event("change", {{ bubbles: true }}));
        }}"""
        wait_until(lambda: self.evaluate(set_value, value), lambda: f"{name!r} in {scope}")

    def upload_file(self, name, path):
        self.driver.upload_file(_make_finder("main", name), path)

    def open_chapter(self, chapter):
        self.evaluate("(chapter) => { location.hash = chapter; }", chapter)
        wait_until(lambda: self.count_elements(f"#{chapter}.current"), lambda: chapter)

    def get_figure_slots(self):
        return self.evaluate(
            "() => [...document.querySelectorAll('.current .figure')].map((f) => f.dataset.slot)"
        )

    def show_result(self, slot):
        """Scroll to `slot`, and wait until it shows the result for its current controls."""
        scope = select_slot(slot)
        wait_until(lambda: self.evaluate(HAS_RESULT, scope), lambda: self.get_text(scope))

    def download_file(self, scope, button_name):
        """Return the bytes of the file that `button_name` makes the browser save."""

        def find_download():
            self.count_elements("body")  # Playwright handles events only during a call
            # An incomplete download has another suffix, and its final name may be an empty file.
            paths = [path for path in self.driver.download_directory.iterdir() if path.is_file()]
            is_complete = len(paths) == 1 and paths[0].suffix in (".json", ".csv")
            return is_complete and paths[0].stat().st_size and paths[0]

        self.click_control(scope, button_name)
        path = wait_until(find_download, lambda: f"a file from {button_name!r}")
        content = path.read_bytes()
        path.unlink()
        return content

    def download_history(self):
        return json.loads(self.download_file(".site-header", "Download JSON"))
