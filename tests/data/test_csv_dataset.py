from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import make_csv_text, make_measurements

import schedlab
from schedlab import InputError
from schedlab.data.csv_dataset import MAX_CSV_BYTES, list_columns, parse_dataset

CLEAN = "x,y,split\n0,1.5,train\n10,2.25,train\n20,-4,train\n5,1.125,dev\n30,3,dev\n"


def test_training_rows_scale_x_and_centre_y():
    data = parse_dataset(CLEAN)
    assert (data.train.x, data.dev.x) == ((-1, 0, 1), (-0.5, 2))
    mean = (1.5 + 2.25 - 4) / 3
    assert data.train.y + data.dev.y == tuple(y - mean for y in (1.5, 2.25, -4, 1.125, 3))
    assert data.source == {
        "kind": "own",
        "name": "data.csv",
        "x_range": [0, 20],
        "y_offset": mean,
        "columns": ["x", "y"],
        "left_out": 0,
    }


def test_y_offset_changes_nothing_else():
    x, y = make_measurements(60)
    near, far = (schedlab.own_dataset(x, [b + offset for b in y]) for offset in (0, 1e6))
    assert far.source["y_offset"] == pytest.approx(near.source["y_offset"] + 1e6, abs=1e-6)
    assert far.train.y + far.dev.y == pytest.approx(near.train.y + near.dev.y, abs=1e-9)
    assert far.tolerance == near.tolerance


def test_centred_y_limit():
    with pytest.raises(InputError, match=r"within 1e\+12 of the training rows' mean"):
        schedlab.own_dataset([1, 2, 3, 4], [1e12, 9e11, 8e11, -1e12], [False, False, False, True])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " ").replace(".", ","),
        '# the "raw file\n# columns: n, x, y\n' + CLEAN + "# 40,5,dev\n",
        "# " + CLEAN,
        CLEAN + "x,y,split\n",
        "Spring data, lab 3\n\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("-", "\N{MINUS SIGN}"),
        CLEAN.replace("1.5", '"1,5"').replace("2.25", '"2,25"').replace("1.125", '"1,125"'),
        "".join(f"note,{line}\n" for line in CLEAN.splitlines()),
    ],
)
def test_formatting_does_not_change_dataset(text, tmp_path):
    path = tmp_path / "data.csv"
    path.write_bytes(text.encode())
    assert schedlab.read_csv(path) == parse_dataset(CLEAN)


def test_case_changes_only_column_names():
    data, clean = parse_dataset(CLEAN.upper().replace("DEV", "Validation")), parse_dataset(CLEAN)
    assert data == replace(clean, source={**clean.source, "columns": ["X", "Y"]})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b\none,two\n", "No table with two columns of numbers"),
        ("x,y,X\n", "two columns named x"),
        ("x,y\n1,2\n", "At least 4 rows"),
        (CLEAN.replace("2.25", "about 2"), "Row 3: y is 'about 2'"),
        ("x,y\n1,2\n2,\n3,\n4,5\n", "must have both x and y, not 2 of 4"),
        (CLEAN.replace("2.25", "inf"), "Row 3: y is 'inf'"),
        (CLEAN.replace("2.25", "1e999"), "Row 3: y is '1e999', outside the range"),
        (CLEAN.replace("2.25", "2,25"), "Row 3 has more cells"),
        (CLEAN.replace("2.25", '"2,250"'), "Row 3: y is '2,250', which could be a decimal or"),
        ("x;y\n1;2,5\n2;1.234\n3;1\n4;2\n", "Row 3: y is '1.234', which could be a decimal or"),
        (CLEAN.replace("30,3,dev", "30,3,test"), "Row 6: split must be train or dev"),
        (CLEAN.replace("dev", "train"), "no dev rows"),
        ("x,y\n" + "1,2\n" * 8, "cannot be scaled"),
        ("x,y\n" + "".join(f"{x},2\n" for x in range(8)), "y varies by less"),
        (CLEAN.encode("utf-16").decode("latin-1"), "not UTF-8"),
    ],
)
def test_bad_file_names_row_and_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_dataset(text)


def test_row_limit():
    text = make_csv_text(10_000) + "# A comment\nSource: lab 3\n"
    assert len(parse_dataset(text).train.x) == 7500
    with pytest.raises(InputError, match="more than 10,000 rows"):
        parse_dataset(text.replace("\n", "\n1,2\n", 1))


@pytest.mark.parametrize(
    ("start", "piece", "count", "cause"),
    [
        ("x,y\n", "1,2\n", 2_000_000, "more than 10,000 rows"),
        ("", "1,", 5_000, "more than 1,000 columns"),
        ("x,y\n", " ", MAX_CSV_BYTES, "over 10 MB"),
        ('x,y\n1,"2\n', "3,4\n", 50_000, "Row 2 has a quote"),
    ],
)
def test_oversized_input_is_refused(start, piece, count, cause, tmp_path):
    path = tmp_path / "data.csv"
    path.write_text(start + piece * count)
    with pytest.raises(InputError, match=cause):
        schedlab.read_csv(path)


def test_split_is_seeded():
    text = make_csv_text(40)
    assert parse_dataset(text, seed=1) == parse_dataset(text, seed=1) != parse_dataset(text, seed=2)


def test_ceiling_and_tolerance_scale_with_y():
    small, large = (schedlab.own_dataset(*make_measurements(60, scale)) for scale in (1, 1000))
    assert large.tolerance == pytest.approx(1e6 * small.tolerance)
    assert large.loss_ceiling == pytest.approx(1e6 * small.loss_ceiling)
    stops = {schedlab.run("cosine", data=data, patience=2).updates for data in (small, large)}
    assert len(stops) == 1


cells = st.sampled_from(["", "x", "Y", "split", "dev", "train", "1,5", '"', "1e400", "1e-320", "-"])
tables = st.lists(
    st.lists(cells | st.floats().map(str) | st.integers(-9, 9).map(str), max_size=3), max_size=9
)


@given(
    st.text()
    | st.builds(
        lambda rows, mark: "\n".join(map(mark.join, [["x", "y"], *rows])),
        tables,
        st.sampled_from(",;\t"),
    )
    | st.lists(st.tuples(st.floats(-1e100, 1e100), st.floats(-1e12, 1e12)), min_size=4).map(
        lambda rows: "x,y\n" + "".join(f"{x},{y}\n" for x, y in rows)
    )
)
def test_any_text_gives_run_or_input_error(text):
    try:
        data = parse_dataset(text)
    except InputError as error:
        assert str(error).strip()
    else:
        assert schedlab.run("cosine", data=data, allowance=20).finished


edge_case_cells = st.sampled_from(
    [
        *("NA", "Total", "mean", "#", "# a", "2024-01", "2024-13-01", "$", "5%", "1,005", "005"),
        *("1.060", "850", "-999", "1990", "0", "1", "(m)", "1 000", "\u00b2", "\u0663", "a"),
    ]
)


@given(
    st.lists(
        st.lists(edge_case_cells | cells | st.integers(0, 99).map(str), max_size=4), max_size=9
    ),
    st.sampled_from(",;\t "),
)
def test_any_listed_columns_give_dataset_or_input_error(rows, delimiter):
    text = "\n".join(map(delimiter.join, rows))
    try:
        names = list_columns(text)[0]
        data = parse_dataset(text, x=names[0], y=names[-1])
    except InputError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert data.source["columns"] == [names[0], names[-1]]


@pytest.mark.parametrize("blank", ["\n", " \t\r\n", ",,\n"])
def test_row_number_counts_blank_rows(blank):
    gap = blank * 20_000
    text = f'x,y,note\n{gap}1,2,"two\n\n\nlines"\n{gap}' + "3,4,\n" * 20 + f"{gap}5,oops,\n"
    with pytest.raises(InputError, match="Row 60023:"):
        parse_dataset(text)
