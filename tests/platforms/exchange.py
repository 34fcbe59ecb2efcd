"""Run inside Pyodide: verify the files that CPython wrote, and write the same runs back."""

import json
from pathlib import Path

import schedlab
from schedlab.history.file_io import read_history_file
from schedlab.verification.history import verify_history

DIRECTORY = Path("/exchange")

for name, options in json.loads((DIRECTORY / "cases.json").read_text()).items():
    schedlab.save(schedlab.run(**options), DIRECTORY / f"{name}.pyodide.json")

verdicts = {}
for path in DIRECTORY.glob("*.cpython.json"):
    result = verify_history(read_history_file(path))
    verdicts[path.name.removesuffix(".cpython.json")] = [result.mismatches, result.notes]
(DIRECTORY / "verdicts.json").write_text(json.dumps(verdicts))
