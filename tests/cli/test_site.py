import stat
import zipfile

import pytest
from support import assert_input_error


@pytest.fixture
def build_site(cli, small_site, tmp_path):
    """Return a function that writes tmp_path/site from the text of a lab.toml."""

    def run(text, *options):
        config = tmp_path / "lab.toml"
        config.write_bytes(text.encode())
        return cli("site", tmp_path / "site", "--config", config, *options)

    return run


def test_site_and_zip_are_written_and_replaced(cli, tmp_path):
    site = tmp_path / "site"
    assert cli("site", site, "--zip")[0] == 0
    (site / "CNAME").write_text("mine")
    assert cli("site", site, "--zip")[0] == 0
    assert (site / "CNAME").read_text() == "mine"
    with zipfile.ZipFile(tmp_path / "site.zip") as archive:
        assert archive.read("index.html") == (site / "index.html").read_bytes()
        assert {entry.external_attr >> 16 for entry in archive.infolist()} == {stat.S_IFREG | 0o644}
    licences = (site / "licences.txt").read_text()
    bundled = "pyodide python numpy micropip fastjsonschema preact uplot comlink @codemirror/view"
    for part in (*bundled.split(), "@fontsource"):
        assert f"=\n{part}" in licences


def test_foreign_files_are_kept(cli, small_site, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    (tmp_path / "new.zip").write_text("mine")
    assert_input_error(cli("site", tmp_path), "did not make it")
    assert_input_error(cli("site", tmp_path / "new", "--zip"), "did not make it")
    assert_input_error(cli("site", tmp_path / "index.html"), "is a file")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine", "mine"]


def test_configured_site_requires_config(cli, build_site, tmp_path):
    page = tmp_path / "site/index.html"
    build_site('seed = "per-student"', "--zip")
    before = page.read_bytes()
    assert_input_error(cli("site", page.parent), "Give --config again")
    assert page.read_bytes() == before
    page.parent.rename(tmp_path / "moved")
    assert_input_error(cli("site", page.parent, "--zip"), "site.zip may hold the settings")
    assert build_site("", "--zip")[0] == 0
    assert page.read_bytes() != before
    assert cli("site", page.parent, "--zip")[0] == 0


def test_edited_page_is_kept_but_crlf_is_no_edit(build_site, tmp_path):
    page = tmp_path / "site/index.html"
    build_site("")
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    assert build_site("")[0] == 0
    page.write_bytes(page.read_bytes() + b"<p>mine")
    assert_input_error(build_site(""), "index.html is not as schedlab wrote it")
    assert page.read_bytes().endswith(b"mine")


@pytest.mark.parametrize("name", ["index.html", "notes.txt", "assets/notes.txt", "licences.txt"])
def test_edited_zip_is_kept(build_site, tmp_path, name):
    path = tmp_path / "site.zip"
    build_site("", "--zip")
    with zipfile.ZipFile(path) as archive:
        files = {each: archive.read(each) for each in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for each, content in {**files, name: b"mine"}.items():
            archive.writestr(each, content)
    before = path.read_bytes()
    assert_input_error(build_site("", "--zip"), "move it first")
    assert path.read_bytes() == before


def test_unsuitable_seed_warns_and_drops_claims(build_site, tmp_path):
    status, _, stderr = build_site("\ufeffseed = 3\r\n")
    assert (status, "seed 3 does not show the lesson" in stderr, " 18" in stderr) == (0, True, True)
    assert "This draw was chosen" not in (tmp_path / "site/index.html").read_text()


@pytest.mark.parametrize("seed", ["18", '"per-student"'])
def test_unsuitable_defaults_warn(build_site, seed):
    assert build_site(f"seed = {seed}\n[defaults]\npeak = 0.2\nmethod = 'step'")[2] == ""
    status, _, stderr = build_site(f"seed = {seed}\n[defaults]\npeak = 0.05")
    assert status == 0
    assert "with peak = 0.05 under [defaults], the first run does not show the lesson" in stderr


def test_invalid_config_writes_nothing(build_site, tmp_path):
    assert_input_error(build_site("sead = 3"), "'sead'")
    assert_input_error(build_site(r'title = "\theta"'), "single quotes")
    assert not (tmp_path / "site").exists()


def test_page_has_storage_setting(build_site, tmp_path):
    build_site('storage = "tab"')
    assert '"storage": "tab"' in (tmp_path / "site/index.html").read_text()
