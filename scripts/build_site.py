"""Build the static site into src/schedlab/site, unless nothing that it is made of has changed."""

import hashlib
import importlib.metadata
import json
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import deflate

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "src" / "schedlab"
SITE = PACKAGE / "site"
SCHEMA = PACKAGE / "history" / "schema.json"
WEB = ROOT / "web"
GENERATED = WEB / "generated"
WHEELS = GENERATED / "wheels"
PACKED = GENERATED / "packed"
PYODIDE = ROOT / "node_modules" / "pyodide"
LOCK = ROOT / "package-lock.json"
WHEEL_LIST = ROOT / "scripts" / "browser-wheels.txt"
BROWSER_PLATFORM = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")
NATIVE_ONLY_MODULES = (
    "__main__.py",
    "api.py",
    "comparison.py",
    "cli/*.py",
    "plotting/*.py",
    "course/lesson.py",
)
# No request of a learner's page imports these, so they are in the Grade page's bundle.
GRADING_ONLY_MODULES = (
    "grading/*.py",
    "grading/templates/*.html",
    "handlers/grade/*.py",
    "handlers/manifest.py",
    "course/config*.py",
    "course/public_config.py",
    "course/task*.py",
    "course/toml_*.py",
    "formatting/markdown.py",
    "formatting/math*.py",
    "formatting/tex.py",
)
GRADING_LIBRARIES = (
    "jinja2",
    "latex2mathml",
    "markdown-it-py",
    "markupsafe",
    "mdurl",
    "tomli",
)


def find_program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise SystemExit(f"Building schedlab needs Node 26 or later; {name} is not on PATH.")
    return path


def run_command(*command: str | Path) -> None:
    subprocess.run(command, cwd=ROOT, check=True, stdout=sys.stderr)


def hash_files(sources: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(sources):
        digest.update(path.relative_to(ROOT).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


def build_if_changed(sources: Iterable[Path], target: Path, build: Callable[[], None]) -> None:
    digest = hash_files(sources)
    stamp = GENERATED / f"{target.name}.stamp"
    if not (target.exists() and stamp.exists() and stamp.read_text() == digest):
        stamp.unlink(missing_ok=True)
        build()
        stamp.write_text(digest)


def download_wheels() -> None:
    shutil.rmtree(WHEELS, ignore_errors=True)
    options = ("--quiet", "--no-deps", "--only-binary=:all:", *BROWSER_PLATFORM)
    run_command(
        sys.executable, "-m", "pip", "download", *options, "-r", WHEEL_LIST, "--dest", WHEELS
    )


def list_grading_sources() -> list[Path]:
    return [path for pattern in GRADING_ONLY_MODULES for path in PACKAGE.glob(pattern)]


def list_browser_sources() -> list[Path]:
    excluded = {path for pattern in NATIVE_ONLY_MODULES for path in PACKAGE.glob(pattern)}
    modules = set(PACKAGE.rglob("*.py")) - excluded - set(list_grading_sources())
    return [SCHEMA, *modules]


def list_site_sources() -> list[Path]:
    page = [path for path in WEB.rglob("*") if path.is_file() and GENERATED not in path.parents]
    python = [*list_browser_sources(), *list_grading_sources(), PACKAGE / "course" / "lesson.py"]
    return [LOCK, WHEEL_LIST, Path(__file__).resolve(), *page, *python]


def list_library_files(library: str, *patterns: str) -> list[importlib.metadata.PackagePath]:
    files = importlib.metadata.files(library) or ()
    return [file for file in files if ".." not in file.parts and any(map(file.match, patterns))]


def write_grading_bundle() -> None:
    """Write the code that only the Grade page fetches. MarkupSafe needs no compiled part."""
    files = {path.relative_to(PACKAGE.parent).as_posix(): path for path in list_grading_sources()}
    for library in GRADING_LIBRARIES:
        # latex2mathml reads a table of symbols, and its own version.
        for file in list_library_files(
            library, "*.py", "latex2mathml/*.txt", "latex2mathml*/METADATA"
        ):
            files[file.as_posix()] = Path(file.locate())
    with zipfile.ZipFile(GENERATED / "grading.bin", "w") as archive:
        for name, path in sorted(files.items()):
            # A ZipInfo has a fixed date, so equal sources give an equal file and an equal name.
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)


def write_inputs() -> None:
    """Write Vite's inputs from Python: the manifest, the lesson, and the browser's sources."""
    sys.path.insert(0, str(PACKAGE.parent))
    from schedlab.course.lesson import render_lesson
    from schedlab.handlers.manifest import build_manifest

    wheels = describe_assets({path.name.split("-")[0]: path for path in WHEELS.glob("*.whl")})
    validator = list_library_files("fastjsonschema", "[!_]*.py", "__init__.py")
    sources = {
        **{
            path.relative_to(PACKAGE.parent).as_posix(): path.read_text(encoding="utf-8")
            for path in list_browser_sources()
        },
        **{str(file): file.read_text() for file in validator},
    }
    lesson = render_lesson(WEB / "lesson")
    inputs = {"manifest": build_manifest(), "wheels": wheels, "sources": sources, "lesson": lesson}
    for name, content in inputs.items():
        (GENERATED / f"{name}.json").write_text(json.dumps(content), encoding="utf-8")


def compress_file(source: Path, target: Path) -> None:
    # libdeflate's best is 4% smaller than zlib's.
    target.write_bytes(deflate.gzip_compress(source.read_bytes(), 12))


def describe_assets(files: Mapping[str, Path]) -> dict[str, dict[str, str | int]]:
    return {
        name: {"path": f"assets/{path.name}", "bytes": path.stat().st_size}
        for name, path in sorted(files.items())
    }


def pack_python() -> list[Path]:
    """Many hosts compress nothing, so the site carries Python as gzip under a neutral name."""
    run_command(find_program("node"), WEB / "build" / "pack.mjs")
    sources = {path.name: path for path in (GENERATED / "unpacked").iterdir()}
    (GENERATED / "gzip").mkdir(exist_ok=True)
    files = {"python_stdlib": PYODIDE / "python_stdlib.zip"}
    for name, source in {**sources, "pyodide.wasm": PYODIDE / "pyodide.asm.wasm"}.items():
        files[name] = GENERATED / "gzip" / f"{name}.bin"
        build_if_changed([source], files[name], partial(compress_file, source, files[name]))
    shutil.rmtree(PACKED, ignore_errors=True)
    PACKED.mkdir()
    for name, path in files.items():
        files[name] = PACKED / f"{name}-{hash_files([path])[:8]}{path.suffix}"
        shutil.copy(path, files[name])
    (GENERATED / "packed.json").write_text(json.dumps(describe_assets(files)), encoding="utf-8")
    return list(files.values())


def iter_licences() -> Iterator[tuple[str, str]]:
    yield "schedlab", (ROOT / "LICENSE").read_text(encoding="utf-8")
    for path in sorted((WEB / "licences").iterdir()):
        yield path.stem, path.read_text(encoding="utf-8")
    for library in ("fastjsonschema", *GRADING_LIBRARIES):
        for file in list_library_files(library, "LICENSE*"):
            yield f"{library} {importlib.metadata.version(library)}: {file}", file.read_text()
    for path in sorted(WHEELS.glob("*.whl")):
        with zipfile.ZipFile(path) as wheel:
            for name in wheel.namelist():
                if ".dist-info/licenses/" in name and not name.endswith("/"):
                    yield name, wheel.read(name).decode()
    lock = json.loads(LOCK.read_text(encoding="utf-8"))
    for directory, package in lock["packages"].items():
        if directory and not package.get("dev"):
            for path in sorted((ROOT / directory).glob("LICENSE*")):
                name = directory.removeprefix("node_modules/")
                yield f"{name} {package['version']}", path.read_text(encoding="utf-8")


def bundle_site() -> None:
    write_inputs()
    write_grading_bundle()
    packed = pack_python()
    # Browsers store Python's snapshot under this id, so it must change whenever the site does.
    build_id = hash_files([*list_site_sources(), *packed])[:16]
    (GENERATED / "build.json").write_text(json.dumps({"id": build_id}), encoding="utf-8")
    vite = (find_program("node"), ROOT / "node_modules/vite/bin/vite.js", "build", WEB)
    for mode in ("production", "grade"):
        run_command(*vite, "--mode", mode, "--logLevel", "warn")
    for path in (*packed, *WHEELS.glob("*.whl")):
        shutil.copy(path, SITE / "assets")
    notices = (f"{'=' * 72}\n{name}\n{'=' * 72}\n\n{text}\n" for name, text in iter_licences())
    (SITE / "licences.txt").write_text("\n".join(notices), encoding="utf-8")


def build_site() -> None:
    GENERATED.mkdir(exist_ok=True)
    build_if_changed(
        [LOCK],
        ROOT / "node_modules",
        lambda: run_command(find_program("npm"), "ci", "--include=dev"),
    )
    build_if_changed([WHEEL_LIST], WHEELS, download_wheels)
    build_if_changed(list_site_sources(), SITE, bundle_site)


if __name__ == "__main__":
    build_site()
