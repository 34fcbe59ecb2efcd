"""The worker that runs a learner's code."""

import re


def test_errors_and_stopped_loop_leave_history_intact(lab):
    lab.run_comparison()
    lab.run_schedule_code("return pek")
    lab.expect_text("custom-schedule", "Line 2: NameError")
    lab.run_schedule_code("return peak - t / 100")
    lab.expect_text("custom-schedule", "update 22 (t = 21)")
    lab.run_schedule_code("while True: pass")
    lab.expect_text("custom-schedule", "Running your code")
    lab.run_comparison()
    lab.show_slot("custom-schedule")
    lab.click_button("Stop code", "custom-schedule")
    lab.expect_text("custom-schedule", re.compile("you stopped it|endless loop"))
    lab.run_schedule_code("return peak")
    lab.expect_text("custom-schedule", "in the race")
    assert len(lab.download_history()["runs"]) == 8


def test_infinite_loop_times_out_without_blocking_other_editors(lab):
    lab.run_schedule_code("return peak")
    lab.expect_text("custom-schedule", "in the race")
    lab.page.evaluate("() => { new BroadcastChannel('loop').onmessage = () => hasLoop = true; }")
    code = "import js; js.BroadcastChannel.new('loop').postMessage(1)\nwhile True: pass"
    lab.fill_field("Python code", code, "practice")
    with lab.suspend_timers(min_delay_ms=10_000, elapsed_ms=10_000):
        lab.click_button("Check my code")
        lab.page.wait_for_function("window.hasLoop")
        lab.show_slot("live")
        lab.fill_field("Allowance", "50")
        lab.expect_text("live", "allowance 50,")
    lab.expect_text("practice", "may have an endless loop")


def test_code_runs_after_out_of_memory(lab):
    lab.run_schedule_code("blocks = []\n    while True: blocks.append(bytes(50_000_000))")
    lab.expect_text("custom-schedule", re.compile("ran out of memory|endless loop"))
    lab.run_schedule_code("return peak")
    lab.expect_text("custom-schedule", "in the race")


def test_unseeded_random_differs_between_snapshot_starts(open_warm_lab):
    outputs = set()
    for _ in range(3):
        lab = open_warm_lab()
        lab.run_schedule_code("import random; t or print(random.random()); return peak")
        outputs.add(lab.get_slot("custom-schedule").locator("pre").inner_text())
        lab.page.close()
    assert len(outputs) == 3
