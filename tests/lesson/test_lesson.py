"""The lesson is static text, so these tests compare its numbers with computed ones."""

import pytest
from support import ROOT, read_lesson

import schedlab
from schedlab import validation as fields
from schedlab.analysis.ranking import NEAR_TIE_FRACTION
from schedlab.course.seeds import find_lesson_violation
from schedlab.data.dataset import MAX_ROWS
from schedlab.data.synthetic import SEALED_X, generate_sealed_split
from schedlab.handlers.manifest import START_RATE
from schedlab.optim.early_stopping import DEFAULT_TOLERANCE
from schedlab.optim.line_search import FLAT_SLOPE_RATIO, LINE_SEARCHES


def test_lesson_numbers():
    constant, _, cosine, warmup = runs = schedlab.compare()
    warmup_rates, spectrum = warmup.rates, schedlab.spectrum()
    fastest = spectrum.eigenvalues[-1]
    expected = {
        "guided": [
            f"only {sum(find_lesson_violation(seed) is None for seed in range(300))} show",
            f"at {cosine.checks[-1].dev_loss:.4f}",
            f"Constant ends at {constant.checks[-1].dev_loss:.4f}",
            f"about {constant.best.dev_loss:.5f}",
            f"features are {', '.join(f'{value:g}' for value in schedlab.features(0))}",
            f"falls smoothly from {cosine.rates[0]:g} to {cosine.rates[-1]:g}",
            f"{warmup_rates[0]:.2f} at the first, {warmup_rates[4]:.2f} at the fifth",
            f"{warmup_rates[9]:.2f} at the tenth",
            f"Step drops after {schedlab.planned_rates('step', allowance=100).count(0.2)}",
            f"more than {DEFAULT_TOLERANCE} below",
            f"= {sum(run.work.fitting_visits for run in runs):,}",
            f"makes {len(constant.checks)} checks",
            f"16 development points: {constant.work.dev_evaluations}",
        ],
        "hand-in": [f"{len(SEALED_X)} fresh"],
        "line-search": [
            f"c1 is {fields.C1.default}",
            {1e-6: "under a millionth"}[FLAT_SLOPE_RATIO],
        ],
        "why": [
            f"= {fastest:.3f}$",
            f"multiplied by {1 - 0.2 * fastest:.1f}",
            f"factor is −{1.05 * fastest - 1:.1f}",
            f"= {spectrum.limit:.4f}$",
            f"= {spectrum.eigenvalues[0]:.2f}$",
            f"both {DEFAULT_TOLERANCE} and {NEAR_TIE_FRACTION:.0%}",
            f"tests {len(schedlab.rate_map().peaks)}",
        ],
        "experiment": [
            f"{fields.ALLOWANCE.low} to {fields.ALLOWANCE.high:,}",
            f"up to {MAX_ROWS:,} rows",
        ],
    }
    for chapter, phrases in expected.items():
        assert [phrase for phrase in phrases if phrase not in read_lesson(chapter)] == []


def test_answer_key_numbers():
    constant, _, _, warmup = schedlab.compare()
    bias_gradient = constant.dataset.train.loss.gradient([0] * 8)[0]
    phrases = [
        f"tie ({constant.checks[1].dev_loss:.5f})",
        f"leads ({warmup.checks[-1].dev_loss:.5f})",
        f"gradient is {bias_gradient:.4f}",
        f"to −{0.2 * bias_gradient:.4f}",
        f"warmup-cosine at {schedlab.run('warmup-cosine', patience=3).updates}",
        f"constant is best ({schedlab.run('constant', peak=0.02).checks[-1].dev_loss:.5f})",
        f"scores {generate_sealed_split(constant.dataset).loss.value(constant.best.weights):.4f}",
    ]
    text = " ".join((ROOT / "docs" / "teaching.md").read_text(encoding="utf-8").split())
    assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.parametrize("allowance", [100, 200])
def test_rounding_error_ends_in_slowest_direction(allowance):
    for seed in range(20):
        run = schedlab.run("cosine", peak=2, seed=seed, allowance=allowance)
        split = schedlab.split_by_direction(run)
        assert split.measured.max(axis=0).argmax() == 7  # the fastest direction diverges
        assert split.measured[-1, 0] > 0.99 * split.measured[-1].sum()


def test_only_constant_diverges_above_limit():
    assert [run.unstable for run in schedlab.compare(peak=1.05)] == [True, False, False, False]


def get_backtracking_win_rate(start_rate):
    def count_updates(start, method):
        path = schedlab.minimise(schedlab.Bowl(), start, method, peak=start_rate, allowance=100)
        return path.descent.updates

    starts = [(a + 0.5, b + 0.5) for a in range(-10, 10) for b in range(-6, 6)]
    wins = [
        count_updates(start, "backtracking") < count_updates(start, "exact") for start in starts
    ]
    return sum(wins) / len(wins)


def test_backtracking_win_rate_depends_on_start_rate():
    assert 0 < get_backtracking_win_rate(START_RATE) < 0.25
    assert get_backtracking_win_rate(0.2) > 0.75


def test_line_searches_beat_cosine_per_update():
    cosine, *searches = schedlab.compare(["cosine", *LINE_SEARCHES])
    for run in searches:
        assert run.checks[10].train_loss < cosine.checks[-1].train_loss
