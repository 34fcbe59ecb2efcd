"""Extraction of zips: limits, damage and entry names."""

import io
import json
import zipfile

import pytest
from grading.assignment import make_files
from grading.sample_class import make_valid_history, make_zip, read_csv_rows
from hypothesis import given
from hypothesis import strategies as st

from schedlab import InputError
from schedlab.grading import archives
from schedlab.grading.archives import InputFile, extract_files, list_file_paths


def extract_zip(content):
    inputs = [InputFile("class.zip", lambda: io.BytesIO(content))]
    files = list(extract_files(inputs))
    assert [file.name for file in files] == list_file_paths(inputs)
    return {file.name: file.error or file.content for file in files}


def test_bad_entry_does_not_affect_others():
    content = io.BytesIO(
        make_zip({"good.json": "{}", "broken.zip": "PK", "empty.zip": make_zip({})})
    )
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr("odd.json", "{}", zipfile.ZIP_BZIP2)
        archive.writestr("damaged.json", "original")
        archive.writestr("deep.zip", make_zip({"2.zip": make_zip({"3.zip": make_zip({"a": "a"})})}))
        archive.writestr("huge.json", bytes(50_000_001), zipfile.ZIP_DEFLATED, 1)
    extracted = extract_zip(content.getvalue().replace(b"original", b"0riginal"))
    assert extracted.pop("good.json") == b"{}"
    causes = ["Invalid zip", "no files", "method 12", "entry is corrupt", "depth 4", "of 50 MB"]
    assert [cause in error for cause, error in zip(causes, extracted.values())] == [True] * 6


def test_student_quota_spans_nested_zips():
    half = make_zip({f"{n}.json": "" for n in range(300)})
    extracted = extract_zip(
        make_zip({"a_1_2_w.zip": make_zip({"1.zip": half, "2.zip": half}), "b_3_4_h": "x"})
    )
    assert "exceeds the limit for one student" in extracted["a_1_2_w.zip/2.zip"]
    assert extracted["b_3_4_h"] == b"x"


@pytest.mark.parametrize("files", [dict.fromkeys("abc", ""), {"a": "x" * 101}])
def test_class_quota(monkeypatch, files):
    monkeypatch.setattr(archives, "CLASS_LIMITS", ("a class", 2, 100))
    with pytest.raises(InputError, match=r"class\.zip: The zip exceeds the limit"):
        extract_zip(make_zip(files))


def test_huge_central_directory_is_not_parsed(monkeypatch):
    content = make_zip({f"{n:060000}": "" for n in range(300)})
    monkeypatch.delattr(zipfile, "ZipInfo")
    with pytest.raises(InputError, match="20,000 files"):
        extract_zip(content)


@given(st.data())
def test_corrupt_zip_is_reported(data):
    content = bytearray(make_zip({"a_1_2_h.json": "{}" * 20, "b_3_4_w.zip": make_zip({"h": "{}"})}))
    for _ in range(3):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    try:
        assert extract_zip(bytes(content))
    except InputError as error:
        assert str(error).startswith("class.zip: ")


def test_entry_names_cannot_escape_output_directory(cli, tmp_path):
    history = make_valid_history(1)
    history["student"]["id"] = "../../\ud800\0id"
    names = (
        "../../a.json",
        f"{tmp_path}/b.json",
        "..\\..\\c.json",
        "..\\_5_assignsubmission_file_d",
    )
    archive = tmp_path / "class.zip"
    archive.write_bytes(make_zip(dict.fromkeys(names, "x") | {"e.json": json.dumps(history)}))
    assert cli("grade", archive, "--out", tmp_path / "x/y/out")[0] == 0
    outside = [p for p in tmp_path.rglob("*") if p.is_file() and "out" not in p.parts]
    assert (outside, len(read_csv_rows(tmp_path / "x/y/out/marks.csv"))) == ([archive], 5)


@pytest.mark.parametrize(("encoding", "expected"), [("utf-8", "Lösung"), ("cp850", "L\ufffdsung")])
def test_entry_name_without_utf8_flag(encoding, expected):
    name = "Lösung".encode(encoding)
    content = make_zip({"?" * len(name): "{}"}).replace(b"?" * len(name), name)
    assert extract_zip(content) == {expected: b"{}"}


@pytest.mark.parametrize("name", ["submissions_2026_10_15.zip", "lab_4_2026_all.zip"])
@pytest.mark.parametrize("is_alone", [True, False])
def test_archive_name_is_not_a_submitter(assignment, name, is_alone):
    assignment.add_zip(make_files("canvas", 1, 2), name)
    if not is_alone:
        assignment.add_zip(make_files("canvas", 2), "late.zip")
    assert [row["student"] for row in assignment.grade()] == ["canvas-7001", "canvas-7002"]


def test_truncated_second_download_is_refused(assignment):
    assignment.add_zip(make_files("canvas", 1))
    assignment.add_file("late_2026_10_15.zip", assignment.paths[0].read_bytes()[:-100])
    assert "late_2026_10_15.zip: Invalid zip" in assignment.get_error()


@pytest.mark.parametrize("name", ["roster.xlsx", "lab.toml.txt"])
def test_instructor_file_is_rejected(assignment, name):
    assignment.add_zip(make_files("canvas", 1))
    assignment.add_file(name, b"PK")
    assert f"{name} is a spreadsheet or a lab.toml" in assignment.get_error()
