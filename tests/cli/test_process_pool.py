import os

import pytest

from schedlab.cli.process_pool import map_in_processes


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)


def test_results_are_ordered_and_prefetch_is_bounded():
    items = iter(range(100))
    results = map_in_processes(str, items, 100, repr, prefetch=3)
    assert [next(results) for _ in range(10)] == list(map(str, range(10)))
    results.close()
    assert 10 < next(items) <= 10 + 2 * 3
