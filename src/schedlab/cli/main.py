"""Parse the command line, and turn bad input into one line on stderr and exit code 2."""

import argparse
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from schedlab import __version__
from schedlab import validation as fields
from schedlab.models.registry import MODEL_REGISTRY
from schedlab.optim.optimisers import OPTIMISERS
from schedlab.training.settings import CUSTOM_METHOD, METHOD_LABELS
from schedlab.validation import InputError

from .output import print_notice
lazy from . import grade, init, report, run, serve, site, verify

# Windows has no SIGHUP.
TERMINATION_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
RUN_NUMBERS = {
    "peak": (fields.PEAK, "a schedule's highest rate, or a line search's first"),
    "allowance": (fields.ALLOWANCE, "the most updates that a run may make"),
    "patience": (fields.PATIENCE, "checks without improvement before stopping; 0 never stops"),
    "seed": (fields.SEED, "draws the noise, or with --data the split"),
    "noise": (fields.NOISE, "half-width of the uniform noise"),
    "warmup": (fields.WARMUP, "updates spent warming up"),
    "floor": (fields.FLOOR, "share of the peak at which a decay ends"),
    "momentum": (fields.MOMENTUM, "β, for every optimiser but sgd"),
    "weight-decay": (fields.WEIGHT_DECAY, "pulls the weights toward zero"),
    "clip": (fields.CLIP, "the greatest length of a gradient; 0 never clips"),
    "start-seed": (fields.START_SEED, "draws the network's first weights"),
    "batch-size": (fields.BATCH_SIZE, "rows per update; 0 uses all"),
    "batch-seed": (fields.BATCH_SEED, "draws the order of the batches"),
    "c1": (fields.C1, "the Armijo constant"),
    **{
        option.replace("_", "-"): (field, f"an option of --model {name}")
        for name, entry in MODEL_REGISTRY.items()
        for option, field in entry.options.items()
    },
}


@contextmanager
def _raise_on_termination() -> Iterator[None]:
    """Raise KeyboardInterrupt(signal_number), so that cleanup runs. Ignored signals stay so."""
    handled = [each for each in TERMINATION_SIGNALS if signal.getsignal(each) == signal.SIG_DFL]

    def handle_signal(signal_number: int, frame: object) -> None:
        for each in handled:  # a closing terminal sends SIGHUP twice, which would abort the cleanup
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt(signal_number)

    try:
        for each in handled:
            signal.signal(each, handle_signal)
        yield
    finally:
        for each in handled:
            signal.signal(each, signal.SIG_DFL)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Raise InputError with `message`, instead of printing the usage and exiting."""
        raise InputError(f"{message} (see {self.prog} --help)")


def _build_parser() -> _Parser:
    parser = _Parser(prog="schedlab", description="A lab for choosing a learning rate.")
    parser.add_argument("--version", action="version", version=f"schedlab {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def add_command(name: str, load_module: Callable[[], object], summary: str) -> _Parser:
        command = commands.add_parser(name, help=summary)
        command.set_defaults(load_module=load_module)  # so only one command's module is imported
        return command

    command = add_command("serve", lambda: serve, "serve the lab on 127.0.0.1")
    command.add_argument("--port", metavar="N", help="0 picks any (default 8000, or any if taken)")
    command.add_argument("--no-open", action="store_true", help="do not open a browser")

    command = add_command("init", lambda: init, "write a lab.toml to start an assignment from")
    command.add_argument("file", metavar="FILE", nargs="?", type=Path, default=Path("lab.toml"))

    command = add_command("site", lambda: site, "write the static site, ready to upload")
    command.add_argument("directory", metavar="DIR", type=Path)
    command.add_argument("--config", metavar="FILE", type=Path, help="a lab.toml")
    command.add_argument("--zip", action="store_true", help="also write DIR.zip")

    command = add_command("run", lambda: run, "train, and print a table or a history")
    command.epilog = (
        "The network has its own defaults: allowance 1000, warmup a tenth of the allowance, "
        "batch size 32 and noise 0.2."
    )
    names = ", ".join(name for name in METHOD_LABELS if name != CUSTOM_METHOD)
    command.add_argument(
        "--method", metavar="NAME", action="append", help=f"{names} (default: the first four)"
    )
    command.add_argument(
        "--model", metavar="NAME", help=f"{', '.join(MODEL_REGISTRY)} (default: linear)"
    )
    command.add_argument(
        "--optimiser",
        "--optimizer",
        metavar="NAME",
        action="append",
        help=f"{', '.join(OPTIMISERS)} (default: sgd); repeat it to compare several",
    )
    for name, (field, description) in RUN_NUMBERS.items():
        help_text = f"{description} (default {field.default})"
        command.add_argument(f"--{name}", metavar="N" if field.is_integer else "X", help=help_text)
    command.add_argument("--no-doubling", action="store_true", help="textbook Armijo searches")
    command.add_argument("--data", metavar="FILE", type=Path, help="a CSV of your own data")
    command.add_argument("--x", metavar="NAME", help="the column of --data to use as x")
    command.add_argument("--y", metavar="NAME", help="the column of --data to use as y")
    command.add_argument("--out", metavar="FILE", help="write the history; - prints it")

    command = add_command("verify", lambda: verify, "check that history files reproduce")
    command.add_argument("paths", metavar="FILE_OR_DIR", nargs="+", type=Path)
    command.add_argument("--csv", metavar="FILE", type=Path, help="write a gradebook")
    command.add_argument("--config", metavar="FILE", type=Path, help="hold files to this lab.toml")

    command = add_command(
        "grade", lambda: grade, "marks and feedback from a course system's download"
    )
    command.add_argument("paths", metavar="ZIP_OR_DIR", nargs="+", type=Path)
    command.add_argument("--config", metavar="FILE", type=Path, help="the assignment's lab.toml")
    command.add_argument(
        "--roster", metavar="FILE", type=Path, help="Canvas's gradebook or Moodle's worksheet"
    )
    command.add_argument("--column", metavar="NAME", help="the roster's column for these marks")
    command.add_argument("--out", metavar="DIR", type=Path, required=True, help="for the results")

    command = add_command("report", lambda: report, "figures, tables and answers, fit to print")
    command.add_argument("file", metavar="FILE", type=Path)
    command.add_argument(
        "--out", metavar="FILE", type=Path, required=True, help=".pdf, .png or .svg"
    )
    return parser


def _ensure_utf8_mode() -> None:
    """Restart if file names are ASCII-only: an accented one could be neither opened nor shown."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        command = [sys.executable, *sys.orig_argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONUTF8": "1"})


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # the process was started with this descriptor closed
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a student's name on a legacy console


def _discard_failed_streams() -> None:
    """Python would flush a failed stream again at exit, and print a traceback."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _report_error(message: str) -> int:
    with suppress(OSError):  # stderr may be on the same full disk
        print_notice(message)
    return 2


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, or by default in sys.argv, and return its exit code."""
    if argv is None:
        _ensure_utf8_mode()
    _prepare_streams()
    warnings.showwarning = lambda message, *details, **options: print_notice(message)
    try:
        with _raise_on_termination():
            arguments = _build_parser().parse_args(argv)
            status: int = arguments.load_module().main(arguments)
            sys.stdout.flush()
            return status
    except InputError as error:
        return _report_error(str(error))
    except BrokenPipeError:
        return 141
    except OSError as error:
        return _report_error(f"{error.filename or 'Cannot write the output'}: {error.strerror}.")
    except KeyboardInterrupt as interrupt:
        return 128 + int(interrupt.args[0] if interrupt.args else signal.SIGINT)
    finally:
        _discard_failed_streams()
