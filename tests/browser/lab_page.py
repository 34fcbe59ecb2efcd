"""The page object for the lab, on Playwright."""

import json
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect
from polling import wait_until
from static_host import RUNTIME_FILES

CLOCK_SCRIPT = Path(__file__).with_name("clock.js").read_text(encoding="utf-8")
WITH_MOTION = {"reduced_motion": "no-preference"}
# A visible figure starts to compute. So a slot's chapter is opened only for an instant, to load
# it, and is shown once it is mounted, with the rows above the slot's already out of view.
LOAD_CHAPTER = """(name) => {
    const slot = document.querySelector(`[data-slot="${name}"]`);
    const currentChapter = document.querySelector(".chapter.current");
    if (!slot || !currentChapter) return false;
    if (!slot.hasChildNodes()) {
        location.hash = slot.closest(".chapter").id;
        location.hash = currentChapter.id;
    }
    return true;
}"""
SHOW_SLOT = """(name) => {
    const slot = document.querySelector(`[data-slot="${name}"]`);
    if (!slot.hasChildNodes()) return false;
    const [chapter, row] = [slot.closest(".chapter"), slot.closest(".row")];
    if (location.hash !== `#${chapter.id}`) location.hash = chapter.id;
    dispatchEvent(new Event("wheel")); // as a user's scroll, cancels a pending scroll to a result
    if (row === chapter.querySelector(".row")) row.scrollIntoView();
    else scrollBy(0, row.getBoundingClientRect().top + 2);
    return chapter.checkVisibility() && slot.textContent.trim() !== "";
}"""
IS_IN_INDEXED_DB = """async (text) => {
    const getResult = (request) =>
        new Promise((resolve) => request.onsuccess = () => resolve(request.result));
    for (const { name } of await indexedDB.databases()) {
        const database = await getResult(indexedDB.open(name));
        const [store] = database.objectStoreNames;
        const values = await getResult(database.transaction(store).objectStore(store).getAll());
        database.close();
        if (JSON.stringify(values).includes(text)) return true;
    }
    return false;
}"""


class LabPage:
    """A `slot` is the `data-slot` of a mounted view; a `label` or `name` is an accessible name."""

    def __init__(self, page, frame=None):
        self.page, self.frame = page, frame or page.main_frame

    # Locators

    @property
    def dialog(self):
        return self.frame.get_by_role("dialog").last

    def get_slot(self, slot):
        return self.frame.locator(f'[data-slot="{slot}"]')

    def get_field(self, label, slot=None):
        """Return the first field with `label` in `slot`, or else in the current chapter."""
        scope = self.get_slot(slot) if slot else self.frame.locator(".chapter.current")
        return scope.get_by_label(label, exact=True).first

    def get_button(self, name, slot=None):
        scope = self.get_slot(slot) if slot else self.frame
        return scope.get_by_role("button", name=name, exact=True)

    def get_plot_area(self, slot, title):
        figure = self.get_slot(slot).locator("figure", has_text=title).first
        figure.scroll_into_view_if_needed()
        return figure.locator(".plot-area")

    def get_python_worker(self):
        return next(each for each in self.page.workers if RUNTIME_FILES["worker"] in each.url)

    # Waiting

    def expect_text(self, slot, text):
        expect(self.get_slot(slot)).to_contain_text(text)

    def wait_for_python(self):
        self.frame.wait_for_function("performance.getEntriesByName('schedlab:ready').length")
        return self

    def wait_for_frames(self):
        self.frame.evaluate(
            "new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))"
        )

    def wait_for_result(self, slot):
        """Wait until the figure in `slot` shows the result for its current controls."""
        self.get_slot(slot).locator(".result").first.wait_for(state="attached")
        self.wait_for_frames()
        self._wait_for_removal(slot, ".placeholder, .outdated, progress")

    def _wait_for_removal(self, slot, selector):
        self.frame.wait_for_function(
            "(selector) => !document.querySelector(selector)",
            arg=f'[data-slot="{slot}"] :is({selector})',
        )

    def wait_for_update(self, count):
        """Wait until the stepper has made at least `count` updates."""
        self.frame.wait_for_function(
            """(count) =>
                parseInt(document.querySelector('[data-slot=stepper] dd')?.textContent) >= count""",
            arg=count,
        )

    def get_painted_requests(self):
        """Return the name of each request whose result has been painted."""
        return self.frame.evaluate(
            "performance.getEntriesByName('schedlab:painted').map((mark) => mark.detail)"
        )

    @contextmanager
    def expect_paint(self, request_name):
        """After the block, wait until one more result of `request_name` has been painted."""
        count = self.get_painted_requests().count(request_name)
        yield
        self.frame.wait_for_function(
            """([name, count]) => performance.getEntriesByName('schedlab:painted')
                .filter((mark) => mark.detail === name).length > count""",
            arg=[request_name, count],
        )

    def expect_saved(self):
        self.show_slot("hand-in")
        self.expect_text("hand-in", "Nothing has changed since you saved")

    def expect_unsaved(self):
        self.show_slot("hand-in")
        self.expect_text("hand-in", "not downloaded yet")

    def is_autosaved(self, text):
        return self.page.evaluate(IS_IN_INDEXED_DB, text)

    def wait_for_autosave(self, text):
        wait_until(lambda: self.is_autosaved(text), lambda: f"{text!r} to be in IndexedDB")

    def wait_for_autosave_removal(self, text):
        wait_until(lambda: not self.is_autosaved(text), lambda: f"{text!r} to leave IndexedDB")

    @contextmanager
    def suspend_timers(self, min_delay_ms, elapsed_ms):
        """Suspend the block's timers of `min_delay_ms` or more, then fire those in `elapsed_ms`."""
        resume = self.frame.evaluate_handle("(ms) => testClock.suspendTimers(ms)", min_delay_ms)
        yield
        resume.evaluate("(resume, ms) => resume(ms)", elapsed_ms)

    # Navigation

    def navigate_to(self, element_id):
        self.frame.evaluate("(id) => { location.hash = id; }", element_id)
        expect(self.frame.locator(f"#{element_id}")).to_be_visible()

    def show_slot(self, slot):
        """Open the chapter of `slot`, scroll to its row, and wait until it is mounted."""
        self.frame.wait_for_function(LOAD_CHAPTER, arg=slot)
        self.frame.wait_for_function(SHOW_SLOT, arg=slot)

    def show_result(self, slot):
        self.show_slot(slot)
        self.wait_for_result(slot)

    def visit_all_chapters(self):
        """Yield each chapter's ID once all of its figures have been drawn."""
        chapters = self.frame.locator(".chapter").evaluate_all("(all) => all.map(({ id }) => id)")
        for chapter in chapters:
            self.navigate_to(chapter)
            for figure in self.frame.locator(f"#{chapter} .figure").all():
                slot = figure.get_attribute("data-slot")
                self.show_slot(slot)
                self._wait_for_removal(slot, ".placeholder:not(.drop-zone, :has(input)), progress")
            yield chapter

    def reload_first_chapter(self):
        """Reload the page, without starting the first figure of the current chapter."""
        self.navigate_to("guided")
        self.page.reload()

    def open_new_tab(self):
        """Return the same page, without its query or fragment, in another tab."""
        tab = type(self)(self.page.context.new_page())
        tab.page.goto(self.page.url.partition("#")[0].partition("?")[0])
        return tab

    def resize_viewport(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def get_scroll_width(self):
        return self.page.evaluate("document.documentElement.scrollWidth")

    # Controls

    def click_button(self, name, slot=None):
        self.get_button(name, slot).click()

    def click_dialog_button(self, name):
        self.dialog.get_by_role("button", name=name, exact=True).click()

    def fill_field(self, label, text, slot=None):
        self.get_field(label, slot).fill(text)

    def expand_details(self, slot):
        details = self.get_slot(slot).locator("details")
        details.first.wait_for()
        details.evaluate_all("(all) => all.map((each) => each.open = true)")

    def open_chart_menu(self, slot):
        self.get_slot(slot).get_by_role("button", name="Tables and images").click()

    def read_table(self, slot, title):
        """Return the data table of the chart `title` as rows of text, the header first."""
        self.open_chart_menu(slot)
        self.click_button(f"Table: {title}", slot)
        rows = self.dialog.locator("table").evaluate(
            "(table) => [...table.rows].map((row) => [...row.cells].map((c) => c.textContent))"
        )
        self.dialog.get_by_role("button", name="Close").click()
        expect(self.frame.get_by_role("dialog")).to_have_count(0)
        return rows

    # Files

    def download_file(self, button_name="Download JSON", slot=None):
        with self.page.expect_download() as download:
            self.get_button(button_name, slot).last.click()
        return download.value

    def download_history(self):
        return json.loads(self.download_file().path().read_text(encoding="utf-8"))

    def upload_file(self, label, name, content):
        self.get_field(label).set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": content}
        )

    def drop_file(self, name, text):
        transfer = self.frame.evaluate_handle(
            """([name, text]) => {
                const transfer = new DataTransfer();
                transfer.items.add(new File([text], name));
                return transfer;
            }""",
            [name, text],
        )
        self.frame.dispatch_event("main", "drop", {"dataTransfer": transfer})

    def drop_history(self, history):
        self.drop_file("history.json", history if isinstance(history, str) else json.dumps(history))

    # The learner's actions

    def run_comparison(self, peak=None, patience=None):
        self.show_slot("comparison")
        for label, value in {"Peak rate": peak, "Patience": patience}.items():
            if value is not None:
                self.fill_field(label, str(value))
        with self.expect_paint("run_comparison"):
            self.click_button("Run comparison")

    def record_runs(self, slot):
        self.show_result(slot)
        with self.expect_paint("run_comparison"):
            self.click_button("Record these runs", slot)

    def select_and_score(self):
        """Select the default checkpoint, and score it on the sealed split."""
        self.show_slot("selection")
        self.click_button("Select this checkpoint")
        self.expect_text("selection", "Selected:")
        self.click_button("Score on the sealed split")
        self.expect_text("selection", "Sealed loss")

    def run_schedule_code(self, function_body):
        self.show_slot("custom-schedule")
        self.fill_field("Python code", f"def rate(t, allowance, peak):\n    {function_body}")
        self.click_button("Race it")

    def write_answer(self, text):
        self.show_slot("hand-in")
        self.fill_field("Task 1", text)

    def enter_student_id(self, student_id):
        self.show_slot("hand-in")
        self.fill_field("Name or student ID", student_id)

    def submit_owner_id(self, student_id):
        """Submit the ID that restoring or discarding an autosave asks for."""
        field = self.dialog.get_by_label("Name or ID in that work")
        field.fill(student_id)
        field.press("Enter")

    def start_challenge(self, student_id):
        self.show_slot("tuning")
        self.fill_field("Name or student ID", student_id, "tuning")
        self.click_button("Use this ID")
        self.wait_for_result("tuning")

    def run_range_attempt(self):
        with self.expect_paint("run_range_attempt"):
            self.click_button("Run the range test")

    def run_training_attempt(self, peak):
        self.get_field("Training run").check()
        self.get_field("Plan").select_option("warmup-cosine")
        self.fill_field("Peak rate", str(peak))
        with self.expect_paint("run_attempt"):
            self.click_button("Train this run")

    def submit_recipe(self):
        self.click_button("Hand in this recipe")
        with self.expect_paint("submit_recipe"):
            self.click_dialog_button("Hand it in")

    def expect_updates_left(self, count):
        self.expect_text("tuning", f"{count:,} of 8,000 updates left")
