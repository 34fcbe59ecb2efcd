import json
import runpy
from copy import deepcopy

import pytest
from support import ROOT, USAGE_CONTEXT, call_handler, get_verification

from schedlab.course import challenge_rules as rules
from schedlab.course.challenge import runs as training
from schedlab.course.challenge_rules import UPDATE_BUDGET, compute_score, own_problem
from schedlab.course.work_summary import format_recipe
from schedlab.handlers.challenge.review import sample_recipes
from schedlab.history.serialise import make_empty_history
from schedlab.optim.optimisers import OPTIMISERS
from schedlab.optim.schedules import SCHEDULES
from schedlab.optim.update import apply_gradient
from schedlab.plotting.report import render_report
from schedlab.training.progress import run_to_completion, train_in_chunks

EMPTY_RECORD = {"attempts": []}
STUDENT_ID, RECORD_KEY = "Ada Lovelace", "adalovelace"
PROBLEM = own_problem(STUDENT_ID)
UNIT = PROBLEM.unit
SPAN = {"optimiser": "adam", "low": 1e-5, "high": 100}
RECIPE = {"optimiser": "adam", "method": "warmup-cosine", "peak": round(0.1 / UNIT, 3)}


def make_challenge_history(record, student_id=STUDENT_ID, key=RECORD_KEY):
    history = make_empty_history()
    history["student"] |= {"id": student_id, "challenges": {key: deepcopy(record)}}
    return history


def verify_record(*arguments):
    return get_verification(make_challenge_history(*arguments))


def send_request(name, record=EMPTY_RECORD, **arguments):
    arguments |= {"problem": {"student": STUDENT_ID}, "usage_context": USAGE_CONTEXT}
    return call_handler(name, record=record, **arguments)


@pytest.fixture(scope="module")
def after_range_test():
    return send_request("run_range_attempt", span=SPAN)


@pytest.fixture(scope="module")
def after_run(after_range_test):
    return send_request("run_attempt", after_range_test["record"], recipe=RECIPE, updates=300)


@pytest.fixture(scope="module")
def after_submission(after_run):
    return send_request("submit_recipe", after_run["record"], recipe=RECIPE)


@pytest.mark.parametrize("optimiser", rules.ALLOWED_OPTIMISERS)
def test_scaled_rates_match_scaled_network(optimiser):
    recipe = {"optimiser": optimiser, "method": "cosine", "peak": 0.002, "clip": 2}
    run = training.create_recipe_run(PROBLEM._replace(unit=3.0), recipe, 40)
    config, weights = run.settings.optimiser_config, run.weights / 3
    state = config.init_state(weights)
    for t, rate in enumerate(run.settings.planned_rates):
        gradient = 3 * run.get_batch_loss(t).gradient(3 * weights)
        weights, state = apply_gradient(config, weights, gradient, state, rate, t + 1)
    run_to_completion(train_in_chunks([run]))
    # The epsilons of Adam and of clipping are not scaled, which matters for a tiny gradient.
    assert run.weights == pytest.approx(3 * weights, abs=1e-3 if optimiser == "adam" else 1e-5)


def test_new_registry_entries_stay_out_of_challenge(monkeypatch):
    expected_recipes = sample_recipes(PROBLEM)
    monkeypatch.setitem(OPTIMISERS, "new", OPTIMISERS["sgd"])
    monkeypatch.setitem(SCHEDULES, "new", SCHEDULES["constant"])
    assert sample_recipes(PROBLEM) == expected_recipes
    for key, label in (("optimiser", "optimiser"), ("method", "schedule")):
        response = send_request("run_attempt", recipe={**RECIPE, key: "new"})
        assert f"Unknown {label} 'new'" in response["error"]
    response = send_request("run_range_attempt", span={**SPAN, "optimiser": "new"})
    assert "Unknown optimiser 'new'" in response["error"]


def test_every_allowed_schedule_is_registered():
    assert set(rules.ALLOWED_SCHEDULES) <= set(SCHEDULES)


def test_problem_depends_on_normalised_id():
    assert own_problem(" ADA lovelace") == own_problem(RECORD_KEY) != own_problem("Grace")
    response = call_handler("get_challenge", problem={"student": " "}, record=EMPTY_RECORD)
    assert "Enter your name" in response["error"]


def test_practice_problems_cover_unit_range():
    units = [rules.get_practice_problem(number).unit for number in range(200)]
    assert 0.1 <= min(units) < 0.15 and 20 < max(units) <= 30
    assert not call_handler("get_challenge", problem={"practice": 1}, record=EMPTY_RECORD)["is_own"]


def test_unit_is_hidden_until_submission(after_run, after_submission):
    assert after_run["score"] is None
    assert after_run["record"]["attempts"][1]["run"]["peak"] == RECIPE["peak"]
    assert "unit" not in json.dumps(after_run)
    assert f"by {UNIT:g}." in after_submission["score"]["unit_explanation"]
    for name in ("run_random_search", "get_challenge_map"):
        assert "Hand in a recipe first" in send_request(name, after_run["record"])["error"]


def test_each_logged_loss_has_x_value(after_run):
    loss_counts = [len(attempt["losses"]) for attempt in after_run["record"]["attempts"]]
    assert [len(view["x"]) for view in after_run["attempts"]] == loss_counts


def test_repeated_attempt_is_free(after_run):
    recipe = {**RECIPE, "floor": 0.1}
    repeat = send_request("run_attempt", after_run["record"], recipe=recipe, updates=300)
    assert (repeat["is_repeat"], repeat["attempt_index"]) == (True, 1)
    assert repeat["remaining_updates"] == after_run["remaining_updates"] == UPDATE_BUDGET - 500


def test_budget_is_enforced(after_run, after_submission):
    response = send_request("run_attempt", after_run["record"], recipe=RECIPE, updates=7501)
    assert "7,500 left" in response["error"]
    for name in ("run_attempt", "submit_recipe"):
        response = send_request(name, after_submission["record"], recipe=RECIPE)
        assert "have handed in" in response["error"]


def test_range_test_rejects_reversed_limits():
    response = send_request("run_range_attempt", span={**SPAN, "low": 2, "high": 1})
    assert "must be below the highest, 1, not 2" in response["error"]


def test_diverged_attempt_costs_all_updates():
    view = send_request(
        "run_attempt", recipe={"optimiser": "sgd", "method": "constant", "peak": 100}
    )
    assert view["remaining_updates"] == UPDATE_BUDGET - 1000
    assert view["record"]["attempts"][0]["losses"][-1] == 100


def test_merging_earlier_file_keeps_all_attempts(after_range_test, after_submission):
    other = send_request("run_attempt", after_range_test["record"], recipe=RECIPE, updates=200)
    current = make_challenge_history(after_submission["record"])
    text = json.dumps(make_challenge_history(other["record"]))
    merged = call_handler("merge_work", current=current, text=text)
    record = merged["history"]["student"]["challenges"][RECORD_KEY]
    assert [attempt["updates"] for attempt in record["attempts"]] == [200, 300, 200]
    assert record["handed_in"] == after_submission["record"]["handed_in"]


def test_random_search_selects_lowest_loss(after_submission, monkeypatch):
    losses, get_final_loss = [], training.get_final_loss

    def record_final_loss(run):
        losses.append(get_final_loss(run))
        return losses[-1]

    monkeypatch.setattr(training, "get_final_loss", record_final_loss)
    summary = send_request("run_random_search", after_submission["record"])["summary"]
    assert len(losses) == 8
    assert format_recipe(sample_recipes(PROBLEM)[losses.index(min(losses))]) in summary


def test_best_peaks_scale_with_unit(after_submission):
    sweeps = send_request("get_challenge_map", after_submission["record"])["sweeps"]
    best_peaks = {sweep["id"]: sweep["best_peak"] for sweep in sweeps}
    assert 0.03 < best_peaks["adam"] * UNIT < 0.6
    assert 0.1 < best_peaks["sgd"] * UNIT**2 < 0.6


def test_valid_record_is_verified_and_reported(after_run, after_submission, monkeypatch):
    result = verify_record(after_submission["record"])
    assert result.mismatches == []
    assert result.challenge_score.score == after_submission["score"]["score"]
    monkeypatch.setattr("schedlab.plotting.report.render_blocks", lambda blocks, kind: blocks)
    blocks = render_report(make_challenge_history(after_submission["record"]), "ada.json", "pdf")
    text = " ".join(block.text for block in blocks)
    assert "Spent 500 of 8,000 updates" in text and result.challenge_score.label in text
    assert verify_record(after_run["record"]).challenge_score is None


def halve_item(container, key):
    container[key] /= 2


EDITS_BY_MESSAGE = {
    "handed_in.losses[2]": lambda record: halve_item(record["handed_in"]["losses"], 2),
    "handed_in.reference[0]": lambda record: halve_item(record["handed_in"]["reference"], 0),
    "handed_in.losses[0]": lambda record: halve_item(record["handed_in"]["recipe"], "peak"),
    "handed_in.losses length": lambda record: record["handed_in"]["losses"].pop(),
    "attempts[1] holds": lambda record: halve_item(record["attempts"][1]["losses"], -1),
    "attempts[1].losses length": lambda record: record["attempts"][1].update(updates=200),
    "attempts[1] breaks": lambda record: record["attempts"][1]["run"].update(method="exact"),
    "attempts[0] breaks": lambda record: record["attempts"][0].pop("range"),
    "the budget is": lambda record: record["attempts"][1].update(updates=7801),
}


@pytest.mark.parametrize("message", EDITS_BY_MESSAGE)
def test_edited_record_fails_verification(after_submission, message):
    record = deepcopy(after_submission["record"])
    if message.startswith("handed_in"):
        record["attempts"] = []
    EDITS_BY_MESSAGE[message](record)
    result = verify_record(record)
    assert message in result.mismatches[0]
    assert result.challenge_score is None


def test_copied_record_has_no_score(after_range_test, after_submission):
    result = verify_record(after_submission["record"], "Grace")
    assert result.challenge_score is None
    assert any("another ID" in note for note in result.notes)
    assert verify_record(after_range_test["record"], "Grace", "grace").mismatches


def test_rerun_score_ignores_recorded_chaotic_losses(monkeypatch):
    create_run = training._create_run

    def create_perturbed_run(problem, settings):
        run = create_run(problem, settings)
        run.weights = run.weights * (1 + 2**-52)  # as on a platform that rounds differently
        return run

    recipe = {"optimiser": "adam", "method": "constant", "peak": 0.1 / UNIT, "clip": 0.5 * UNIT}
    expected = send_request("submit_recipe", recipe=recipe)["record"]["handed_in"]
    with monkeypatch.context() as patch:
        patch.setattr(training, "_create_run", create_perturbed_run)
        record = send_request("submit_recipe", recipe=recipe)["record"]
    losses = record["handed_in"]["losses"]
    changed = [
        k for k, loss in enumerate(expected["losses"]) if losses[k] != pytest.approx(loss, 1e-3)
    ]
    assert len(changed) >= 3
    losses[changed[0]] = losses[changed[1]] = 1e-4  # the others differ only by rounding
    rerun = verify_record(record).challenge_rerun
    assert rerun.score == compute_score(expected)
    assert rerun.recorded == compute_score(record["handed_in"]) != rerun.score


def test_recipe_reaches_top_band_and_untuned_adam_does_not():
    script = runpy.run_path(str(ROOT / "scripts" / "challenge_bands.py"))
    bands = []
    for problem in map(own_problem, script["STUDENT_IDS"][:10]):
        recipes = [script["follow_recipe"](problem), rules.DEFAULT_RECIPE]
        bands.append(map(rules.get_band, script["compute_scores"](problem, recipes)))
    recipe_bands, untuned_bands = zip(*bands)
    assert recipe_bands.count(0) >= 8
    assert untuned_bands.count(0) <= 1


def test_recipe_code_uses_warmup_fraction():
    recipe = {**RECIPE, "clip": 1, "warmup": 0.3}
    code = call_handler("get_recipe_code", recipe=recipe, steps=20_000, warmup_fraction=0.05)
    assert "steps = 20000\n" in code and "warmup = 1000\n" in code and "clip_grad_norm_" in code
