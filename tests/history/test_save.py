import pytest
from submissions import add_selection, make_submission
from support import SAMPLE_V1, make_history

import schedlab
from schedlab import InputError
from schedlab.course.seeds import get_student_seed
from schedlab.history.budget import add_usage
from schedlab.history.read import read_history


def test_load_save_round_trip(tmp_path):
    path = tmp_path / "work.json"
    path.write_bytes(SAMPLE_V1.read_bytes())
    loaded = schedlab.load(path)
    assert (loaded.student["id"], loaded.budget["runs"]) == ("sample-1", 12)
    schedlab.save(loaded, path)
    assert read_history(path.read_bytes()) == read_history(SAMPLE_V1.read_bytes())


def test_round_trip_without_runs(write_json):
    history = {**make_submission(schedlab.compare(), "s1", why="Because."), "runs": []}
    path = write_json(history)
    schedlab.save(schedlab.load(path), path)
    assert schedlab.load(path).student == history["student"]


def test_added_runs_get_a_number_and_usage(tmp_path):
    path = tmp_path / "work.json"
    path.write_bytes(SAMPLE_V1.read_bytes())
    schedlab.save([*schedlab.load(path)[4:], *schedlab.compare(peak=0.5)], path)
    reloaded = schedlab.load(path)
    assert (reloaded.student["id"], reloaded.budget["runs"], len(reloaded)) == ("sample-1", 16, 12)
    assert (reloaded.history["runs"][-1]["comparison"], schedlab.verify(path)) == (4, None)


@pytest.mark.parametrize(
    "content", [SAMPLE_V1.read_text(), SAMPLE_V1.read_text()[:900], "x,y\n1,2\n"], ids=len
)
def test_unrelated_file_is_not_overwritten(tmp_path, content):
    path = tmp_path / "taken"
    path.write_text(content)
    with pytest.raises(InputError, match="choose another name"):
        schedlab.save(schedlab.compare(), path)
    assert path.read_text() == content


def test_later_download_is_not_overwritten(write_json):
    history = add_selection(make_submission(schedlab.compare(), "s1"))
    earlier = schedlab.load(write_json(history))
    path = write_json({**history, "budget": add_usage(history["budget"], "page-a", {"runs": 4})})
    with pytest.raises(InputError, match="work from the page"):
        schedlab.save(earlier, path)


def test_runs_of_two_students_have_no_owner(write_json, tmp_path):
    runs = []
    for student in ("s1", "s2"):
        data = schedlab.generate(get_student_seed(student))
        history = make_submission(schedlab.compare(data=data), student)
        for record in history["datasets"].values():
            record["source"]["assigned"] = True
        runs += schedlab.load(write_json(history))
    path = tmp_path / "both.json"
    schedlab.save(runs, path)
    assert (schedlab.load(path).student["id"], schedlab.verify(path)) == ("", None)


def test_different_settings_split_comparisons(write_json):
    history = make_history([schedlab.run("constant", batch_size=1), schedlab.run("cosine")])
    assert [run["comparison"] for run in history["runs"]] == [1, 2]
    assert repr(schedlab.load(write_json(history))).count("batch 1") == 1


def test_repeated_method_stays_one_comparison(write_json):
    runs = schedlab.compare("cosine", optimiser=["sgd", "adam"], peak=0.05)
    assert repr(schedlab.load(write_json(make_history(runs)))) == repr(runs)


def test_non_runs_are_rejected(tmp_path):
    for runs in ([schedlab.compare()], "history.json", None):
        with pytest.raises(InputError, match="one flat list of runs"):
            schedlab.save(runs, tmp_path / "out.json")
