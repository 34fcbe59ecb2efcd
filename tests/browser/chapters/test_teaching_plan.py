"""A student on a per-student site follows docs/teaching.md from the first run to the gradebook."""

import csv

import pytest
from playwright.sync_api import expect

import schedlab
from schedlab.course.seeds import get_student_seed
from schedlab.data.synthetic import generate_sealed_split

STUDENT_ID = "s0042"


def complete_guided_chapter(lab):
    lab.navigate_to("guided")
    lab.fill_field("Your student ID", STUDENT_ID)
    lab.get_field("Leader at update 5").select_option("constant")
    lab.get_field("Leader at the end").select_option("cosine")
    lab.run_comparison()
    for peak in (0.02, 1.05):
        with lab.expect_paint("run_comparison"):
            lab.click_button(f"Run at {peak}")
    lab.show_slot("fit")
    lab.fill_field("Check", "4", "fit")
    lab.fill_field("Fifth warmup rate", "0.025")
    lab.click_button("Check answer")
    lab.expect_text("warmup-quiz", "Right.")
    lab.show_slot("stepper")
    lab.fill_field("Peak rate", "0.2", "stepper")
    lab.click_button("One update")
    lab.wait_for_update(1)
    lab.click_button("Reset")
    lab.fill_field("Patience", "3", "stepper")
    lab.click_button("Play", "stepper")
    lab.expect_text("stepper", "Finished.")


def complete_network_and_challenge(lab, seed):
    lab.show_result("optimiser-comparison")
    lab.show_slot("network-plans")
    lab.get_field("Step", "network-predict").check()
    with lab.expect_paint("run_figure"):
        lab.click_button("Train the network")
    lab.expect_text("network-plans", f"spirals seed {seed}")
    with lab.expect_paint("run_comparison"):
        lab.click_button("Record these runs", "network-plans")
    lab.show_slot("tuning")
    lab.run_range_attempt()
    lab.show_slot("score")
    lab.submit_recipe()


def test_all_chapters_use_student_seed_and_reach_gradebook(open_course, cli, tmp_path):
    seed = get_student_seed(STUDENT_ID)
    lab = open_course('seed = "per-student"', "?seed=3&live_seed=3#experiment")
    lab.expect_text("live", "needs your student ID")
    complete_guided_chapter(lab)
    for slot in ("stability", "rate-map", "search-comparison", "live"):
        lab.show_result(slot)
        lab.expect_text(slot, f"data seed {seed}")
    expect(lab.get_field("Data seed", "noise")).to_have_count(0)
    lab.record_runs("search-comparison")
    lab.record_runs("live")
    complete_network_and_challenge(lab, seed)

    lab.show_slot("selection")
    lab.get_field("Run", "selection").select_option(label="Constant, comparison 1")
    lab.click_button("Best", "selection")
    lab.select_and_score()
    lab.fill_field("Task 1", "The early leader fits the noise.")
    path = tmp_path / "class" / "mine.json"
    lab.download_file("Download to hand in").save_as(path)

    gradebook, config = tmp_path / "grades.csv", tmp_path / "lab.toml"
    status, stdout, _ = cli("verify", path.parent, "--config", config, "--csv", gradebook)
    assert (status, "not this student's" in stdout, "left out" in stdout) == (0, False, False)
    (row,) = csv.DictReader(gradebook.read_text(encoding="utf-8-sig").splitlines())
    best_check = schedlab.run("constant", seed=seed).best
    sealed_loss = generate_sealed_split(schedlab.generate(seed)).loss.value(best_check.weights)
    assert float(row["selected_dev_loss"]) == pytest.approx(best_check.dev_loss)
    assert float(row["first_sealed_loss"]) == pytest.approx(sealed_loss)
    assert row["predictions"].startswith("comparison 1: early Constant, final Cosine | ")
    assert "Step" in row["predictions"]
    runs = schedlab.load(path)
    assert {run.dataset.source["seed"] for run in runs} == {seed}
    assert len(runs) == 12 + 1 + 5 + 4 + 4
    assert "handed_in" in runs.student["challenges"][STUDENT_ID]
