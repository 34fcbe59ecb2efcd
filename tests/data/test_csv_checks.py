"""Files that are easy to misread, and the valid files that resemble it."""

import pytest

from schedlab import InputError, own_dataset
from schedlab.data.csv_dataset import parse_dataset

Y = [2.5, 4.25, 5.5, 8.75, 9.5]
PLAIN = "".join(f"{x},{y}\n" for x, y in enumerate(Y, 1))
NAMED = "".join(f"a,{line}\n" for line in PLAIN.splitlines())


def make_csv(cells, header="x,y", delimiter=","):
    return f"{header}\n" + "".join(f"{x}{delimiter}{y}\n" for x, y in enumerate(cells.split(), 1))


def make_csv_with_notes(*notes):
    return "x,y,note\n" + "".join(f"{a},{b}\n" for a, b in zip(PLAIN.splitlines(), notes))


def assert_targets(text, y, left_out=0):
    data, expected = parse_dataset(text), own_dataset(range(1, len(y) + 1), y)
    assert (data.train, data.dev) == (expected.train, expected.dev)
    assert data.source["y_offset"] == expected.source["y_offset"]
    assert data.source["left_out"] == left_out


@pytest.mark.parametrize(
    "mark", ["", " ", "NA", "n/a", "NaN", "null", "None", "?", "#N/A", "#DIV/0!", "-", "."]
)
def test_incomplete_row_is_dropped_and_counted(mark):
    assert_targets(f"x,y\n{mark},7\n{PLAIN}6,{mark}\n", Y, left_out=2)


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (make_csv_with_notes("ok", '"big one', "ok", "ok", "ok"), 3),
        (make_csv_with_notes("ok", '"big one', "ok", '"small"', "ok"), 3),
        (make_csv_with_notes("ok", '"', '"', "ok", "ok"), 3),
        (make_csv_with_notes("ok", "ok", "ok", '"big', "ok").rstrip(), 5),
        (make_csv_with_notes("ok", "ok", "ok", '"so" big', "ok"), 5),
        (make_csv_with_notes("ok", "ok", "ok", "ok", '"open at the end'), 6),
        ('x,y,"note\n' + PLAIN, 1),
        ('"Spring data\nx,y\n' + PLAIN, 1),
        ('name,x,y\n"Al,0,1\nBo",0,2\n' + NAMED, 2),
        ("name,x,y\n" + NAMED + '"Al,6,11', 7),
        ('\r\n\r\nt,v,note\r\n0,1,"big\r\n' + PLAIN, 4),
    ],
)
def test_open_quote_names_row(text, row):
    with pytest.raises(InputError, match=f"Row {row} has a quote.* left open"):
        parse_dataset(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (make_csv("850 920 990 1.060 1.130", "x;y", ";"), "Row 5: y is '1.060', which could be"),
        (make_csv("1.060 1.130 1.200 2.310", "x;y", ";"), "Row 2: y is '1.060', .* or 1060"),
        (make_csv("850 920 990 1.061 1.132"), "Row 5: y is '1.061', which could be"),
        (make_csv("12 25 60 1.200 8.000", "x\ty", "\t"), "Row 5: y is '1.200', which could be"),
        (
            make_csv("1.060;0,5 1.130;0,7 1.200;1,5 1.310;2", "x;y;z", ";"),
            "Row 2: y is '1.060', which could be",
        ),
        (make_csv("568 668 754 1,005 1,070", "x,y,note"), "Row 5 has an extra number"),
        (make_csv("568, 668, 754, 1,105 1,270", "x,y,z"), "Row 5 has an extra number"),
        (make_csv("568,ok 668 754 1,105.5 901", "x,y,z"), "Row 5 has an extra number"),
        (make_csv("568,3 668,4 754,3 1,105,4", "x,y,z,w"), "Row 5 has an extra number"),
        (make_csv("1,005 1,070 1,208 2,064", "x,y,note"), "Row 2 has an extra number"),
        (make_csv("2 2,5 3,25 4", "x,y,comment"), "Row 3 has an extra number"),
        ("x,y,z\n800,1\n900,2\n950,3\n1,100,4\n", "Row 5 has an extra number"),
        (make_csv("2,5 3,5 4,1 5,2"), "Row 2 has more cells than the header's 2"),
        ("weight\n61,5\n72,3\n68,1\n80,4\n", "Row 2 has more cells than the header's 1"),
        (make_csv("1 1.125 2 12.375", "x;y", ";"), "Row 3: y is '1.125', which"),
        (make_csv("98.125 99.375 100 101.625"), "Row 2: y is '98.125', which"),
        (make_csv("1.125 100 500 2000"), "Row 2: y is '1.125', which"),
        (make_csv("5 7,220 8 9,405", "x,y,count"), "Row 3 has an extra number"),
        (make_csv("496,363 814 13,454 176 928,411", "x,y,z"), "Row 2 has an extra number"),
        (make_csv("2 4 -999 8 10"), "Row 4: y is '-999', which probably marks a missing"),
        (make_csv("315.7 317.4 -99.99 315.8"), "Row 4: y is '-99.99', which probably"),
        (make_csv("5% 7% 0.09 12%"), "Row 4: y is '0.09', in another unit"),
        ("t v w\n1 2 3\n2 5\n3 6 7\n".replace("t v", "x y"), "Row 3 has too few cells"),
    ],
)
def test_ambiguous_number_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_dataset(text)


@pytest.mark.parametrize(
    ("text", "y"),
    [
        (make_csv("1.250 2.375 3.500 4.125"), [1.25, 2.375, 3.5, 4.125]),
        (make_csv("1.250 2.375 3.500 4.125", "x\ty", "\t"), [1.25, 2.375, 3.5, 4.125]),
        (make_csv("0.125 2.375 3.500 4.125", "x;y", ";"), [0.125, 2.375, 3.5, 4.125]),
        (make_csv('900.5 "1,005.5" "1,070" "2,000,000"'), [900.5, 1005.5, 1070, 2e6]),
        (make_csv("900 1.005,5 1.070 2.000", "x;y", ";"), [900, 1005.5, 1070, 2000]),
        (make_csv("900 1'005 1'070.5 2'000", "x;y", ";"), [900, 1005, 1070.5, 2000]),
        (make_csv("5,105 7,220 8,310 9,405", "x,y,count"), [5, 7, 8, 9]),
        (make_csv("5,001 7,002 8,003 9,004", "x,y,id"), [5, 7, 8, 9]),
        (make_csv("200 300,ok 400 500", "x,y,note"), [200, 300, 400, 500]),
        (make_csv("41, 3,190 97, 64,118", "x,y,solar"), [41, 3, 97, 64]),
        (make_csv("-999 -500 0 700"), [-999, -500, 0, 700]),
        (make_csv("2 4 6 8 15"), [2, 4, 6, 8, 15]),
    ],
)
def test_unambiguous_numbers_are_read(text, y):
    assert_targets(text, y)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,x,y\n" + NAMED + "Total,15,30.5\n", "Row 7: 'Total' may sum up"),
        ("name,x,y\n" + NAMED + "Grand total:,6,31\n", "Row 7: 'Grand total:' may sum up"),
        ("name,x,y\n" + NAMED + "TOTAL,40,95\n", "Row 7: 'TOTAL' may sum up"),
        ("name,x,y\n" + NAMED + "Mean,3,6.1\nSD,1.58,2.97\n", "Row 7: 'Mean' may sum up"),
        ("name,x,y\n" + NAMED + "Average,3,6\n", "Row 7: 'Average' may sum up"),
        ("name,x,y\n" + NAMED + "Std dev,1.58,2.97\n", "Row 7: 'Std dev' may sum up"),
        ("name,x,y\n" + NAMED + "max,5,9.5\n", "Row 7: 'max' may sum up"),
        ("name,x,y\n" + NAMED + "Summe,6,30.5\n", "Row 7 holds the total or mean"),
        ("name,x,y\nAll,15,30.5\n" + NAMED, "Row 2: 'All' may sum up"),
        ("name,x,y\n" + (NAMED + "Subtotal,15,30.5\n") * 3, "Row 7: 'Subtotal' may sum up"),
        ("x,y,note\n" + PLAIN + "15,30.5,sum\n", "Row 7: 'sum' may sum up"),
        ("x,y\n" + PLAIN + "15,30.5\n", "Row 7 holds the total or mean"),
        ("x,y\n" + PLAIN + "3.000,6.1000\n", "Row 7 holds the total or mean"),
        ("x,y\n" + PLAIN + "Total,30.5\n", "Row 7: x is 'Total'.* remove the row"),
        ("x,y,,,\n" + PLAIN.replace("4.25", "4.25,,mean,6.1"), "Row 3 has an extra number"),
        ("x,y\n" + PLAIN.replace("4.25", "4.25,,check this"), "Row 3 has more cells"),
        ("x,y\n(s),(m)\n" + PLAIN, "Row 2: x is '.s.'"),
        ("x,y\n1/s,%\n" + PLAIN, "Row 2: x is '1/s'"),
        ("name,x,y\n" + NAMED.replace("a,5", "Total,5"), "Row 6: 'Total' may sum up"),
        ("name,x,y\n" + NAMED.replace("a,5", "Max,5"), "Row 6: 'Max' may sum up"),
        ("x,y\n" + PLAIN + "Trial 2\n" + PLAIN, "Row 7: x is 'Trial 2'"),
        ("x,y\n" + PLAIN + "6 11\n", "Row 7: x is '6 11'"),
        ("t,v\n1O,2O\n" + PLAIN, "Row 2: t is '1O'"),
        ("0,1o\n" + PLAIN, "Row 1: column 2 is '1o'"),
    ],
)
def test_non_data_row_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_dataset(text)


@pytest.mark.parametrize(
    "text",
    [
        "x,y,,,\n" + PLAIN.replace("\n", ",,,\n").replace("4.25,,,", "4.25,,mean,6.1"),
        "x,y\n" + PLAIN + "\nSource: lab book, page four, top\n* estimated\n(5 rows)\n",
        "name,x,y\n" + NAMED + "Source: lab book,,\n",
        make_csv_with_notes('"two\nlines"', '5" pipe', '"a ""b"", c"', "ok", "ok"),
        make_csv_with_notes("ok", '"see\nfigures 1, 2, 3"', "ok", "ok", "ok"),
        "name,x,y\n" + NAMED.replace("a,2", "Average,2"),
        "name,x,y\n" + NAMED.replace("a,", "mean,"),
        "#,x,y\n" + NAMED.replace("a,", "#1,"),
        "colour,x,y\n" + NAMED.replace("a,2", "#ff0000,2"),
    ],
)
def test_notes_and_labels_do_not_change_values(text):
    assert_targets(text, Y)
