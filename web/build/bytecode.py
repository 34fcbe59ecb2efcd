"""Runs inside Pyodide at build time, and packs what the page imports as ready-made bytecode.

Compiling from source is most of a stock Pyodide's start-up time, and most of numpy's.
"""

import ast
import importlib
import importlib.util
import io
import marshal
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

STDLIB = f"/lib/python{sys.version_info.major}{sys.version_info.minor}.zip"
NUMPY = "/tmp/numpy"
# shutil does without them, and the lab opens no such archive.
UNUSED_MODULES = ("bz2", "lzma", "compression")
# numpy's functions import these when they are first called.
NUMPY_ON_DEMAND = ("numpy.ma", "numpy.rec", "numpy._core._methods")
# They only attach documentation, which nobody can read here.
NUMPY_DOCUMENTATION = ("numpy/_core/_add_newdocs.py", "numpy/_core/_add_newdocs_scalars.py")


def parse_without_signatures(source: bytes, name: str) -> ast.Module:
    """Each annotated function compiles to a second one, which nothing in the lab calls."""
    tree = ast.parse(source, name)
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return tree


def create_bytecode_zip(sources: dict[str, bytes]) -> bytes:
    """Not compressed, since the build compresses the whole, which comes out smaller."""
    import zipfile

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, source in sorted(sources.items()):
            if not name.endswith(".py"):
                archive.writestr(zipfile.ZipInfo(name), source)
                continue
            is_ours = name.startswith("schedlab/")
            tree = parse_without_signatures(source, name) if is_ours else source
            code = compile(tree, name, "exec", dont_inherit=True, optimize=2)
            unchecked = (1).to_bytes(4, "little") + bytes(8)
            pyc = importlib.util.MAGIC_NUMBER + unchecked + marshal.dumps(code)
            # A ZipInfo has a fixed date, so equal sources give an equal file and an equal name.
            archive.writestr(zipfile.ZipInfo(f"{name}c"), pyc)
    return buffer.getvalue()


def import_handlers(*optional_modules: str) -> None:
    """Import every handler of a learner's page, except those that need `optional_modules`."""
    for module in sorted(
        set(importlib.import_module("schedlab.handlers.dispatch").HANDLER_MODULES.values())
    ):
        try:
            importlib.import_module(f"schedlab.{module}")
        except ModuleNotFoundError as error:
            if error.name not in (*optional_modules, "schedlab.handlers.grade"):
                raise
    importlib.import_module("schedlab.course.seeds")
    serialise = importlib.import_module("schedlab.history.serialise")
    importlib.import_module("schedlab.history.read").read_history(
        serialise.to_json(serialise.make_empty_history())
    )


def list_imported_files(directory: str) -> set[str]:
    # Pyodide also lists JavaScript objects as modules.
    modules = (module for module in sys.modules.values() if type(module) is ModuleType)
    origins = (getattr(module.__spec__, "origin", None) or "" for module in modules)
    paths = (
        path.removeprefix(f"{directory}/") for path in origins if path.startswith(f"{directory}/")
    )
    return {path for path in paths if not path.startswith(UNUSED_MODULES)}


def get_top_level_names(paths: Iterable[str]) -> set[str]:
    return {path.split("/")[0] for path in paths}


def pack_bytecode(sources: dict[str, str], numpy_wheel: str) -> dict[str, bytes]:
    """Three zips: the standard library as far as it is used, the lab, and likewise numpy."""
    for name, text in sources.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    import_handlers("numpy")
    sitecustomize = importlib.import_module("sitecustomize")
    sitecustomize.LAZY_MODULES["_colorize"].load()  # any traceback needs it
    startup_files = list_imported_files(STDLIB)

    zipfile = sitecustomize.LAZY_MODULES["zipfile"].load()
    zipfile.ZipFile(numpy_wheel).extractall(NUMPY)
    packing_files = list_imported_files(STDLIB) - startup_files
    for path in packing_files:
        sys.modules.pop(path.removesuffix(".py").removesuffix("/__init__").replace("/", "."))
    for path in NUMPY_DOCUMENTATION:
        Path(NUMPY, path).write_bytes(b"")
    sys.path.append(NUMPY)
    import_handlers()
    for module in (*NUMPY_ON_DEMAND, "schedlab.verification.challenge"):
        importlib.import_module(module)
    numpy_stdlib_files = list_imported_files(STDLIB) - startup_files
    # All modules of a package must be in one zip.
    startup_files |= {
        path
        for path in numpy_stdlib_files
        if get_top_level_names([path]) <= get_top_level_names(startup_files)
    }
    numpy = {path: Path(NUMPY, path).read_bytes() for path in list_imported_files(NUMPY)}

    with zipfile.ZipFile(STDLIB) as archive:
        stdlib = {path: archive.read(path) for path in startup_files}
        numpy |= {path: archive.read(path) for path in numpy_stdlib_files - startup_files}
    stdlib["sitecustomize.py"] = Path(sitecustomize.__file__ or "").read_bytes()
    lab = {name: text.encode() for name, text in sources.items()}
    parts = {"stdlib": stdlib, "lab": lab, "numpy": numpy}
    return {name: create_bytecode_zip(files) for name, files in parts.items()}
