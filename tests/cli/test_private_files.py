"""Answer keys, rosters and results reach neither a site nor a git repository."""

import os
import re
import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from support import ROOT, SAMPLE_V1, assert_input_error

KEYED_CONFIG = "[[tasks]]\nid = 'experiment'\npoints = 1\nmodel_answer = 'secret-key'\n"


def run_git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


def stage_all():
    """Run `git add -A`, and return the staged paths that are outside the site."""
    run_git("add", "-A")
    return [path for path in run_git("ls-files").splitlines() if not path.startswith("docs/")]


@pytest.fixture(autouse=True)
def working_directory(request, tmp_path, monkeypatch):
    if "github_pages" not in request.node.name:
        request.getfixturevalue("small_site")
    (tmp_path / "course").mkdir()
    monkeypatch.chdir(tmp_path / "course")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Instructor")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "instructor@example.org")


def test_documented_github_pages_steps_publish_course_without_keys(cli, tmp_path):
    remote = tmp_path / "remote.git"
    run_git("init", "--bare", remote)
    run_git("clone", remote, ".")
    for name in ("2026-10-15T1200_Grades-ML.csv", "ML-Lab 4-123.zip", "Grades.xlsx", "lab.toml~"):
        Path(name).write_text("private")
    section = (ROOT / "docs/hosting.md").read_text(encoding="utf-8").partition("## GitHub Pages")[2]
    for line in re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1].splitlines():
        program, *arguments = shlex.split(line)
        if program == "git":
            run_git(*arguments)
        else:
            assert cli(*arguments)[0] == 0
    published = tmp_path / "published"
    run_git("clone", remote, published)
    assert {path.name for path in published.iterdir()} == {".git", ".gitignore", "docs"}
    site_files = {path.relative_to("docs") for path in Path("docs").rglob("*")}
    assert {
        p.relative_to(published / "docs") for p in (published / "docs").rglob("*")
    } == site_files
    page = (published / "docs/index.html").read_text(encoding="utf-8")
    assert "Which loss should decide" in page
    assert "It is optimistic" in Path("lab.toml").read_text(encoding="utf-8")
    assert "It is optimistic" not in page


def test_site_requires_config_beside_lab_toml(cli):
    cli("init")
    assert_input_error(cli("site", "docs"), "Pass --config lab.toml")
    assert not Path("docs").exists()


@pytest.mark.parametrize("name", ["lab.toml", "week [4]*.toml", "#1 é.toml", "keys.txt "])
def test_site_ignores_config_before_repository_exists(cli, name):
    Path(name).write_text(KEYED_CONFIG)
    Path("last-year.toml").write_text(KEYED_CONFIG)
    Path("netlify.toml").write_text("[build]")
    assert cli("site", "docs", "--config", name, "--zip")[0] == 0
    run_git("init")
    assert stage_all() == [".gitignore", "netlify.toml"]


def test_gitignore_keeps_existing_lines_and_is_stable(cli):
    Path(".gitignore").write_text("*.log\n!/*.csv")
    cli("init")
    content = Path(".gitignore").read_text()
    assert content.startswith("*.log\n!/*.csv\n# schedlab")
    assert "/*.csv" not in content.splitlines()
    cli("site", "docs", "--config", "lab.toml")
    assert Path(".gitignore").read_text() == content


def test_site_refuses_tracked_keys_until_untracked(cli):
    run_git("init")
    Path("lab.toml").write_text(KEYED_CONFIG)
    assert stage_all() == ["lab.toml"]
    assert_input_error(cli("site", "docs", "--config", "lab.toml"), "git rm --cached lab.toml")
    assert not Path("docs").exists()
    run_git("rm", "--cached", "lab.toml")
    assert cli("site", "docs", "--config", "lab.toml")[0] == 0
    assert stage_all() == [".gitignore"]


@pytest.mark.parametrize(
    ("config", "gitignore", "site"),
    [
        (KEYED_CONFIG, "!/lab.toml", "docs"),
        (KEYED_CONFIG, "", "../site"),
        ("seed = 18", "", "docs"),
    ],
    ids=["opted in", "site outside the repository", "no keys"],
)
def test_site_allows_tracked_config(cli, config, gitignore, site):
    run_git("init")
    Path("lab.toml").write_text(config)
    Path(".gitignore").write_text(gitignore)
    stage_all()
    assert cli("site", site, "--config", "lab.toml")[0] == 0
    assert stage_all() == [".gitignore", "lab.toml"]


def test_site_ignores_class_data_file(cli):
    run_git("init")
    Path("data").mkdir()
    Path("data/class.csv").write_text("x,y\n" + "".join(f"{n},{n * n}\n" for n in range(20)))
    Path("lab.toml").write_text("[data]\nfile = 'data/class.csv'")
    assert cli("site", "docs", "--config", "lab.toml")[0] == 0
    assert stage_all() == [".gitignore", "data/.gitignore"]


def test_verify_ignores_gradebook_and_submissions(cli):
    run_git("init")
    Path("class").mkdir()
    shutil.copy(SAMPLE_V1, "class/a.json")
    assert cli("verify", "class")[0] == 0
    assert cli("verify", "class", "--csv", "../grades.csv")[0] == 0
    assert not Path(".gitignore").exists()
    assert cli("verify", "class", "--csv", "grades.csv")[0] == 0
    assert stage_all() == [".gitignore"]


@pytest.mark.parametrize("name", ["lab.toml", "assets/old.TOML.txt", "marks/.schedlab-grade"])
def test_site_refuses_directory_with_private_file(cli, name):
    Path("course.toml").write_text(KEYED_CONFIG)
    assert cli("site", "docs", "--config", "course.toml")[0] == 0
    Path("docs", name).parent.mkdir(exist_ok=True)
    Path("docs", name).write_text(KEYED_CONFIG)
    result = cli("site", "docs", "--config", "course.toml", "--zip")
    assert_input_error(result, "is inside the site docs, and would be published")
    assert not Path("docs.zip").exists()


def test_site_refuses_config_inside_directory(cli):
    cli("site", "docs")
    Path("docs/settings").write_text(KEYED_CONFIG)
    assert_input_error(cli("site", "docs", "--config", "docs/settings"), "docs/settings is inside")


def test_private_outputs_are_refused_inside_site(cli):
    cli("site", "docs")
    before = set(Path("docs").rglob("*"))
    assert_input_error(cli("init", "docs"), "inside the site")
    assert_input_error(
        cli("verify", SAMPLE_V1, "--csv", "docs/assets/grades.csv"), "inside the site"
    )
    assert set(Path("docs").rglob("*")) == before


def test_zip_has_only_generated_files(cli):
    Path("lab.toml").write_text(KEYED_CONFIG)
    cli("site", "docs", "--config", "lab.toml")
    Path("docs/roster.csv").write_text("secret-key")
    assert cli("site", "docs", "--config", "lab.toml", "--zip")[0] == 0
    with zipfile.ZipFile("docs.zip") as archive:
        assert [name for name in archive.namelist() if b"secret-key" in archive.read(name)] == []
