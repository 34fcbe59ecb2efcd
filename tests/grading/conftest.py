import os
from functools import cache

import pytest
from grading.assignment import Assignment, MarkedAssignment
from grading.sample_class import get_cached_seed

from schedlab.grading import submission
from schedlab.history.read import read_history
from schedlab.verification import seed_policy
from schedlab.verification.history import verify_history_in_steps

# The cache keeps every history alive, so a history's id() identifies its file.
_read_history_once = cache(read_history)
_verification_results = {}


def _verify_history_once(history, course_seed):
    if (key := (id(history), course_seed)) not in _verification_results:
        _verification_results[key] = yield from verify_history_in_steps(history, course_seed)
    return _verification_results[key]


@pytest.fixture(autouse=True)
def share_verification(monkeypatch):
    """Read and verify each distinct file once, in this process. That is most of grading's cost."""
    monkeypatch.setattr(submission, "read_history", _read_history_once)
    monkeypatch.setattr(submission, "verify_history_in_steps", _verify_history_once)
    monkeypatch.setattr(seed_policy, "get_student_seed", get_cached_seed)
    monkeypatch.setattr(os, "cpu_count", lambda: 1)


@pytest.fixture
def assignment(cli, tmp_path):
    return Assignment(cli, tmp_path)


@pytest.fixture
def marked(cli, tmp_path):
    return MarkedAssignment(cli, tmp_path)
