"""Verify one run's record: rates, check times, weights, losses, best check, stop and work."""

from schedlab.history.records import RunRecord
from schedlab.optim.early_stopping import EarlyStopping, is_patience_exhausted
from schedlab.training.loop import GradientDescent
from schedlab.training.run import Run

from .replay import Replay
from .rerun import (
    MAX_DEVIATION,
    REJECTION_REASONS,
    count_attempted_updates,
    find_excess_deviation,
    list_deviations,
)
from .tolerance import (
    RELATIVE_TOLERANCE,
    MismatchError,
    require_all_close,
    require_close,
    require_equal,
    require_loss,
)


def verify_run(record: RunRecord, run: Run, rerun: Run) -> int | None:
    """Raise MismatchError at the first invalid field of `record`, which `run` was restored from.

    Return the first update at which rounding makes `run` deviate from `rerun`, if there is one.
    """
    _verify_planned_rates(record, run)
    _verify_check_times(run)
    deviations = list_deviations(run, rerun)
    is_reproduced = all(each.size <= RELATIVE_TOLERANCE for each in deviations)
    if run.model.saves_all_weights and any(check.weights is None for check in run.checks):
        raise MismatchError("checks must each have their weights")
    is_replayable = run.model.is_quadratic and run.optimiser_config.is_plain_sgd
    if is_replayable and (run.settings.uses_line_search or not is_reproduced):
        replay = Replay(run)
        replay.verify_updates()
        _verify_stop_reason(run, replay)
        require_equal("searches length", len(run.searches), len(replay.searches))
        # Every interval is verified, so a search may converge a few updates earlier or later.
        deviations = [each for each in deviations if each.field.endswith(("_loss", "].weights"))]
    else:
        _verify_rates(run, rerun if is_reproduced else None)
        if not is_reproduced:
            _verify_check_losses(run)
            _verify_stop_reason(run, None)
            if found := find_excess_deviation(run, rerun, deviations):
                raise MismatchError(f"{found.field} is {found.actual}, expected {found.expected}")
    _verify_derived_fields(record, run)
    return next((each.update for each in deviations if each.size > MAX_DEVIATION), None)


def _verify_planned_rates(record: RunRecord, run: Run) -> None:
    actual, expected = record["planned_rates"], run.settings.planned_rates
    if (actual is None) != (expected is None):
        raise MismatchError(f"planned_rates must be {'null' if expected is None else 'a list'}")
    require_all_close("planned_rates", actual or (), expected or (), 1e-15 * run.settings.peak)
    if record["updates"] != run.updates:
        raise MismatchError(f"updates is {record['updates']}, but there are {run.updates} rates")
    if run.updates > run.settings.allowance:
        raise MismatchError(f"updates is {run.updates}, more than the allowance")


def _verify_check_times(run: Run) -> None:
    expected = list(range(0, run.updates + 1, run.model.check_interval))
    if run.finished and expected[-1] != run.updates:
        expected.append(run.updates)
    for index, (check, update) in enumerate(zip(run.checks, expected)):
        require_equal(f"checks[{index}].update (check time)", check.update, update)
    require_equal("checks length (check times)", len(run.checks), len(expected))


def _verify_rates(run: Run, matching_rerun: Run | None) -> None:
    """The rates must follow from the recorded searches, or from the scheduler and the checks."""
    if run.settings.uses_line_search:
        # Each update has a search, which ends on its rate. The work is counted from the searches.
        require_equal("searches length", len(run.searches), count_attempted_updates(run))
        for t, (rate, search) in enumerate(zip(run.rates, run.searches)):
            expected = search.trials[-1].rate if search.trials else "a trial"
            require_equal(f"rates[{t}]", rate, expected)
        if matching_rerun:
            abs_tol = MAX_DEVIATION * max(run.rates, default=0)
            require_all_close("rates", run.rates, matching_rerun.rates, abs_tol)
        return
    require_equal("searches length", len(run.searches), 0)
    state = GradientDescent(run.settings, run.weights, run.dataset.tolerance)
    for check in run.checks:
        state.checks.append(check)
        count = min(run.model.check_interval, run.updates - state.updates)
        state.rates += state.scheduler.get_next_rates(state, count)
    require_all_close("rates", run.rates, state.rates, 1e-15 * run.settings.peak)


def _verify_check_losses(run: Run) -> None:
    for index, check in enumerate(run.checks):
        if check.weights is not None:
            for name, split in (("train_loss", run.dataset.train), ("dev_loss", run.dataset.dev)):
                field = f"checks[{index}].{name}"
                require_loss(field, getattr(check, name), run.model, split, check.weights)


def _verify_stop_reason(run: Run, replay: Replay | None) -> None:
    """Without `replay`, only the comparison with the rerun verifies a rejected update."""
    settings, interval, expected = run.settings, run.model.check_interval, "unfinished"
    stopping = EarlyStopping(run.checks[0].dev_loss, run.dataset.tolerance)
    for check in run.checks[1:]:
        stopping.record_loss(check.dev_loss)
        can_stop = check.update % interval == 0 and check.update < settings.allowance
        if can_stop and is_patience_exhausted(stopping.bad_check_count, settings.patience):
            if check.update < run.updates:
                raise MismatchError(f"stop_reason should be patience, at update {check.update}")
            expected = "patience"
    if run.updates == settings.allowance:
        expected = "allowance"
    elif expected == "unfinished" and run.stop_reason in REJECTION_REASONS:
        expected = replay.attempt_rejected_update() if replay else run.stop_reason
    require_equal("stop_reason", run.stop_reason, expected)


def _verify_derived_fields(record: RunRecord, run: Run) -> None:
    actual, best = record["best"], run.best
    require_equal("best.update", actual["update"], best.update)
    require_close("best.dev_loss", actual["dev_loss"], best.dev_loss)
    require_all_close("best.weights", actual["weights"], best.weights)
    if run.checks[-1].update == run.updates:
        require_all_close("last_weights", run.weights, run.checks[-1].weights)
    initial_loss = run.checks[0].train_loss
    with run.model.suppress_fp_warnings():
        final_loss = float(run.train_objective.value(run.weights))
    if "unstable" in record and abs(final_loss - initial_loss) > RELATIVE_TOLERANCE * initial_loss:
        require_equal("unstable", record["unstable"], final_loss > initial_loss)
    for name, count in run.work._asdict().items():
        require_equal(f"work.{name}", record["work"].get(name, count), count)
