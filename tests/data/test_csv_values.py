"""Encodings, dates and decimal points that the reader must refuse or note."""

import warnings

import pytest
from support import assert_input_error, call_handler

import schedlab
from schedlab import InputError

THREE_DECIMALS = "x,y\n1,1.060\n2,1.130\n3,2.200\n4,2.310\n"
ACCENTED = "Größe,Température\n1,2\n2,3\n3,5\n4,4\n"


def open_data(text, x=None, y=None):
    return call_handler("open_data", text=text, name="data.csv", seed=18, x=x, y=y)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.csv"


@pytest.mark.parametrize(("encoding", "byte"), [("cp1252", "0xf6"), ("utf-16", "0xff")])
def test_other_encoding_is_refused(encoding, byte, path, cli):
    path.write_bytes(ACCENTED.encode(encoding))
    cause = f"Row 1 has the byte {byte}. This is not UTF-8 text."
    with pytest.raises(InputError, match=cause):
        schedlab.read_csv(path)
    assert_input_error(cli("run", "--data", path), cause)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_utf8_headings_are_kept(encoding, path):
    path.write_bytes(ACCENTED.encode(encoding))
    assert schedlab.read_csv(path).source["columns"] == ["Größe", "Température"]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        *(
            (cell, "Write it year first, as 2024-01-31")
            for cell in ("01/02/2024", "1.2.24", "01-02-2024 09:30", "5 Jan 2024", "Jan-24")
        ),
        ("12 kg", "not a plain number"),
    ],
)
def test_unreadable_column_is_listed_with_cause(cell, cause):
    text = "day,name,a,b\n" + "".join(f"{cell},oak,{k},{k * k}\n" for k in range(1, 9))
    default = open_data(text)
    assert (default["columns"], default["x"], default["y"]) == (["day", "a", "b"], "a", "b")
    assert default["data"] is not None
    chosen = open_data(text, "day", "b")
    assert chosen["data"] is None
    assert f"Row 2: day is '{cell}'" in chosen["cause"] and cause in chosen["cause"]


def test_unproven_decimal_point_is_read_with_a_note(path, cli):
    note = "Row 2: y is '1.060', and the point is read as decimal. If it means 1060,"
    path.write_text(THREE_DECIMALS)
    with pytest.warns(UserWarning, match=note):
        assert 1 < schedlab.read_csv(path).source["y_offset"] < 3
    record = (response := open_data(THREE_DECIMALS))["data"]["record"]
    targets = [y + record["source"]["y_offset"] for y in record["train"]["y"] + record["dev"]["y"]]
    assert sorted(targets) == pytest.approx([1.06, 1.13, 2.2, 2.31])
    assert response["notes"][0].startswith(note)
    status, _, stderr = cli("run", "--data", path)
    assert (status, stderr.count("\n"), stderr.startswith(f"schedlab: {note}")) == (0, 1, True)


@pytest.mark.parametrize(
    "text",
    [
        THREE_DECIMALS.replace("1.130", "0.130"),
        THREE_DECIMALS.replace("\n1,", "\n1.5,"),
        THREE_DECIMALS.replace("0\n", "0,0.5\n").replace("y\n", "y,z\n"),
    ],
)
def test_proven_decimal_point_needs_no_note(text, path):
    path.write_text(text)
    with warnings.catch_warnings(action="error"):
        assert schedlab.read_csv(path).source["y_offset"] < 3
