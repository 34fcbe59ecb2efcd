"""`schedlab init`"""

from argparse import Namespace
from importlib.resources import files

from schedlab.history.file_io import write_atomic
from schedlab.validation import InputError

from .output import validate_destination
from .private_files import ignore_course_files, validate_outside_site


def main(arguments: Namespace) -> int:
    """Write a lab.toml where `arguments` says and return 0; raise InputError if one is there."""
    path = arguments.file / "lab.toml" if arguments.file.is_dir() else arguments.file
    starter = files(__package__).joinpath("starter.toml").read_bytes()
    validate_destination(path)
    validate_outside_site(path)
    if path.is_file() and path.read_bytes() not in (b"", starter):
        raise InputError(f"{path} exists, and may hold your course; choose another name.")
    write_atomic(path, starter)
    ignore_course_files(path)
    print(f"Wrote {path}, and listed it in .gitignore.")
    print(f"Edit it, then run: schedlab site public --config {path}")
    return 0
