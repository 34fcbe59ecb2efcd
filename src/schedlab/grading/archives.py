"""Extract submitted files from nested zips, in memory and within limits."""

import io
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import IO, NamedTuple, cast

from schedlab.history.constants import HISTORY_TOO_LARGE, MAX_HISTORY_BYTES
from schedlab.validation import InputError

from .submitters import detect_lms, parse_submitters

MAX_DEPTH = 3  # of nested zips, counting the class archive
MAX_INNER_ZIP_BYTES = 200_000_000  # an inner zip is held in memory
MAX_CENTRAL_DIRECTORY_BYTES = 16_000_000  # parsing a million entries would take many seconds
CLASS_LIMITS = ("a class", 20_000, 10_000_000_000)
STUDENT_LIMITS = ("one student", 500, 200_000_000)
OS_METADATA_NAMES = (".ds_store", "thumbs.db", "desktop.ini", ".gitignore")
INSTRUCTOR_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers", ".toml", ".toml.txt")


class ExtractionQuota:
    """The files and uncompressed bytes that remain of a limit, which nested zips share."""

    def __init__(self, scope: str, file_count: int, byte_count: int) -> None:
        self.file_count, self.byte_count = file_count, byte_count
        limits = f"{file_count:,} files or {byte_count // 10**6:,} MB uncompressed"
        self.message = f"The zip exceeds the limit for {scope}: {limits}."


class InputFile(NamedTuple):
    """A file to extract. `is_explicit` is false if it was found in a directory or a zip."""

    name: str
    open: Callable[[], IO[bytes]]
    is_explicit: bool = False


class ClassArchive(NamedTuple):
    """A zip of many students' files. `timestamp` is that of its newest entry."""

    name: str
    timestamp: tuple[int, ...]


class ExtractedFile(NamedTuple):
    """A file's `content`, or the `error` that prevented reading it."""

    name: str
    content: bytes = b""
    error: str = ""
    archive: ClassArchive | None = None


def is_os_metadata(path: str) -> bool:
    """Return whether the slash-separated `path` is a file manager's metadata or a .gitignore."""
    *directories, name = path.split("/")
    return "__MACOSX" in directories or name.startswith("._") or name.lower() in OS_METADATA_NAMES


def strip_archive_name(name: str, archive: ClassArchive | None) -> str:
    """Return `name` relative to `archive`, whose own name does not identify a submitter."""
    return name.removeprefix(f"{archive.name}/") if archive else name


def list_file_paths(inputs: Sequence[InputFile]) -> list[str]:
    """Return the paths of `extract_files(inputs)` within their archives, or raise its error."""
    files = extract_files(inputs, read_content=False)
    return [strip_archive_name(file.name, file.archive) for file in files]


def extract_files(
    inputs: Sequence[InputFile], read_content: bool = True
) -> Iterator[ExtractedFile]:
    """Yield each file in `inputs` or in their zips, with empty content unless `read_content`.

    Raise InputError for a damaged or oversized class archive, a spreadsheet or a lab.toml.
    """
    quota, is_only_input = ExtractionQuota(*CLASS_LIMITS), len(inputs) == 1
    for file in inputs:
        name = file.name
        if is_os_metadata(name):
            continue
        is_instructor_file = file.is_explicit and name.lower().endswith(INSTRUCTOR_SUFFIXES)
        if is_instructor_file and not parse_submitters(name):
            raise InputError(f"{name} is a spreadsheet or a lab.toml, not a submission.")
        try:
            if archive := _detect_class_archive(file, file.is_explicit or is_only_input):
                with file.open() as stream:
                    prefix = "" if is_only_input else f"{name}/"
                    yield from _Extractor(read_content, archive).walk_zip(prefix, stream, quota, 1)
            else:
                yield from _Extractor(read_content).walk_file(file, quota, 0)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None


def _detect_class_archive(file: InputFile, is_explicit: bool) -> ClassArchive | None:
    has_submitter = bool(parse_submitters(file.name))
    if not _is_zip(file.name) or (has_submitter and not is_explicit):
        return None
    must_be_class = is_explicit and not has_submitter
    try:
        with file.open() as stream:
            entries, members = _open_zip(stream, ExtractionQuota(*CLASS_LIMITS))
    except InputError, OSError:
        if must_be_class:
            raise
        return None
    if not (must_be_class or detect_lms([member.name for member in members])):
        return None
    return ClassArchive(file.name, max((entry.date_time for entry in entries), default=()))


class _Extractor(NamedTuple):
    read_content: bool
    archive: ClassArchive | None = None

    def walk_file(
        self, file: InputFile, quota: ExtractionQuota, depth: int
    ) -> Iterator[ExtractedFile]:
        """Yield `file` or, if it is a zip at an allowed `depth`, its members within `quota`."""
        make_result = partial(ExtractedFile, file.name, archive=self.archive)
        try:
            if not _is_zip(file.name):
                yield make_result(_read_file(file) if self.read_content else b"")
                return
            if depth == MAX_DEPTH:
                raise InputError(f"Zip nesting depth {depth + 1} exceeds the limit of {MAX_DEPTH}.")
            path = strip_archive_name(file.name, self.archive)
            if parse_submitters(path) and not parse_submitters(path.rpartition(".zip/")[0]):
                quota = ExtractionQuota(*STUDENT_LIMITS)  # this is a student's outermost zip
            with io.BytesIO(_read_file(file)) if depth else file.open() as stream:
                yield from self.walk_zip(f"{file.name}/", stream, quota, depth + 1)
        except InputError as error:
            yield make_result(error=str(error))
        except OSError as error:
            yield make_result(error=f"Cannot read the file: {error.strerror}.")

    def walk_zip(
        self, prefix: str, stream: IO[bytes], quota: ExtractionQuota, depth: int
    ) -> Iterator[ExtractedFile]:
        """Yield `stream`'s members at `depth` under `prefix`; raise InputError past `quota`."""
        entries, members = _open_zip(stream, quota)
        # An entry over its own limit is never decompressed, so it does not count against `quota`.
        size = sum(e.file_size for e in entries if e.file_size <= _get_size_limit(e.filename))
        if len(entries) > quota.file_count or size > quota.byte_count:
            raise InputError(quota.message)
        quota.file_count -= len(entries)
        quota.byte_count -= size
        if not members:
            raise InputError("The zip contains no files.")
        for member in members:
            yield from self.walk_file(member._replace(name=prefix + member.name), quota, depth)


class _BoundedReader(io.BufferedReader):
    """zipfile fetches the central directory in one read, so this rejects a huge one unparsed."""

    def read(self, size: int | None = -1) -> bytes:
        """Return up to `size` bytes; raise BufferError if `size` is over the limit."""
        if size and size > MAX_CENTRAL_DIRECTORY_BYTES:
            raise BufferError
        return super().read(size)


def _open_zip(
    stream: IO[bytes], quota: ExtractionQuota
) -> tuple[list[zipfile.ZipInfo], list[InputFile]]:
    """Return every file entry, and an InputFile for each that is not OS metadata."""
    try:
        archive = zipfile.ZipFile(_BoundedReader(cast(io.RawIOBase, stream)))
    except BufferError:
        raise InputError(quota.message) from None
    except zipfile.BadZipFile, ValueError, NotImplementedError, OSError:
        raise InputError("Invalid zip: it is corrupt, truncated or in another format.") from None
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
    members = []
    for entry in entries:
        name = entry.filename.replace("\\", "/")
        # Many writers omit the UTF-8 flag. With metadata_encoding="utf-8", a single name in a
        # Windows code page would make the whole zip unreadable.
        if not entry.flag_bits & 0x800:
            name = name.encode("cp437", errors="replace").decode(errors="replace")
        if not is_os_metadata(name):
            members.append(InputFile(name, partial(_open_entry, archive, entry)))
    return entries, members


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _get_size_limit(name: str) -> int:
    return MAX_INNER_ZIP_BYTES if _is_zip(name) else MAX_HISTORY_BYTES


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.file_size > (limit := _get_size_limit(entry.filename)):
        raise InputError(f"The uncompressed size exceeds the limit of {limit // 10**6} MB.")
    if entry.flag_bits & 1:
        raise InputError("The zip entry is encrypted; expected a zip without a password.")
    # zipfile decompresses the other methods with no bound on memory.
    if (method := entry.compress_type) not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"Unsupported compression method {method}; expected stored or deflate.")
    return archive.open(entry)


def _read_file(file: InputFile) -> bytes:
    content, limit = io.BytesIO(), _get_size_limit(file.name)
    try:
        with file.open() as stream:
            # Chunks bound the decompression of an entry that understates its size.
            while content.tell() <= limit and (chunk := stream.read(2**20)):
                content.write(chunk)
    except InputError, OSError:
        raise
    except Exception:  # zipfile and zlib raise many types
        raise InputError("The zip entry is corrupt.") from None
    if content.tell() > limit:
        raise InputError(HISTORY_TOO_LARGE)
    return content.getvalue()
