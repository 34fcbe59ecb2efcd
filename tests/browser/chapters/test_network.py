import pytest
from accessibility import find_violations
from lab_page import WITH_MOTION
from playwright.sync_api import expect
from static_host import RUNTIME_FILES
from support import get_verification

from schedlab.course.figures.specs import FIGURES
from schedlab.course.seeds import get_student_seed

FIRST_SLOT = "network-plans"
# Each later figure's slot, its tab if the slot has two, and the correct prediction.
FIGURE_CASES = {
    "warmup": ("network-rescue", "Warmup", "warmup-cosine"),
    "clipping": ("network-rescue", "Clipping", "clipped"),
    "sharpness": ("network-sharpness", None, "edge"),
    "noise": ("network-decay", "Small batches", "cosine"),
    "low-peak": ("network-decay", "A low peak", "constant"),
    "optimisers": ("network-peaks", "By optimiser", "lower"),
    "batches": ("network-peaks", "By batch size", "lower"),
    "range": ("network-range", None, "dips"),
}
# Returns the text of the controls when the first partial result appears.
DRAG_UNTIL_TRAINING = """(slider) => new Promise((resolve) => {
    const timer = setInterval(() => {
        const caption = slider.closest(".panel").querySelector(".result-header .note").textContent;
        if (caption.startsWith("Training at peak")) {
            clearInterval(timer);
            return resolve(slider.closest(".controls").textContent);
        }
        slider.value = slider.max * (0.3 + 0.4 * Math.random());
        slider.dispatchEvent(new Event("input", { bubbles: true }));
    }, 5);
})"""


def train_first_figure(lab):
    with lab.expect_paint("run_figure"):
        lab.click_button("Train the network")


def train_figure(lab, figure_id, prediction=None):
    """Train the figure `figure_id`, and return its slot."""
    slot, tab, _ = FIGURE_CASES[figure_id]
    lab.show_slot(slot)
    if tab:
        lab.get_field(tab, slot).check()
    lab.expect_text(slot, "Before training")
    if prediction:
        lab.get_field(FIGURES[figure_id].choices[prediction], slot).check()
    with lab.expect_paint("run_figure"):
        lab.click_button("Train", slot)
    return slot


def get_decision_surfaces(lab):
    canvases = lab.get_slot(FIRST_SLOT).locator(".decision-surface canvas")
    return canvases.evaluate_all("(all) => all.map((canvas) => canvas.toDataURL())")


def test_first_figure_animates_replays_and_records(open_warm_lab):
    lab = open_warm_lab(media=WITH_MOTION)
    lab.show_result(FIRST_SLOT)
    expect(lab.frame.locator("#network button").first).to_have_text("Train the network")
    initial_surfaces = get_decision_surfaces(lab)
    assert (len(initial_surfaces), len(set(initial_surfaces))) == (4, 1)
    lab.get_field("Step", "network-predict").check()
    train_first_figure(lab)
    expect(lab.get_slot(FIRST_SLOT).locator(".verdict")).to_be_visible()
    lab.expect_text(FIRST_SLOT, "You picked “Step”: not this time.")
    expect(lab.get_field("Cosine", "network-predict")).to_be_disabled()
    assert len({*get_decision_surfaces(lab), *initial_surfaces}) == 5

    lab.click_button("Replay")
    lab.click_button("Pause")
    expect(lab.get_button("Play")).to_be_visible()
    lab.fill_field("Update", "0", FIRST_SLOT)
    expect(lab.get_slot(FIRST_SLOT).get_by_text("loss 2.53")).to_have_count(4)
    assert get_decision_surfaces(lab) == initial_surfaces

    with lab.expect_paint("run_figure"):
        lab.fill_field("Peak rate", "0.05", FIRST_SLOT)
    lab.expect_text(FIRST_SLOT, "peak 0.05,")
    lab.record_runs(FIRST_SLOT)
    history = lab.download_history()
    assert [run["peak"] for run in history["runs"]] == [0.05] * 4
    assert history["student"]["scenes"] == {"plans": {"first": "step", "last": "step", "count": 1}}
    assert get_verification(history).mismatches == []
    lab.show_slot("checklist")
    lab.expect_text("checklist", "1 prediction")


def test_drag_shows_partial_runs_and_then_completes(lab):
    lab.show_result(FIRST_SLOT)
    train_first_figure(lab)
    lab.wait_for_result(FIRST_SLOT)
    controls_text = lab.get_field("Peak rate slider", FIRST_SLOT).evaluate(DRAG_UNTIL_TRAINING)
    assert " of 1,000" in controls_text and "1,000 of 1,000" not in controls_text
    lab.expect_text(FIRST_SLOT, f"peak {lab.get_field('Peak rate', FIRST_SLOT).input_value()},")
    expect(lab.get_slot(FIRST_SLOT).locator(".findings")).to_be_visible()
    lab.record_runs(FIRST_SLOT)
    assert get_verification(lab.download_history()).mismatches == []


@pytest.mark.parametrize("slot", dict.fromkeys(slot for slot, *_ in FIGURE_CASES.values()))
def test_figure_checks_prediction_and_records_valid_runs(lab, slot):
    predictions = {name: case[2] for name, case in FIGURE_CASES.items() if case[0] == slot}
    for figure_id, prediction in predictions.items():
        train_figure(lab, figure_id, prediction)
        expect(lab.get_slot(slot).locator(".verdict.good")).to_be_visible()
        lab.record_runs(slot)
        lab.expect_text(slot, "Recorded as comparison")
    history = lab.download_history()
    recorded = {name: tries["first"] for name, tries in history["student"]["scenes"].items()}
    assert recorded == predictions
    assert len(history["runs"]) == sum(len(FIGURES[name].labels) for name in predictions)
    assert get_verification(history).mismatches == []


def test_dead_units_seed_sweep_and_invalid_peak(lab):
    slot = train_figure(lab, "warmup")
    unit_maps = lab.get_slot(slot).locator(".units").all()
    without_warmup, with_warmup = (each.locator(".dead").count() for each in unit_maps)
    assert without_warmup > with_warmup
    lab.expect_text(slot, f"Dead units: {without_warmup} and {with_warmup}, of 32.")

    peak = lab.get_field("Peak rate", slot)
    valid_peak = peak.input_value()
    expect(lab.get_button("Record these runs", slot)).to_be_enabled()
    peak.fill("abc")
    for name in ("Record these runs", "Was it luck?"):
        lab.click_button(name, slot)
        expect(peak).to_be_focused()
    assert lab.download_history()["runs"] == []
    peak.fill(valid_peak)

    with lab.expect_paint("run_seed_sweep"):  # recording in between must not lose or repeat it
        lab.click_button("Was it luck?", slot)
        lab.click_button("Back to your run", slot)
        with lab.expect_paint("run_comparison"):
            lab.click_button("Record these runs", slot)
        lab.click_button("Was it luck?", slot)
    lab.expect_text(slot, "The same scene on 20 seeds")
    lab.expect_text(slot, "of 20 seeds: The run with warmup has fewer dead units.")
    history = lab.download_history()
    assert (history["budget"]["runs"], history["budget"]["looked_at_runs"]) == (2, 2 + 2 * 20)
    assert get_verification(history).mismatches == []
    peak.fill("0.1")
    lab.expect_text(slot, "peak 0.1,")
    expect(lab.get_slot(slot)).not_to_contain_text("of 20 seeds")


def test_long_seed_sweep_yields_to_cancel_recording_and_other_figure(lab):
    slot = train_figure(lab, "optimisers")
    budget = lab.download_history()["budget"]
    lab.click_button("Was it luck?", slot)
    lab.click_button("Cancel", slot)
    expect(lab.get_slot(slot).locator("progress")).to_have_count(0)
    assert lab.download_history()["budget"] == budget

    lab.click_button("Was it luck?", slot)
    lab.expect_text(slot, "of 20 seeds. Each seed")  # a partial result
    lab.click_button("Back to your run", slot)
    with lab.expect_paint("run_comparison"):
        lab.click_button("Record these runs", slot)
    lab.click_button("Was it luck?", slot)
    lab.expect_text(slot, "of 20 seeds. Each seed")
    train_figure(lab, "sharpness")
    assert "run_seed_sweep" not in lab.get_painted_requests()
    history = lab.download_history()
    assert (budget["looked_at_runs"], history["budget"]["runs"]) == (36, 4)
    assert get_verification(history).mismatches == []


def test_click_during_download_waits_for_numpy(lab, warm_host):
    warm_host.stalled = RUNTIME_FILES["numpy"]
    lab.show_slot(FIRST_SLOT)
    lab.expect_text(FIRST_SLOT, "Downloading numpy")
    lab.get_button("Train the network").dblclick()
    with lab.expect_paint("run_figure"):
        warm_host.release.set()
    lab.expect_text(FIRST_SLOT, "Final development loss")
    assert lab.download_history()["budget"]["looked_at_runs"] == 4


def test_per_student_seed(open_course):
    lab = open_course('seed = "per-student"')
    lab.show_slot(FIRST_SLOT)
    lab.expect_text(FIRST_SLOT, "needs your student ID")
    lab.fill_field("Your student ID", "s123456", FIRST_SLOT)
    lab.click_button("Use this ID", FIRST_SLOT)
    lab.wait_for_result(FIRST_SLOT)
    train_first_figure(lab)
    lab.expect_text(FIRST_SLOT, f"start seed {get_student_seed('s123456')}")
    lab.record_runs(FIRST_SLOT)
    assert get_verification(lab.download_history(), "per-student").mismatches == []


def test_keyboard_on_small_dark_phone(open_warm_lab):
    lab = open_warm_lab(viewport=(320, 568), media={"color_scheme": "dark"})
    lab.show_result(FIRST_SLOT)
    with lab.expect_paint("run_figure"):
        lab.get_button("Train the network").press("Enter")
    expect(lab.get_slot(FIRST_SLOT).locator(".decision-surface").first).to_be_in_viewport(ratio=1)
    lab.get_field("Update", FIRST_SLOT).press("ArrowLeft")
    lab.expect_text(FIRST_SLOT, "975 of 1,000")
    lab.expect_text(train_figure(lab, "clipping"), "diverged")
    lab.show_result("network-peaks")
    assert lab.get_scroll_width() <= 320
    assert find_violations(lab.page) == []
