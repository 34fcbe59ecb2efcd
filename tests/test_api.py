import doctest
import subprocess
import sys

import pytest
from support import (
    ROOT,
)

import schedlab


def read_doc(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["python-api.md", "network.md"])
def test_doc_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(
        read_doc(name).replace("```", ""), {}, name, None, 0
    )
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted > 10) == (0, True)


def test_public_names_are_documented():
    text = read_doc("python-api.md")
    for name in schedlab.__all__:
        assert callable(getattr(schedlab, name))
        assert f"`{name}" in text


def test_linear_training_imports_only_stdlib():
    code = "import schedlab, sys; schedlab.compare(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "matplotlib", "fastjsonschema"} & set(loaded)
