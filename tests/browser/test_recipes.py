"""Follow the recipes of docs/architecture.md in a copy of the project, as far as a built site."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from support import ROOT

ARCHITECTURE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
LISTING = re.compile(r"```\w+\n# (\S+?)(?:, (before|after): ([^\n]+))?\n(.*?)```", re.DOTALL)
PROJECT_FILES = ("LICENSE", "package.json", "package-lock.json", "tsconfig.json")


def apply_listing(path, position, line, listing):
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    if position:
        assert text.count(f"\n{line}\n") == 1, f"{path.name} has no single line {line!r}"
        lines = f"{line}\n{listing}" if position == "after" else f"{listing}{line}\n"
        path.write_text(text.replace(f"\n{line}\n", f"\n{lines}"), encoding="utf-8")
    else:
        path.write_text(text + listing, encoding="utf-8")


def run_python(project, *arguments):
    return subprocess.check_output(
        [sys.executable, *arguments],
        cwd=project,
        env=os.environ | {"PYTHONPATH": str(project / "src")},
        text=True,
    )


@pytest.fixture
def extended_project(tmp_path):
    """A copy of the project with every listing applied, and its site built."""
    for name in ("src", "web", "scripts"):
        ignore = shutil.ignore_patterns("site", "node_modules", "__pycache__")
        shutil.copytree(ROOT / name, tmp_path / name, ignore=ignore)
    for name in PROJECT_FILES:
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    listings = LISTING.findall(ARCHITECTURE)
    assert len(listings) == 6
    for name, *listing in listings:
        apply_listing(tmp_path / name, *listing)
    run_python(tmp_path, "scripts/build_site.py")
    subprocess.run([ROOT / "node_modules" / ".bin" / "tsc"], cwd=tmp_path, check=True)
    return tmp_path


def test_recipes_reach_command_line_and_page(extended_project, serve, open_lab):
    options = "--model polynomial --degree 2 --optimiser rmsprop --method inverse-sqrt --peak 0.02"
    run_python(extended_project, "-m", "schedlab", "run", *options.split(), "--out", "new.json")
    assert "reproduces" in run_python(extended_project, "-m", "schedlab", "verify", "new.json")

    lab = open_lab(serve(extended_project / "src" / "schedlab" / "site").url).wait_for_python()
    with lab.expect_paint("merge_work"):
        lab.drop_history((extended_project / "new.json").read_text(encoding="utf-8"))
    slot = "network-weight-decay"
    lab.show_result(slot)
    with lab.expect_paint("run_figure"):
        lab.click_button("Train", slot)
    lab.record_runs(slot)

    opened, plain, decayed = lab.download_history()["runs"]
    settings = [opened[name] for name in ("model", "degree", "optimiser", "method")]
    assert settings == ["polynomial", 2, "rmsprop", "inverse-sqrt"]
    assert len(opened["last_weights"]) == 3
    assert opened["rates"][39] == 0.02 * (10 / 40) ** 0.5
    assert opened["checks"][-1]["train_loss"] < opened["checks"][0]["train_loss"] / 2
    assert (plain.get("weight_decay"), decayed["weight_decay"]) == (None, 0.01)


def test_diagram_matches_enforced_layers():
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    _, *layers = pyproject["tool"]["importlinter"]["contracts"][0]["layers"]
    _, *rows = re.search(r"```text\n(.*?)```", ARCHITECTURE, re.DOTALL)[1].splitlines()
    assert [row.split()[0] for row in rows] == layers
