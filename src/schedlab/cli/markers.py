"""Tell schedlab's own unmodified output from a user's file, by digests in a hidden marker file.

A marker only grows. A command can therefore record a file before it writes it, and an interrupt
leaves both versions known. Markers guard against accidents, not forgery.
"""

import hashlib
import re
from pathlib import Path

SITE_MARKER = ".schedlab-site"
GRADING_MARKER = ".schedlab-grade"
REPORT_MARKER = ".schedlab-reports"
MARKER_HEADER = b"SHA-256 digests of the files that schedlab wrote here, and may replace."
# This also finds the digests in the second release's markers, which were text and JSON.
RECORD = re.compile(r"([0-9a-f]{64})(?:\s+([^\r\n]*))?")


def hash_bytes(content: bytes) -> str:
    """Return the digest of `content`."""
    return hashlib.sha256(content).hexdigest()


def hash_file(path: Path) -> str:
    """Return the digest of the file at `path`; raise OSError if it cannot be read."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def parse_marker(content: bytes) -> dict[str, str]:
    """Return the label of each digest in the marker `content`, or "" where it has none."""
    return dict(RECORD.findall(content.decode(errors="replace")))


def format_marker(labels: dict[str, str], header: bytes = MARKER_HEADER) -> bytes:
    """Return `header`, and a line for each digest in `labels`."""
    lines = "".join(f"\n{digest} {label}" for digest, label in labels.items())
    return header + lines.encode(errors="replace")


def read_marker(path: Path) -> dict[str, str]:
    """Return the label of each digest in the marker at `path`, which need not exist."""
    return parse_marker(path.read_bytes()) if path.is_file() else {}


def append_to_marker(path: Path, labels: dict[str, str]) -> None:
    """Add the new digests in `labels` to the marker at `path`; raise OSError on failure."""
    new_labels = dict(sorted(labels.items() - read_marker(path).items()))
    with path.open("ab") as file:  # appending is safe when commands run in parallel
        file.write(format_marker(new_labels, b"" if file.tell() else MARKER_HEADER))
