"""Parsing, validation and upgrade of history files."""

import json
from functools import cache, reduce
from importlib.resources import files
from operator import getitem

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    ROOT,
    SAMPLE_V1,
    SAMPLE_V2,
    call_handler,
    find_mismatch,
    make_default_history,
    make_history,
)

import schedlab
from schedlab import InputError
from schedlab.grading.gradebook import make_gradebook_entry, serialise_gradebook
from schedlab.history.read import read_history
from schedlab.history.serialise import make_empty_history
from schedlab.verification.history import verify_history

SCHEMA = json.loads(files("schedlab.history").joinpath("schema.json").read_text())
# What version 1 required, which no later version may add to.
REQUIRED_RUN_FIELDS = (
    *("method", "peak", "allowance", "patience", "dataset", "planned_rates", "rates", "updates"),
    *("stop_reason", "checks", "last_weights", "best", "work"),
)


def assert_superset(superset, subset):
    """Every value of `subset` is in `superset`, which may have gained fields."""
    if isinstance(subset, dict):
        for key, value in subset.items():
            assert_superset(superset[key], value)
    elif isinstance(subset, list):
        for pair in zip(superset, subset, strict=True):
            assert_superset(*pair)
    else:
        assert superset == subset


@pytest.mark.parametrize("sample", [SAMPLE_V1, SAMPLE_V2], ids=["version 1", "version 2"])
def test_released_sample_loses_no_field(sample):
    saved = json.loads(sample.read_bytes())
    assert_superset(read_history(sample.read_bytes()), {**saved, "version": 3})
    merged = call_handler(
        "merge_work", current=make_empty_history(), text=json.dumps(saved), is_own=True
    )
    assert_superset(merged["history"], {**saved, "version": 3})
    assert schedlab.verify(sample) is None
    assert [run.weights for run in schedlab.load(sample)] == [
        run["last_weights"] for run in saved["runs"]
    ]


def test_load_then_save_preserves_version_3_fields(tmp_path):
    history = call_handler("open_history", text=SAMPLE_V2.read_text(encoding="utf-8"), seed=18)[
        "history"
    ]
    history["course"] = {"title": "ML 101", "seed": "per-student", "questions": {"why": "Why?"}}
    history["student"]["alternatives"] = {"answers/limit": ["0.5"]}
    (tmp_path / "in.json").write_text(json.dumps(history))
    schedlab.save(schedlab.load(tmp_path / "in.json"), tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == history


def test_published_schema_is_current_and_accepts_output():
    published = json.loads((ROOT / "docs" / "history.schema.json").read_text())
    assert published == SCHEMA
    jsonschema.Draft7Validator.check_schema(published)
    for history in (json.loads(SAMPLE_V1.read_text()), make_default_history(peak=100)):
        jsonschema.validate(history, published)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reformatted_file_reads_the_same(encoding):
    history = make_default_history()
    text = json.dumps(history, indent="\t", sort_keys=True).replace("\n", "\r\n")
    assert read_history(text.encode(encoding)) == read_history(json.dumps(history))


def test_required_fields_are_sufficient():
    full = make_history([*schedlab.compare(), *schedlab.compare(peak=0.5, patience=2)])
    minimal = {
        "format": "schedlab-history",
        "version": 1,
        "datasets": {
            "seed-18": {split: full["datasets"]["seed-18"][split] for split in ("train", "dev")}
        },
        "runs": [{name: run[name] for name in REQUIRED_RUN_FIELDS} for run in full["runs"]],
    }
    assert find_mismatch(minimal) is None
    numbers = [run["comparison"] for run in read_history(json.dumps(minimal))["runs"]]
    assert numbers == [1] * 4 + [2] * 4


@cache
def make_default_text():
    return json.dumps(make_default_history())


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        (lambda text: "", "empty"),
        (lambda text: text[:5000], "truncated"),
        (lambda text: "x,y\n1,2\n", r"not JSON \(Expecting value at line 1, column 1"),
        (lambda text: b"%PDF-1.7\n%\xe2\xe3\xcf\xd3", "A history is a .json file, not a PDF"),
        (lambda text: "[1]", "not a schedlab history"),
        (lambda text: "[" * 100_000, "nested too deeply"),
        (lambda text: b"\x89PNG\xff\xfe\xfd", "not UTF-8"),
        (lambda text: text + " " * 50_000_000, "over 50 MB"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "version 4, newer"),
        (lambda text: text.replace('"peak": 0.2', '"peak": NaN'), "contains NaN"),
        (lambda text: text.replace('"peak": 0.2', '"peak": 1e999'), r"runs\[0\].peak"),
        (
            lambda text: text.replace('"allowance": 200', '"allowance": 1000000000'),
            r"runs\[0\].allowance",
        ),
        (lambda text: text.replace('"dataset": "seed-18"', '"dataset": "x"'), "dataset 'x'"),
        (lambda text: text.replace('"step"', '"cosine"'), "one id twice"),
        (
            lambda text: text.replace('"last_weights": [', '"last_weights": [0, '),
            r"runs\[0\]: expected 8 weights, got 9",
        ),
        (
            lambda text: text.replace('"peak":', '"model": "network", "peak":'),
            r"runs\[0\]: its input size is 1, expected 2",
        ),
    ],
)
def test_invalid_file_error_names_the_cause(corrupt, cause):
    with pytest.raises(InputError, match=cause):
        read_history(corrupt(make_default_text()))


def test_run_limit():
    history = make_default_history(allowance=20)
    with pytest.raises(InputError, match="runs must contain less than or equal to 64"):
        read_history(json.dumps({**history, "runs": history["runs"] * 17}))


def iter_paths(value, path=()):
    """Yield the path of every field, and of the first two items of every list."""
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value[:2]):
            yield (*path, key)
            yield from iter_paths(child, (*path, key))


def make_small_sample():
    """The version 1 sample with three runs: the selected, a line search, and one on own data."""
    history = json.loads(SAMPLE_V1.read_text())
    return {**history, "runs": [history["runs"][index] for index in (0, 4, 9)]}


SMALL_SAMPLE_TEXT = json.dumps(make_small_sample())
SAMPLE_PATHS = list(iter_paths(make_small_sample()))
EDGE_NUMBERS = [0, -1, 5.0, 1e-320, 1e100, 1.7e308, 10**400]
EDGE_VALUES = [None, True, *EDGE_NUMBERS, "", "\ud800", "custom", [], {}, "DELETE"]


def test_small_sample_verifies():
    assert find_mismatch(make_small_sample(), 18) is None


@cache  # many corruptions leave the same history once their record is removed
def assert_merges_and_verifies(text):
    history = json.loads(text)
    merged = call_handler("merge_work", current=make_empty_history(), text=text, is_own=True)
    assert merged["history"]["runs"] == history["runs"]
    assert find_mismatch(history, 18) is None


@settings(max_examples=500)
@given(st.sampled_from(SAMPLE_PATHS), st.sampled_from(EDGE_VALUES))
def test_corrupt_field_gives_a_verdict_or_input_error(path, value):
    history = json.loads(SMALL_SAMPLE_TEXT)
    parent = reduce(getitem, path[:-1], history)
    if value == "DELETE":
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    text = json.dumps(history)
    opened = call_handler("open_history", text=text, seed=18)
    try:
        history = read_history(text)
    except InputError as error:
        assert opened == {"error": str(error)}
    else:
        entry = make_gradebook_entry("file", history, verify_history(history, 18))
        assert entry.verdict.encode() in serialise_gradebook([entry])
        assert (opened["problem"] is None) == (entry.verdict == "reproduces")
        assert_merges_and_verifies(json.dumps(opened["history"]))


@given(st.binary() | st.text())
def test_arbitrary_content_raises_input_error(content):
    with pytest.raises(InputError, match=r"^The file|^This is not"):
        read_history(content)
