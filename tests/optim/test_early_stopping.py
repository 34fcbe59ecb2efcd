import schedlab
from schedlab.optim.early_stopping import EarlyStopping, is_patience_exhausted


def record_losses(losses):
    stopping, counts = EarlyStopping(0.9), []
    for loss in losses:
        stopping.record_loss(loss)
        counts.append(stopping.bad_check_count)
    return counts, stopping.best_loss


def test_small_improvements_count_as_bad_checks():
    assert record_losses([0.8998, 0.8997, 0.8996]) == ([1, 2, 3], 0.9)
    assert is_patience_exhausted(3, 3)


def test_large_improvement_resets_count():
    assert record_losses([0.8998, 0.8997, 0.8994]) == ([1, 2, 0], 0.8994)


def test_early_stop_keeps_last_weights():
    run = schedlab.run("cosine", patience=3)
    assert (run.stop_reason, run.updates, run.best.update) == ("patience", 50, 45)
    assert run.weights == run.checks[-1].weights != run.best.weights
    assert len(run.settings.planned_rates) == 200


def test_allowance_takes_precedence_over_patience():
    stop = schedlab.run("constant", patience=3).updates
    assert schedlab.run("constant", patience=3, allowance=stop).stop_reason == "allowance"
    assert schedlab.run("constant", patience=3, allowance=stop + 1).stop_reason == "patience"
