import math

import pytest
from playwright.sync_api import expect
from support import find_mismatch, make_csv_text

import schedlab
from schedlab.data.csv_dataset import parse_dataset
from schedlab.training.settings import PLATEAU_METHOD


@pytest.fixture
def lab(lab):
    """The lab in Experiment, with all of its controls expanded."""
    lab.show_result("live")
    for slot in ("model", "more-plans", "noise"):
        lab.expand_details(slot)
    return lab


def record_and_verify(lab):
    lab.record_runs("live")
    history = lab.download_history()
    assert find_mismatch(history) is None
    return history


def assert_same_runs(history, expected_runs):
    methods = [run["method"] for run in history["runs"]]
    assert methods == [run.settings.method for run in expected_runs]
    for run, expected in zip(history["runs"], expected_runs):
        assert run["last_weights"] == pytest.approx(expected.weights, rel=1e-9)


def test_curves_follow_drag_without_recording(lab):
    assert lab.download_history()["budget"]["looked_at_runs"] == 0
    lab.get_field("Peak rate slider").hover()
    lab.page.mouse.down()
    lab.page.mouse.move(0, 0, steps=20)
    lab.page.mouse.up()
    lab.expect_text("live", "Showing peak 0.001,")
    lab.get_field("Allowance slider").press("End")
    lab.fill_field("Allowance", "37")
    lab.expect_text("live", "allowance 37,")
    history = lab.download_history()
    assert (history["runs"], history["budget"]["runs"]) == ([], 0)
    assert history["budget"]["looked_at_runs"] >= 8
    assert_same_runs(record_and_verify(lab), schedlab.compare(peak=0.001, allowance=37))


def test_other_schedules_batches_noise_and_rejected_setting(lab):
    for checkbox in lab.get_slot("more-plans").get_by_role("checkbox").all():
        checkbox.click()
    for label, text in {
        "Warmup length": "25",
        "Floor": "0,2",
        "Batch size": "3",
        "Batch seed": "5",
        "Noise": "0.1",
        "Data seed": "9",
    }.items():
        lab.fill_field(label, text)
    lab.expect_text("live", "warmup 25, floor 0.2, batch 3, batch seed 5, data seed 9, noise 0.1")
    methods = ["linear", "exponential", "one-cycle", "cosine-restarts", "warmup-stable-decay"]
    expected_runs = schedlab.compare(
        [*methods, PLATEAU_METHOD],
        warmup=25,
        floor=0.2,
        batch_size=3,
        batch_seed=5,
        noise=0.1,
        seed=9,
    )
    assert_same_runs(record_and_verify(lab), expected_runs)
    expect(lab.get_slot("more-plans").locator("pre")).to_have_text(
        schedlab.pytorch_snippet("warmup-cosine", warmup=25, floor=0.2)
    )

    lab.fill_field("Warmup length", "150")
    lab.expect_text("live", "at most half the allowance")
    lab.expect_text("live", "Showing peak 0.2, allowance 200, stopping off, warmup 25")
    lab.expect_text("live", "Out of date")
    lab.fill_field("Warmup length", "10")
    lab.wait_for_result("live")


def test_custom_schedule_follows_controls(lab):
    lab.run_schedule_code(
        "import statistics; return statistics.fmean([peak, 0]) * (1 - t / allowance)"
    )
    lab.expect_text("custom-schedule", "in the race")
    lab.fill_field("Allowance", "50")
    lab.expect_text("live", "allowance 50,")
    methods = [
        "constant",
        "step",
        "cosine",
        "warmup-cosine",
        lambda t, allowance, peak: peak / 2 * (1 - t / allowance),
    ]
    assert_same_runs(record_and_verify(lab), schedlab.compare(methods, allowance=50))


def test_editing_code_removes_schedule_but_keeps_recorded_code(lab):
    code = "def rate(t, allowance, peak):\n    return peak / 2"
    lab.run_schedule_code("return peak / 2")
    lab.expect_text("custom-schedule", "in the race")
    lab.record_runs("custom-schedule")
    lab.fill_field("Python code", code.replace("2", "3"), "custom-schedule")
    expect(lab.get_slot("custom-schedule")).not_to_contain_text("in the race")
    lab.record_runs("custom-schedule")
    runs = lab.download_history()["runs"]
    assert [(run["code"], run["rates"][0]) for run in runs if "code" in run] == [(code, 0.1)]
    assert len(runs) == 9


def test_practice_names_mistake_and_verdict_follows_code(lab):
    lab.show_slot("hand-in")  # mounts the view that reports unsaved work
    lab.show_slot("practice")
    editor, exercise = lab.get_field("Python code", "practice"), lab.get_field("Exercise")
    exercise.select_option("finite_difference")
    lab.expect_text("practice", "def finite_difference")
    code = """def finite_difference(loss, weights, j, step):
    def at(d): return loss([w + d * (k == j) for k, w in enumerate(weights)])
    return (at(step) - at(-step)) / step"""
    editor.fill(code)
    lab.expect_text("hand-in", "not downloaded yet")
    lab.click_button("Check my code")
    lab.expect_text("practice", "2 × step apart")
    editor.fill(f"{code} / 2")
    lab.click_button("Check my code")
    lab.expect_text("practice", "Right on all")
    exercise.select_option("adam_update")
    lab.expect_text("practice", "def adam_update")
    expect(lab.get_slot("practice")).not_to_contain_text("Right on all")
    exercise.select_option("finite_difference")
    lab.expect_text("practice", "/ step / 2")
    editor.fill(f"{code} / 3")
    expect(lab.get_slot("practice")).not_to_contain_text("Right on all")


def test_network_with_adam_and_schedule_that_imports_numpy(lab):
    lab.get_field("Model").select_option("network")
    lab.get_field("Optimiser").select_option("adam")
    for label, text in {"Peak rate": "0.01", "Clip": "1", "Weight decay": "0.01"}.items():
        lab.fill_field(label, text)
    lab.run_schedule_code("import numpy as np; return peak * np.exp(-t / allowance)")
    lab.expect_text("custom-schedule", "in the race")
    lab.expect_text("more-plans", "AdamW")
    runs = record_and_verify(lab)["runs"]
    expected = schedlab.run(
        "warmup-cosine", model="network", optimiser="adam", peak=0.01, clip=1, weight_decay=0.01
    )
    assert runs[3]["checks"][4]["dev_loss"] == pytest.approx(expected.checks[4].dev_loss)
    assert runs[4]["rates"][-1] == pytest.approx(0.01 * math.exp(-0.999))
    lab.select_and_score()
    assert find_mismatch(lab.download_history()) is None


def test_uploaded_csv_trains_locally_and_survives_invalid_file(lab):
    text = make_csv_text(10_000)
    european_text = text.upper().replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    requests = []
    lab.page.on("request", lambda request: requests.append(request))
    lab.show_slot("own-data")
    lab.upload_file("Open a CSV", "mine.csv", f"\ufeffLab 4;\r\n\r\n{european_text}".encode())
    lab.expect_text("own-data", "7,500 training and 2,500 development rows")
    lab.expect_text("own-data", "patience threshold")
    assert_same_runs(record_and_verify(lab), schedlab.compare(data=parse_dataset(text)))
    assert all(request.method == "GET" and "?" not in request.url for request in requests)
    for invalid_text, cause in (
        (make_csv_text(10_001), "more than 10,000 rows"),
        (make_csv_text(9) + "2,oops\n", "Row 11: y is 'oops'"),
    ):
        lab.upload_file("Open a CSV", "bad.csv", invalid_text.encode())
        lab.expect_text("own-data", cause)
    lab.expect_text("live", "mine.csv")
