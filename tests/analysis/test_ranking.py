import schedlab
from schedlab.analysis.ranking import rank_early_losses, rank_final_losses, rank_losses


def test_ties_and_near_ties():
    runs = schedlab.compare()
    assert rank_early_losses(runs) == (["constant", "step"], ["cosine"])
    assert rank_final_losses(runs) == (["warmup-cosine"], ["step", "cosine"])
    assert rank_losses({"a": 1.0, "b": 1.0006}, 0.0005) == (["a"], [])
