import math
from random import Random

import pytest

import schedlab
from schedlab import generate
from schedlab.course.seeds import find_lesson_violation, get_student_seed, get_student_seed_range
from schedlab.data.synthetic import DEV_X, SEALED_X, TRAIN_X, generate_sealed_split


def test_line_matches_definition():
    data = generate()
    for split, offset, seed in ((data.train, 0.25, 36), (data.dev, 0.75, 37)):
        random = Random(seed)
        assert split.x == tuple(-1 + (i + offset) / 8 for i in range(16))
        assert split.y == tuple(0.7 * x - 0.25 + random.uniform(-0.3, 0.3) for x in split.x)


def test_spirals_match_definition():
    data = generate(7, model="network")
    splits = (
        (data.train, 14, 256),
        (data.dev, 15, 256),
        (generate_sealed_split(data), 2**33 + 7, 1024),
    )
    for split, seed, count in splits:
        random = Random(seed)
        assert (split.y, split.mean_square_target) == ((-1, 1) * (count // 2), 1)
        for i, point in enumerate(split.x):
            r = math.sqrt(random.uniform(0.02, 1))
            a = 2.5 * math.pi * r + math.pi * (i % 2)
            assert point == tuple(
                2 * r * wave(a) + random.uniform(-0.2, 0.2) for wave in (math.cos, math.sin)
            )


def test_sealed_split_is_independent():
    assert len({*TRAIN_X, *DEV_X, *SEALED_X}) == 16 + 16 + 64
    assert (
        generate_sealed_split(generate(1))
        == generate_sealed_split(generate(1))
        != generate_sealed_split(generate(2))
    )


def test_default_seed_shows_the_lesson():
    assert find_lesson_violation(18) is None
    assert sum(find_lesson_violation(seed) is None for seed in range(300)) == 23
    constant, *decaying = runs = schedlab.compare()
    finals = [run.checks[-1].dev_loss for run in decaying]
    assert round(constant.checks[-1].dev_loss, 4) == 0.0401
    assert {round(loss, 4) for loss in finals} == {0.0341}
    assert max(finals) - min(finals) < 0.0001
    assert [run.best.dev_loss for run in runs] == pytest.approx([0.02995] * 4, abs=1e-5)


@pytest.mark.parametrize("name", ["s1234567", "Zoë Ng", "学生"])
def test_student_seed_ignores_case_and_spacing(name):
    seed = get_student_seed(name)
    assert find_lesson_violation(seed) is None
    assert seed in get_student_seed_range(name)
    assert seed == get_student_seed(f" {name.upper()} ") != get_student_seed(f"{name}2")
