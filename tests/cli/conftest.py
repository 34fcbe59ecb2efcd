import json
import shutil

import pytest

from schedlab.cli import built_site
from schedlab.history.serialise import make_empty_history


@pytest.fixture
def small_site(tmp_path_factory, monkeypatch):
    """Replace the built site's 16 MB of assets by one small file."""
    directory = tmp_path_factory.mktemp("built-site")
    shutil.copy(built_site.get_site_directory() / "index.html", directory)
    (directory / "licences.txt").write_text("Licences")
    (directory / "assets").mkdir()
    (directory / "assets" / "main.js").write_text("start()")
    monkeypatch.setattr(built_site, "SITE_DIRECTORY", directory)


@pytest.fixture
def empty_history(tmp_path):
    """Return the path of a history without runs, whose report has no slow charts."""
    path = tmp_path / "empty.json"
    path.write_text(json.dumps(make_empty_history()))
    return path
