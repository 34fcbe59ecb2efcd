import pytest

from schedlab.handlers.manifest import build_manifest
from schedlab.models.registry import MODEL_REGISTRY
from schedlab.optim.line_search import LINE_SEARCHES
from schedlab.optim.optimisers import OPTIMISERS
from schedlab.optim.schedules import SCHEDULES


@pytest.mark.parametrize(
    "registry",
    [MODEL_REGISTRY, OPTIMISERS, SCHEDULES, LINE_SEARCHES],
    ids=["model", "optimiser", "schedule", "line_search"],
)
def test_new_registration_does_not_change_manifest(monkeypatch, registry):
    expected = build_manifest()
    monkeypatch.setitem(registry, "extra", next(iter(registry.values())))
    assert build_manifest() == expected


def test_offered_methods_are_registered():
    manifest = build_manifest()
    assert set(manifest["precomputed_schedules"]) <= SCHEDULES.keys()
    assert set(manifest["searches"]) <= LINE_SEARCHES.keys()
