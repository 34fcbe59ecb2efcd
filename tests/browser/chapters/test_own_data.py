import pytest
from playwright.sync_api import expect
from support import make_csv_text

SLOT = "own-data"


def upload_csv(lab, content):
    lab.show_slot(SLOT)
    lab.upload_file("Open a CSV", "mine.csv", content)


def test_dropped_csv_opens_column_choice(lab):
    rows = [f"oak,{k},{3 * k + 1000},{'NA' if k == 4 else k * k}" for k in range(1, 30)]
    lab.drop_file("trees.csv", "\n".join(["kind,age,height,mass", *rows]))
    lab.expect_text(SLOT, "Choose the two columns of trees.csv")
    expect(lab.get_field("Column for x")).to_be_in_viewport()
    lab.get_field("Column for x").select_option("age")
    lab.get_field("Column for y").select_option("mass")
    lab.expect_text(
        SLOT, "trees.csv (mass against age): 21 training and 7 development rows, with 1"
    )
    lab.get_field("Column for y").select_option("height")
    lab.expect_text(SLOT, "(height against age): 22 training")
    lab.wait_for_result(SLOT)
    heights = [float(row[2]) for row in lab.read_table(SLOT, "Your data")[1:]]
    assert sorted(heights) == pytest.approx([3 * k + 1000 for k in range(1, 30)])


def test_figure_never_trains_or_records_other_data(lab):
    upload_csv(lab, make_csv_text(40).encode())
    lab.wait_for_result(SLOT)
    lab.get_field("Model").select_option("network")
    lab.expect_text(SLOT, "The network takes two inputs")
    expect(lab.get_button("Record these runs", SLOT)).to_have_count(0)
    expect(lab.get_slot(SLOT)).not_to_contain_text("Showing")
    lab.click_button("Train the linear model on these data")

    seed = lab.get_field("Data seed", SLOT)
    seed.fill("x")
    lab.click_button("Record these runs", SLOT)
    expect(seed).to_be_focused()
    seed.fill("7")
    seed.blur()
    lab.expect_text(SLOT, "The loss scale is fixed at 0 to 2.5")  # it depends on the split
    lab.record_runs(SLOT)
    (dataset,) = lab.download_history()["datasets"].values()
    assert (dataset["source"]["name"], dataset["source"]["split_seed"]) == ("mine.csv", 7)


def test_encoding_dates_and_decimal_points_are_explained(lab):
    rows = "".join(f"0{k}/02/2024,{k},{k}.060\n" for k in range(1, 9))
    text = f"Tag,Größe,Höhe\n{rows}"
    upload_csv(lab, text.encode("cp1252"))
    expect(lab.dialog).to_contain_text("This is not UTF-8 text")
    lab.click_dialog_button("Close")
    upload_csv(lab, text.encode())
    lab.expect_text(SLOT, "(Höhe against Größe)")
    lab.expect_text(SLOT, "Höhe is '1.060', and the point is read as decimal")
    lab.get_field("Column for x").select_option("Tag")
    lab.expect_text(SLOT, "Tag is '01/02/2024', a date in a form that is not read")


def test_class_data_can_be_used(write_site, warm_host, open_lab, tmp_path):
    rows = "".join(f"{n},{n * n % 17}\n" for n in range(80))
    (tmp_path / "class.csv").write_text(f"height,weight\n{rows}")
    warm_host.directory = write_site('[data]\nfile = "class.csv"', "week4")
    lab = open_lab(f"{warm_host.url}week4/")
    lab.show_slot(SLOT)
    lab.click_button("Use the class's data (class.csv)")
    lab.record_runs(SLOT)
    datasets = lab.download_history()["datasets"].values()
    assert [dataset["source"]["name"] for dataset in datasets] == ["class.csv"]
