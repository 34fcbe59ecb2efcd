"""`schedlab site`"""

import io
import stat
import time
import zipfile
import zlib
from argparse import Namespace
from pathlib import Path

from schedlab.course.config import Course
from schedlab.course.config_warnings import get_lesson_warning
from schedlab.course.public_config import PublicData
from schedlab.history.file_io import write_atomic
from schedlab.validation import InputError
lazy from schedlab.api import read_csv
lazy from schedlab.handlers.experiment import make_own_data
lazy from schedlab.history.serialise import to_json

from . import markers, private_files
from .built_site import PAGE, get_site_directory, render_course_page
from .inputs import read_course
from .markers import SITE_MARKER, hash_bytes
from .output import prefix_errors, print_notice, validate_destination

DEFAULT_CONFIG = Path("lab.toml")
CONFIGURED, UNCONFIGURED = "configured true", "configured false"  # a page's label in the marker


def main(arguments: Namespace) -> int:
    """Write the site that `arguments` asks for and return 0; raise InputError for bad input."""
    config, directory = arguments.config, arguments.directory
    if config is None and DEFAULT_CONFIG.is_file():
        raise InputError(
            f"{DEFAULT_CONFIG} is in the working directory, but --config is missing. "
            f"Pass --config {DEFAULT_CONFIG}, or an empty file for the default course."
        )
    course = read_course(config) if config else Course()
    data_files = [config.parent / course.data.file] if course.data else []
    archive = Path(f"{directory.resolve()}.zip") if arguments.zip else None
    files = _collect_files(course, config)
    page_label = {hash_bytes(files[PAGE]): UNCONFIGURED if course == Course() else CONFIGURED}
    try:
        _validate_directory(directory, bool(config))
        if archive and archive.exists():
            _validate_archive(archive, bool(config))
        private_files.validate_site_contents(directory, [config, *data_files] if config else [])
        if config:
            private_files.ignore_course_files(config)
            private_files.ignore_in_git(data_files, directory)
            private_files.validate_keys_untracked(config, directory)
        directory.mkdir(parents=True, exist_ok=True)
        markers.append_to_marker(directory / SITE_MARKER, page_label)
        # Nothing is deleted, so a visitor who still has the old page finds its assets.
        for name, content in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomic(directory / name, content)
    except OSError as error:
        raise InputError(f"Cannot write {directory}: {error.strerror}.") from None
    if archive:
        write_atomic(archive, _encode_zip(files, page_label))
    # Print only now: a closed pipe ends the command.
    if warning := get_lesson_warning(course):
        print_notice(warning)
    print(f"Wrote the site to {directory}")
    if archive:
        print(f"Wrote {archive}")
    return 0


def _collect_files(course: Course, config: Path) -> dict[str, bytes]:
    """The page comes last, so that it never refers to an asset that is not yet written."""
    files, source = {".nojekyll": b""}, get_site_directory()
    public_data: PublicData | None = None
    if course.data:
        with prefix_errors(path := config.parent / course.data.file):
            dataset = read_csv(path, x=course.data.x, y=course.data.y)
        content = to_json(make_own_data(dataset)).encode()  # only the two chosen columns
        asset = f"assets/class-data-{hash_bytes(content)[:12]}.json"
        public_data, files[asset] = {"name": path.name, "path": asset}, content
    for path in sorted(source.rglob("*")):
        if path.is_file() and path != source / PAGE:
            files[path.relative_to(source).as_posix()] = path.read_bytes()
    return files | {PAGE: render_course_page(course, public_data).encode()}


def _validate_directory(directory: Path, has_config: bool) -> None:
    if directory.exists() and not directory.is_dir():
        raise InputError(f"{directory} is a file, not a directory.")
    if directory.exists() and any(directory.iterdir()) and not (directory / SITE_MARKER).is_file():
        raise InputError(f"{directory} is not empty and schedlab did not make it; choose another.")
    if (directory / PAGE).is_file():
        page = (directory / PAGE).read_bytes().replace(b"\r\n", b"\n")  # git may change line ends
        label = markers.read_marker(directory / SITE_MARKER).get(hash_bytes(page))
        if label is None:
            raise InputError(f"{directory / PAGE} is not as schedlab wrote it; move it first.")
        _validate_settings_kept(directory, label, has_config)


def _validate_archive(path: Path, has_config: bool) -> None:
    validate_destination(path)
    try:
        with zipfile.ZipFile(path) as archive:
            labels = markers.parse_marker(archive.read(SITE_MARKER))
            names = {PAGE, *archive.namelist()} - {SITE_MARKER}
            digests = {name: hash_bytes(archive.read(name)) for name in names}
    except zipfile.BadZipFile, zlib.error, KeyError, RuntimeError:
        raise InputError(f"{path} exists and schedlab did not make it; move it first.") from None
    if not labels.keys() >= set(digests.values()):
        raise InputError(f"{path} is not as this schedlab wrote it; move it first.")
    _validate_settings_kept(path, labels[digests[PAGE]], has_config)


def _validate_settings_kept(path: Path, page_label: str, has_config: bool) -> None:
    if not has_config and page_label != UNCONFIGURED:
        raise InputError(
            f"{path} may hold the settings of a lab.toml, which this would erase. "
            "Give --config again; an empty file gives the defaults."
        )


def _encode_zip(files: dict[str, bytes], page_label: dict[str, str]) -> bytes:
    """The zip is replaced whole, so its marker lists every file."""
    labels = {hash_bytes(content): name for name, content in files.items()} | page_label
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in (files | {SITE_MARKER: markers.format_marker(labels)}).items():
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.external_attr = (stat.S_IFREG | 0o644) << 16  # or a web server cannot read it
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
