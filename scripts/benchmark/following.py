"""Input latency: drags, the network's playback, and changes of chapter."""

import time
from contextlib import nullcontext
from statistics import median, quantiles

from playwright.sync_api import Page, Playwright

from schedlab.course.chapters import CHAPTERS
from schedlab.course.figures.specs import FIGURES
from schedlab.validation import GUIDED_PEAK, NumberField

from .pages import GO, find_field, open_lab_page, scroll_to
from .throttle import get_process_group, throttle_cpu

DRAG_MOVES = 150
FRAME_SECONDS = 1 / 60
NETWORK = "network-plans"

# Notes when each frame was painted, and what one element said in it.
WATCH = """(selector) => {
  window.seen?.stop();
  const tasks = new PerformanceObserver((list) => seen.tasks.push(...list.getEntries()));
  const noted = new AbortController();
  const stop = () => { noted.abort(); tasks.disconnect(); };
  const seen = (window.seen = { inputs: [], frames: [], tasks: [], stop });
  tasks.observe({ type: "longtask" });
  addEventListener("input", ({ timeStamp, target }) =>
    seen.inputs.push([timeStamp, target.valueAsNumber / target.max]), { signal: noted.signal });
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data }) => seen.frames.push([performance.now(), data]);
  const said = () => document.querySelector(selector)?.textContent.replace(/[,…]/g, " ") ?? "";
  // Resize observers run after a frame's scripts, and a message from one arrives after its paint.
  const probe = document.body.appendChild(document.createElement("div"));
  probe.style.cssText = "position: fixed; top: 0; width: 1px; contain: strict";
  new ResizeObserver(() => port2.postMessage(said())).observe(probe);
  const frame = () => {
    probe.style.width = probe.style.width === "1px" ? "2px" : "1px";
    if (!noted.signal.aborted) requestAnimationFrame(frame);
  };
  frame();
}"""
TIMED = "(argument) => { const at = performance.now(); (ACTION)(argument); return at; }"
PRESS = "(selector) => document.querySelector(selector).click()"
SLIDE = """([slider, share]) => {
  slider.value = share * slider.max;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
}"""


def drain_log(page: Page, log: str) -> list[tuple[float, str]]:
    entries: list[tuple[float, str]] = page.evaluate(f"seen.{log}.splice(0)")
    return entries


def format_long_tasks(page: Page) -> str:
    return f"{page.evaluate('seen.tasks.length')} tasks over 50 ms"


def format_peak(field: NumberField, fraction: float) -> str:
    return f"peak {field.low * (field.high / field.low) ** fraction:.3g} "


def measure_drag(page: Page, slot: str, field: NumberField, rounds: int) -> list[float]:
    """A real pointer at 60 Hz. Each input waits for a paint of its own value or a newer one."""
    page.evaluate(WATCH, f"[data-slot={slot}] .result-header .note")
    box = find_field(page, slot, "Peak rate slider").bounding_box()
    assert box
    latencies: list[float] = []
    for round_index in range(rounds):
        fractions = [0.1 + 0.7 * step / DRAG_MOVES for step in range(DRAG_MOVES)]
        middle = box["y"] + box["height"] / 2
        path = [(box["x"] + s * box["width"], middle) for s in fractions[:: (-1) ** round_index]]
        page.mouse.move(*path[0])
        page.mouse.down()
        for point in path:
            started = time.perf_counter()
            page.mouse.move(*point)
            time.sleep(max(0.0, started + FRAME_SECONDS - time.perf_counter()))
        page.mouse.up()
        page.wait_for_timeout(2500)
        inputs, frames = drain_log(page, "inputs"), drain_log(page, "frames")
        peaks = [format_peak(field, float(fraction)) for _, fraction in inputs]
        for index, (moment, _) in enumerate(inputs):
            later = ((at, caption) for at, caption in frames if at > moment)
            shown = (at for at, caption in later if any(p in caption for p in peaks[index:]))
            latencies.append(next(shown) - moment)
    return latencies


def report_drag(page: Page, what: str, latencies: list[float]) -> None:
    worst = quantiles(latencies, n=20)[-1]
    spread = f"median {median(latencies):.0f} ms, 95th percentile {worst:.0f} ms"
    print(f"| drag on {what}, {len(latencies)} inputs | {spread}; {format_long_tasks(page)} |")


def wait_for(page: Page, action: str, argument: object, text: str) -> float:
    """Milliseconds from a JavaScript `action` to the first frame that has those words."""
    started: float = page.evaluate(TIMED.replace("ACTION", action), argument)
    found = "([at, words]) => seen.frames.find(([t, text]) => t > at && text.includes(words))"
    painted: float = page.wait_for_function(found, arg=[started, text], polling=200).json_value()[0]
    return painted - started


def measure_network(page: Page, rounds: int) -> None:
    """With numpy loaded. The frames are counted over the training and its playback."""
    scroll_to(page, NETWORK)
    page.get_by_text("Before training").first.wait_for()
    page.evaluate(WATCH, f"[data-slot={NETWORK}] .result-header .note")
    waits, rates = [], []
    for _ in range(rounds):
        drain_log(page, "frames")
        waits.append(wait_for(page, PRESS, "[data-slot=network-predict] .primary", "Training"))
        page.get_by_role("button", name="Replay").wait_for()
        times = [at for at, _ in drain_log(page, "frames")]
        seconds = (start for start in times if start + 1000 < times[-1])
        rates.append(min(sum(0 < at - start <= 1000 for at in times) for start in seconds))
    print(f"| train the network, until its first picture | {median(waits):.0f} ms |")
    print(f"| then, its worst second | {min(rates)} frames; {format_long_tasks(page)} |")
    field = FIGURES["plans"].controls["peak"]
    slider = find_field(page, NETWORK, "Peak rate slider").element_handle()
    fractions = [
        (6 + round_index % 10) / 20 for round_index in range(rounds)
    ]  # each is a stop of the slider
    firsts = []
    for fraction in fractions:
        firsts.append(wait_for(page, SLIDE, [slider, fraction], format_peak(field, fraction)))
        page.wait_for_timeout(2000)
    print(f"| move the network's peak, until its first picture | {median(firsts):.0f} ms |")
    report_drag(page, "the network", measure_drag(page, NETWORK, field, 1))


def measure_chapters(page: Page, rounds: int) -> None:
    """After one visit to each, so that their opening figures are there to be drawn."""
    page.evaluate(WATCH, ".chapter.current h2")
    waits: dict[str, list[float]] = {chapter.id: [] for chapter in CHAPTERS}
    for _ in range(rounds + 1):
        for address, found in waits.items():
            heading = (page.locator(f"#{address} h2").first.text_content() or "").split(",")[0]
            found.append(wait_for(page, GO, address, heading))
            page.wait_for_timeout(1500 if len(found) == 1 else 300)
    for name, visits in {"first opening": slice(1), "later": slice(1, None)}.items():
        slowest, where = max((median(found[visits]), address) for address, found in waits.items())
        print(f"| change of chapter, {name}: the slowest ({where}) | {slowest:.0f} ms |")


def measure_linear(page: Page, rounds: int) -> None:
    scroll_to(page, "live")
    report_drag(page, "the linear model", measure_drag(page, "live", GUIDED_PEAK, rounds))


def run_benchmark(playwright: Playwright, rounds: int, slow: bool = False) -> None:
    print("| measure | result |\n|---|---|")
    for part in (measure_linear, measure_network, measure_chapters):
        with open_lab_page(playwright) as page:
            assert page.context.browser
            with throttle_cpu(get_process_group(page.context.browser)) if slow else nullcontext():
                part(page, rounds)
