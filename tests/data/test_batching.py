import schedlab
from schedlab.data.batching import BatchSampler


def test_epochs_cover_rows_and_reshuffle():
    sampler = BatchSampler(16, 5, seed=0)
    first, second = (
        [i for t in epoch for i in sampler.get_indices(t)] for epoch in (range(4), range(4, 8))
    )
    assert sorted(first) == sorted(second) == list(range(16))
    assert first != second
    assert sampler.count_visits(6) == 16 + 10
    assert BatchSampler(16, 5, seed=1).get_indices(0) != first[:5]


def test_methods_share_batches():
    constant, step = schedlab.compare(["constant", "step"], batch_size=2)
    assert constant.checks[:21] == step.checks[:21]


def test_decay_beats_constant_on_small_batches():
    for batch_seed in range(20):
        constant, *decaying = schedlab.compare(batch_size=2, batch_seed=batch_seed)
        assert constant.checks[-1].train_loss > max(run.checks[-1].train_loss for run in decaying)
