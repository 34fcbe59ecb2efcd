"""`schedlab report`"""

import logging
import os
from argparse import Namespace
from contextlib import chdir, nullcontext
from pathlib import Path

from schedlab.history.file_io import read_history_file, write_atomic
from schedlab.validation import InputError
lazy from schedlab.plotting.report import render_report

from .markers import REPORT_MARKER, append_to_marker, hash_bytes, hash_file, read_marker
from .output import prefix_errors, print_notice, validate_destination


def main(arguments: Namespace) -> int:
    """Write the report that `arguments` asks for and return 0; raise InputError for bad input."""
    output, file_format = arguments.out, arguments.out.suffix.lower().removeprefix(".")
    if file_format not in ("pdf", "png", "svg"):
        raise InputError(f"--out must end in .pdf, .png or .svg, not {output.name!r}.")
    validate_destination(output, [arguments.file])
    _validate_replaceable(output)
    with prefix_errors(arguments.file):
        history = read_history_file(arguments.file)
    _import_matplotlib()  # it is slow, so errors come first
    content, notice = render_report(history, arguments.file.name, file_format)
    _validate_replaceable(output)  # a viewer may have saved comments meanwhile
    write_atomic(output, content)
    append_to_marker(output.with_name(REPORT_MARKER), {hash_bytes(content): "report"})
    if notice:
        print_notice(notice)
    print(f"Wrote {output}")
    return 0


def _validate_replaceable(path: Path) -> None:
    digests = read_marker(path.with_name(REPORT_MARKER))
    if path.is_file() and path.stat().st_size and hash_file(path) not in digests:
        raise InputError(
            f"Cannot replace {path}: it is not listed in {REPORT_MARKER} as an unmodified report, "
            "so it may hold your work. Move it, or choose another name."
        )


def _import_matplotlib() -> None:
    """The import reads a matplotlibrc and MPLBACKEND, and an invalid one would end the command."""
    os.environ.update(MATPLOTLIBRC=os.devnull, MPLBACKEND="agg")
    # A matplotlibrc in the working directory outranks the variable.
    with chdir(Path(__file__).parent) if Path("matplotlibrc").exists() else nullcontext():
        import matplotlib  # noqa: F401
    for library in ("matplotlib.font_manager", "fontTools"):  # a user cannot act on their warnings
        logging.getLogger(library).setLevel(logging.ERROR)
