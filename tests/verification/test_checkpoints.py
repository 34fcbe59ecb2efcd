"""A selected or sealed loss is reported only if training on the student's data produces it."""

from dataclasses import replace

import pytest
from submissions import add_selection, convert_to_version, make_submission
from support import find_mismatch, get_verification, perturb_fourth_digit, set_at_path

import schedlab
from schedlab import Dataset, generate
from schedlab.course.seeds import PER_STUDENT, get_student_seed
from schedlab.data.synthetic import generate_sealed_split

for_each_version = pytest.mark.parametrize("version", [1, 2])
TRUE_LINE = [-0.25, 0.7, 0, 0, 0, 0, 0, 0]


def get_reported_losses(result):
    return result.selected_dev_loss, result.first_sealed_loss


def get_recorded_losses(history):
    student = history["student"]
    return student["selection"]["dev_loss"], student["frozen_looks"][0]["sealed_loss"]


def forge_weights(checkpoint, weights=TRUE_LINE):
    """Set weights that no run produced, with their true losses."""
    checkpoint.update(weights=weights, dev_loss=generate().dev.loss.value(weights))
    if "sealed_loss" in checkpoint:
        checkpoint["sealed_loss"] = generate_sealed_split(generate()).loss.value(weights)


def generate_assigned_data(student):
    data = generate(get_student_seed(student))
    return replace(data, source={**data.source, "assigned": True})


@for_each_version
@pytest.mark.parametrize("is_cleared", [False, True])
@pytest.mark.parametrize("method", ["cosine", "reduce-on-plateau", "backtracking"])
def test_valid_checkpoint_is_confirmed(version, is_cleared, method):
    history = add_selection(make_submission(schedlab.compare([method, "step"])))
    if is_cleared:
        history["runs"] = []
    result = get_verification(convert_to_version(version, history), 18)
    assert (result.mismatches, get_reported_losses(result)) == ([], get_recorded_losses(history))


@for_each_version
@pytest.mark.parametrize("is_cleared", [False, True])
@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("cosine", {"batch_size": 3, "batch_seed": 2}),
        ("cosine", {"floor": 0.5}),
        (lambda t, allowance, peak: peak / (1 + t / 9), {}),
    ],
    ids=["batches", "floor", "custom"],
)
def test_options_omitted_by_version_1_never_fail(version, is_cleared, method, options):
    history = add_selection(make_submission(schedlab.compare([method], **options)))
    if is_cleared:
        history["runs"] = []
    result = get_verification(convert_to_version(version, history))
    is_incomplete = is_cleared and version == 1
    assert result.mismatches == []
    assert get_reported_losses(result) == (
        (None, None) if is_incomplete else get_recorded_losses(history)
    )
    assert is_incomplete == any("settings are incomplete" in note for note in result.notes)


def test_reused_version_1_number_is_not_trusted():
    cleared = add_selection(make_submission(schedlab.compare(batch_size=2)))
    history = make_submission([*schedlab.compare(), *schedlab.compare(batch_size=2)])
    history["runs"][4:] = []
    history["student"]["frozen_looks"] = cleared["student"]["frozen_looks"]
    result = get_verification(convert_to_version(1, history))
    assert (result.mismatches, result.first_sealed_loss) == ([], None)


@for_each_version
@pytest.mark.parametrize("field", ["selection", "frozen_looks[0]"])
def test_forged_weights_fail(version, field):
    history = add_selection(make_submission(schedlab.compare()))
    student = history["student"]
    forge_weights(student["selection"] if field == "selection" else student["frozen_looks"][0])
    result = get_verification(convert_to_version(version, history))
    assert result.mismatches[0].startswith(f"student.{field}.weights")
    assert get_reported_losses(result) == (None, None)


@for_each_version
@pytest.mark.parametrize(
    "overrides",
    [
        {},
        {"comparison": 42},
        {"comparison": None},
        {"incomplete": True},
        {"method": "custom", "incomplete": True},
        {"method": "exact", "peak": 77, "allowance": 20, "update": 9999},
        {"peak": 1.7, "method": "cosine", "update": 200},
        {"update": 44},
    ],
)
def test_forged_losses_are_never_reported(version, overrides):
    history = add_selection(make_submission(schedlab.compare()))
    history["runs"] = []
    for checkpoint in (history["student"]["selection"], *history["student"]["frozen_looks"]):
        forge_weights(checkpoint)
        checkpoint.update(overrides)
    result = get_verification(convert_to_version(version, history))
    assert get_reported_losses(result) == (None, None)
    assert result.mismatches or "loss is left out" in result.notes[-1]


@for_each_version
@pytest.mark.parametrize("large_rate", [30, 300, 1e4, 1e8])
def test_jump_behind_large_rates_is_never_reported(version, large_rate):
    def get_rate(t, allowance, peak):
        return 0.9 if t < 995 else large_rate

    history = make_submission(schedlab.compare([get_rate], allowance=1000))
    run, data = history["runs"][0], generate()
    last = run["checks"][-1]
    forge_weights(last, schedlab.spectrum(Dataset(data.dev, data.dev)).optimum.tolist())
    last["train_loss"] = data.train.loss.value(last["weights"])
    run.update(last_weights=last["weights"], unstable=False)
    run["best"] = {name: last[name] for name in run["best"]}
    result = get_verification(convert_to_version(version, add_selection(history)))
    assert get_reported_losses(result) == (None, None)
    if large_rate <= 300:
        assert result.mismatches[0].startswith("runs[0].checks[200].weights")
    else:
        assert "unchecked from update 1000" in result.notes[0]


@for_each_version
def test_budget_below_its_sessions_fails(version):
    history = make_submission(schedlab.compare())
    history["budget"]["sittings"]["page-b"] = {"runs": 400}
    assert "sittings add up to 404" in find_mismatch(convert_to_version(version, history))


@pytest.mark.parametrize("is_cleared", [False, True])
@pytest.mark.parametrize("width", [8, 16])
def test_network_checkpoint_is_retrained(is_cleared, width):
    options = {"model": "network", "width": width, "optimiser": "adam"}
    runs = schedlab.compare("cosine", peak=0.01, allowance=75, **options)
    history = add_selection(make_submission(runs))
    if is_cleared:
        history["runs"] = []
    assert get_reported_losses(get_verification(history, 18)) == get_recorded_losses(history)
    set_at_path(history, ("student", "frozen_looks", 0, "sealed_loss"), perturb_fourth_digit)
    assert "sealed_loss" in find_mismatch(history)


@for_each_version
def test_corrected_id_passes_with_a_note(version):
    runs = [
        *schedlab.compare(data=generate_assigned_data("s123")),
        *schedlab.compare(data=generate_assigned_data("s1234")),
    ]
    history = make_submission(runs, "s1234")
    history["datasets"] = {
        name: {**data, "source": {**data["source"], "assigned": True}}
        for name, data in history["datasets"].items()
    }
    add_selection(add_selection(history, run=0), run=4)
    result = get_verification(convert_to_version(version, history), PER_STUDENT)
    assert result.mismatches == []
    assert f"not this student's ({get_student_seed('s123')})" in result.notes[0]
    assert result.first_sealed_loss == history["student"]["frozen_looks"][1]["sealed_loss"]
    result = get_verification(
        convert_to_version(version, add_selection(history, run=0, look=False)), PER_STUDENT
    )
    assert (result.mismatches, result.selected_dev_loss) == ([], None)


@pytest.mark.parametrize("data", [generate(3), generate(18, noise=0)])
def test_losses_on_other_data_are_omitted(data):
    result = get_verification(add_selection(make_submission(schedlab.compare(data=data))), 18)
    assert (result.mismatches, get_reported_losses(result)) == ([], (None, None))
    assert "not on the course's data" in result.notes[-1]
