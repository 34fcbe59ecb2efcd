"""Choosing columns, in the layouts of well-known teaching sets. The values are made up."""

import json

import pytest

import schedlab
from schedlab import InputError
from schedlab.cli.main import main
from schedlab.data.csv_dataset import list_columns, parse_dataset

A = [1.5, 2.25, 3.5, 4.75, 6.5, 7.25]
B = [21.5, 18.25, 30.5, 27.75, 41.5, 35.25]


def make_csv(header, row, footer=""):
    rows = (row.format(a=a, b=b, i=i, n=i + 1) for i, (a, b) in enumerate(zip(A, B)))
    return header + "".join(f"{line}\n" for line in rows) + footer


def assert_values(data, x=A):
    expected = schedlab.own_dataset(x, B)
    assert (data.train, data.dev) == (expected.train, expected.dev)
    assert data.source["x_range"] == expected.source["x_range"]


IRIS = make_csv("Sepal.Length,Sepal.Width,Petal.Length,Species\n", "{a},3.{i},{b},setosa")
CO2_COMMENTS = '# Monthly means, in "ppm, 1958, 2024\n#\n' * 25
TEACHING_SETS = {
    "iris": (IRIS, "sepal.length", " PETAL.LENGTH ", 0),
    "iris.data": (make_csv("", "{a},3.{i},{b},0.2,Iris-setosa"), "column 1", "column 3", 0),
    "mtcars": (make_csv('"","mpg","cyl","wt"\n', '"Merc 2{i}0",{b},6,{a}'), "wt", "mpg", 0),
    "penguins": (
        make_csv(
            "species,bill_length_mm,body_mass_g,sex,year\nAdelie,NA,NA,NA,2007\n",
            "Adelie,{a},{b},NA,2007",
            "Gentoo,NA,NA,NA,2009\n",
        ),
        *("bill_length_mm", "body_mass_g", 2),
    ),
    "Auto MPG": (
        make_csv(
            "mpg,cylinders,horsepower,name\n25,4,?,ford pinto\n", "{b},8,{a},plymouth 'cuda 340"
        ),
        *("horsepower", "mpg", 1),
    ),
    "auto-mpg.data": (
        make_csv(
            "", '{b}   8   {a}      70  1\t"buick skylark 320"', '25.0  4  ?  71  1\t"pinto"\n'
        ),
        *("column 3", "column 1", 1),
    ),
    "airquality": (
        make_csv('"","Ozone","Solar.R","Wind"\n', '"{n}",{b},NA,{a}', '"7",NA,194,8.6\n'),
        *("Wind", "Ozone", 1),
    ),
    "Mauna Loa": (
        make_csv(
            CO2_COMMENTS + "year,month,decimal date,average,ndays\n",
            "1958,{n},{a},{b},-1",
            "1958,7,8.5,NaN,-1\n",
        ),
        *("decimal date", "average", 1),
    ),
    "Anscombe wide": (make_csv("x1,x2,y1,y2\n", "{n},{a},{i},{b}"), "x2", "y2", 0),
    "Anscombe long": (make_csv("dataset,x,y\n", "I,{a},{b}"), None, None, 0),
    "tips": (
        make_csv('"total_bill","tip","smoker","size"\n', '{a},{b},"No",2'),
        *("total_bill", "tip", 0),
    ),
    "wine": (make_csv('"fixed acidity";"pH";"quality"\n', "{a};{b};5"), "fixed acidity", "ph", 0),
    "years as headings": (
        make_csv("country,1990,2000,2010\n", "C{n},{a},3,{b}"),
        "1990",
        "2010",
        0,
    ),
}


@pytest.mark.parametrize(("text", "x", "y", "left_out"), TEACHING_SETS.values(), ids=TEACHING_SETS)
def test_teaching_set_is_read(text, x, y, left_out):
    data = parse_dataset(text, x=x, y=y)
    assert_values(data)
    assert data.source["left_out"] == left_out
    assert set(data.source["columns"]) <= set(list_columns(text)[0])


@pytest.mark.parametrize(
    ("header", "row", "x", "y"),
    [
        ("speed,dist\n", "{a},{b}", "speed", "dist"),
        ("", "{a},{b}", "column 1", "column 2"),
        ("", "{a:.18e} {b:.18e}", "column 1", "column 2"),
        ("# Spring data\n", "{a},{b}", "column 1", "column 2"),
        ("", "cart,{a},{b}", "column 2", "column 3"),
        ("# t,v\n", "{a},{b}", "t", "v"),
        ('"","speed","dist"\n', '"{n}",{a},{b}', "speed", "dist"),
        ("# t v\n", "{a} {b}", "t", "v"),
        ("rownames,speed,dist\n", "{n},{a},{b}", "speed", "dist"),
        (",speed,dist\n", "{i},{a},{b}", "speed", "dist"),
        (",Unnamed: 0,speed,dist\n", "{i},{i},{a},{b}", "speed", "dist"),
        (",0,1\n", "{i},{a},{b}", "0", "1"),
        (",level\n", "{a},{b}", "column 1", "level"),
        ("y,t\n", "{b},{a}", "t", "y"),
        ("z,Y,X\n", "{n},{b},{a}", "X", "Y"),
        ("hours,2020 sales\n", "{a},{b}", "hours", "2020 sales"),
        ("hours,marks 2\n", "{a},{b}", "hours", "marks 2"),
        ("t,v\n", "{a},\t{b}", "t", "v"),
        ("lap,split\n", "{a},{b}", "lap", "split"),
        ("v,v\n", "{a},{b}", "v", "v (column 2)"),
        ("time,length\ns,cm\n", "{a},{b}", "s", "cm"),
        ("Spring data, lab 3\nRun,3\ntime,length\n", "{a},{b}", "time", "length"),
        ('"Mass\n(kg)",Na\n', "{a},{b}", "Mass (kg)", "Na"),
        ("share,price\n", "{a}%,${b}", "share", "price"),
    ],
)
def test_two_columns_are_chosen_by_default(header, row, x, y):
    text = make_csv(header, row)
    data = parse_dataset(text)
    assert_values(data)
    assert data.source["columns"] == [x, y] == list(list_columns(text)[1:])


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        ("0,1\n", "{a},{b}", "Row 1 could be a header or data"),
        ("1990,2000\n", "{a},{b}", "Row 1 could be a header or data"),
        ("Spring data\n", "{a},{b}", "Row 2 has more cells .* remove any title"),
        ('"mpg" "wt"\n', '"Merc 2{i}0" {b} {a}', "Row 2 has more cells .* Name every column"),
        ("t,v\n,m\n", "{a},{b}", "Row 2: v is 'm'"),
        ("y,t\nm,s\n", "{a},{b}", "Row 2: t is 's'"),
        ("t,v,split\ns,m,\n", "{a},{b},dev", "Row 2: t is 's'"),
    ],
)
def test_ambiguous_header_is_refused(header, row, cause):
    with pytest.raises(InputError, match=cause):
        parse_dataset(make_csv(header, row))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (IRIS, (["Sepal.Length", "Sepal.Width", "Petal.Length"], None, None)),
        (make_csv("a,b,y\n", "{n},{a},{b}"), (["a", "b", "y"], None, "y")),
        (make_csv(",len,supp\n", "{n},{a},VC"), (["column 1", "len"], None, None)),
        (make_csv(",a,b\n", "199{n},{a},{b}"), (["column 1", "a", "b"], None, None)),
        (make_csv("x,y,X\n", "{n},{a},{b}"), (["x", "y", "X"], None, "y")),
    ],
)
def test_more_columns_require_choice(text, columns):
    assert list_columns(text) == columns
    with pytest.raises(InputError, match=r"^Choose|two columns named"):
        parse_dataset(text)


def test_exact_name_wins_and_other_column_is_inferred():
    assert_values(parse_dataset(make_csv("t,T,v\n", "{n},{a},{b}"), x="T", y="V"))
    assert_values(parse_dataset(make_csv("x,y\n", "{b},{a}"), x="y"))
    assert_values(parse_dataset(make_csv("v,t\n", "{b},{a}"), y="v"))


@pytest.mark.parametrize(
    ("text", "x", "y", "cause"),
    [
        (IRIS, None, None, "x and y from 'Sepal.Length', 'Sepal.Width', 'Petal.Length'.$"),
        (IRIS, "Sepal.Width", None, "Choose a column for y"),
        (IRIS, "sepal", None, "No column is named 'sepal'; choose from 'Sepal.Length'"),
        (IRIS, "Species", "Sepal.Width", "Row 2: Species is 'setosa'"),
        (IRIS, "Sepal.Width", "sepal.width", "choose two different columns"),
        (IRIS, 0, 1, "by its name"),
        (make_csv("ab,AB,c\n", "{n},{a},{b}"), "Ab", "c", "More than one column is named 'Ab'"),
        (make_csv("day,v\n", "2024-01-0{n},{b}"), "v", "day", "can be x but not y"),
        (make_csv("mass (kg), v\n", "{n} kg, {b}"), None, None, "Row 2: mass .kg. is '1 kg'"),
        (make_csv("day,v\n", "{n}/1/2024,{b}"), None, None, "Row 2: day is '1/1/2024'"),
        (make_csv("day,v\n", "{n} Mar 2024,90{n}"), None, None, "Row 2: day is '1 Mar 2024'"),
        (make_csv("day,v\n", "2023-02-2{n},{b}", "2023-02-29,1\n"), None, None, "Row 8: day is"),
    ],
)
def test_bad_choice_names_cause(text, x, y, cause):
    with pytest.raises(InputError, match=cause):
        parse_dataset(text, x=x, y=y)


@pytest.mark.parametrize(
    ("date", "days"),
    [
        ("1970-01-0{n}", [0, 1, 2, 3, 4, 5]),
        ("1970/01/0{n}", [0, 1, 2, 3, 4, 5]),
        ("1969-0{n}", [-365, -334, -306, -275, -245, -214]),
        ("1970-01-0{n} 12:00", [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]),
        ("1970-01-0{n}T00:00:00.000Z", [0, 1, 2, 3, 4, 5]),
        ("1970-01-0{n}T06:00:00+06:00", [0, 1, 2, 3, 4, 5]),
    ],
)
def test_dates_are_x_in_days_since_1970(date, days):
    data = parse_dataset(make_csv("sales,when\n", "{b}," + date, "4,NaT\n"))
    assert_values(data, days)
    assert data.source["columns"] == ["when", "sales"]
    assert (data.source["x_dates"], data.source["left_out"]) == (True, 1)


def test_cli_chooses_columns_and_history_verifies(tmp_path):
    data, out = tmp_path / "iris.csv", tmp_path / "history.json"
    data.write_text(IRIS)
    choice = ["--x", "sepal.width", "--y", "petal.length"]
    assert main(["run", "--data", str(data), *choice, "--out", str(out)]) == 0
    (dataset,) = json.loads(out.read_text())["datasets"].values()
    assert dataset["source"]["columns"] == ["Sepal.Width", "Petal.Length"]
    assert schedlab.verify(out) is None
