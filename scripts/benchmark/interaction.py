"""Inside a loaded page: cancelling, and memory over 1,000 comparisons."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, Playwright

from .pages import GO, find_field, open_lab_page, scroll_to, write_rows

CANCEL = """async (slot) => {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const figure = document.querySelector(`[data-slot=${slot}]`);
  while (!figure.querySelector(".status-line progress")) await frame();
  const start = performance.now();
  figure.querySelector(".status-line progress + button").click();
  await frame();
  if (figure.querySelector(".status-line progress")) throw new Error("still running");
  const shown = performance.now() - start;
  const answer = document.querySelector("[data-slot=warmup-quiz]");
  const guess = answer.querySelector("input");
  guess.value = Math.random().toFixed(6);
  guess.dispatchEvent(new Event("input", { bubbles: true }));
  answer.querySelector("button").click();
  await frame();
  while (!answer.querySelector(".verdict")) await frame();
  return [shown, performance.now() - start];
}"""
COMPARE = """async (count) => {
  const press = (name) =>
    [...document.querySelectorAll("button")].find((b) => b.textContent === name).click();
  const tick = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  for (let done = 0; done < count; done++) {
    // An input in between makes each press a gesture of its own.
    dispatchEvent(new Event("input"));
    press("Run comparison");
    while (!document.querySelector(".history li")) await tick();
    document.querySelector(".history li button:last-child").click();
    await tick();
    document.querySelector("dialog .danger").click();
    await tick();
  }
}"""


def measure_cancellation(page: Page, rounds: int) -> None:
    """Ten plans, 10,000 updates, batches of 256 from 10,000 rows."""
    scroll_to(page, "plans")
    page.get_by_label("Fifth warmup rate").fill("1")
    scroll_to(page, "own-data")
    with TemporaryDirectory() as directory:
        page.get_by_label("Open a CSV").set_input_files(
            write_rows(Path(directory, "a.csv"), 10_000)
        )
        page.get_by_text("7,500 training").wait_for()
    for box in page.get_by_role("group", name="Plans in the race").get_by_role("checkbox").all():
        box.check()
    find_field(page, "noise", "Batch size").fill("256")
    scroll_to(page, "live")
    samples = []
    for round_index in range(rounds):
        find_field(page, "live", "Allowance").fill(str(10_000 - round_index))
        page.wait_for_timeout(1500)
        samples.append(page.evaluate(CANCEL, "live"))
    report_cancelling("the largest run", samples)


def report_cancelling(what: str, samples: list[list[float]]) -> None:
    shown, free = map(median, zip(*samples))
    print(f"| cancel {what} | shown in {shown:.0f} ms; Python answers in {free:.0f} ms |")


def measure_network(page: Page, rounds: int) -> None:
    """Cancelling long network work."""
    scroll_to(page, "network-plans")
    page.get_by_text("Before training").first.wait_for()
    page.get_by_role("button", name="Train the network").click()
    page.get_by_role("button", name="Replay").wait_for()
    seed_sweeps, curves = [], []
    for _ in range(rounds):
        page.get_by_role("button", name="Was it luck?").click()
        seed_sweeps.append(page.evaluate(CANCEL, "network-plans"))
    report_cancelling("twenty seeds of the network", seed_sweeps)
    page.evaluate(GO, "challenge")
    for round_index in range(rounds):
        if round_index:
            page.get_by_role("button", name="Draw it").click()
        curves.append(page.evaluate(CANCEL, "diagnosis"))
    report_cancelling("the challenge's five curves", curves)


def measure_memory(page: Page) -> None:
    page.get_by_role("button", name="My work", exact=True).click()
    tools, done = page.context.new_cdp_session(page), 0
    for total in (50, 500, 1000):
        page.evaluate(COMPARE, total - done)
        done = total
        page.wait_for_timeout(1000)
        tools.send("HeapProfiler.collectGarbage")
        heap = tools.send("Runtime.getHeapUsage")["usedSize"] / 1e6
        python = page.workers[-1].evaluate("pythonMemory.buffer.byteLength") / 1e6
        nodes = tools.send("Memory.getDOMCounters")["nodes"]
        print(
            f"| after {total:,} comparisons | page heap {heap:.1f} MB, {nodes:,} nodes; "
            f"Python {python:.1f} MB |"
        )


def run_benchmark(playwright: Playwright, rounds: int) -> None:
    print("| measure | result |\n|---|---|")
    with open_lab_page(playwright) as page:
        measure_cancellation(page, rounds)
    with open_lab_page(playwright) as page:
        measure_network(page, rounds)
    with open_lab_page(playwright) as page:
        measure_memory(page)
