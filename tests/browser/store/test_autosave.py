"""Work stays in browser storage until a file is confirmed, and only its owner can restore it."""

import json
import re

import pytest
from accessibility import find_violations
from lab_page import LabPage
from playwright.sync_api import expect
from support import SAMPLE_V2, find_mismatch

# The keys and values that the release wrote, for a site at "/".
SEED_RELEASE_STORAGE = """async ({ history, challenges, storage }) => {
    const [sitting, time] = ["page-release", Date.now()];
    if (storage === "tab") {
        sessionStorage.setItem(`schedlab / ${time} ${sitting}`, JSON.stringify(history));
        for (const [key, record] of Object.entries(challenges)) {
            const copies = JSON.stringify({ [sitting]: record });
            sessionStorage.setItem(`schedlab-challenge / ${key}`, copies);
        }
        return;
    }
    const writeEntries = (name, store, entries) => new Promise((resolve) => {
        const request = indexedDB.open(name);
        request.onupgradeneeded = () => request.result.createObjectStore(store);
        request.onsuccess = () => {
            const transaction = request.result.transaction(store, "readwrite");
            for (const [key, value] of entries) transaction.objectStore(store).put(value, key);
            transaction.oncomplete = resolve;
        };
    });
    const { runs, datasets, ...rest } = history;
    await writeEntries("schedlab /", "work", [
        [[sitting, "label"], { sitting, time, bytes: 22000 }],
        [[sitting, "rest"], rest],
        [[sitting, "runs"], { runs, datasets }],
    ]);
    await writeEntries("schedlab-challenge /", "attempts",
        Object.entries(challenges).map(([key, record]) => [key, { [sitting]: record }]));
}"""


def get_answer(history):
    return history["student"]["answers"][0]["answer"]


def create_autosave(lab, student_id, answer):
    """Write `answer` under `student_id`, and reload once it is in IndexedDB."""
    lab.enter_student_id(student_id)
    lab.write_answer(answer)
    lab.wait_for_autosave(answer)
    lab.page.reload()
    expect(lab.get_button("Restore")).to_be_visible()


def test_closed_tab_is_offered_until_download_is_confirmed(lab):
    lab.run_comparison()
    lab.write_answer("a private answer")
    lab.wait_for_autosave("a private answer")
    second_tab = lab.open_new_tab().wait_for_python()
    expect(second_tab.get_button("Restore")).to_have_count(0)  # the first tab is still open
    lab.page.close()

    third_tab = second_tab.open_new_tab()
    offer = re.compile(r"Work from .*\d:\d\d.* \(\d+ KB\) is kept in this browser")
    third_tab.expect_text("banners", offer)
    assert "a private answer" not in third_tab.page.content()
    third_tab.click_button("Restore")
    third_tab.expect_text("comparison", "Comparison 1")
    third_tab.expect_unsaved()
    history = third_tab.download_history()
    assert (get_answer(history), find_mismatch(history)) == ("a private answer", None)
    third_tab.click_button("I have the file")
    third_tab.wait_for_autosave_removal("a private answer")
    expect(third_tab.open_new_tab().wait_for_python().get_button("Restore")).to_have_count(0)


def test_unload_and_discard_ask_for_confirmation(lab):
    dialog_types = []
    lab.page.on("dialog", lambda dialog: dialog_types.append(dialog.type))
    lab.run_comparison()
    lab.wait_for_autosave("warmup-cosine")
    lab.page.reload()
    lab.write_answer("only words")
    lab.wait_for_autosave("only words")
    lab.page.reload()
    assert dialog_types == ["beforeunload"] * 2
    lab.expect_text("banners", "My work lists 1 more")
    lab.click_button("My work")
    offers = lab.get_slot("overlays").locator(".banner p")
    expect(offers).to_have_count(2)
    assert len(set(offers.all_text_contents())) == 2
    lab.get_button("Discard").first.click()
    downloaded = json.loads(lab.download_file("Download first").path().read_text())
    assert get_answer(downloaded) == "only words"
    lab.click_dialog_button("Cancel")
    expect(offers).to_have_count(2)
    lab.get_button("Discard").first.click()
    lab.click_dialog_button("Discard for good")
    lab.wait_for_autosave_removal("only words")
    expect(offers).to_have_count(1)
    lab.click_button("Restore")
    lab.expect_text("comparison", "Comparison 1")


def test_tab_storage_reports_runs_that_do_not_fit(open_course):
    lab = open_course('storage = "tab"')
    lab.run_comparison()
    lab.show_slot("live")
    for allowance in ("10000", "9999"):
        lab.fill_field("Allowance", allowance, "live")
        lab.record_runs("live")
    lab.expect_text("banners", "too large for this tab's recovery copy")
    assert not lab.is_autosaved("warmup-cosine")
    expect(lab.open_new_tab().wait_for_python().get_button("Restore")).to_have_count(0)
    lab.page.reload()
    lab.click_button("Restore")
    lab.expect_text("comparison", "Comparison 1")
    assert lab.download_history()["budget"]["runs"] == 12


def test_denied_indexed_db_falls_back_to_session_storage(open_warm_lab):
    lab = open_warm_lab(init_script="indexedDB.open = () => { throw new DOMException('denied'); }")
    lab.run_comparison()
    lab.expect_text("banners", "only until the tab closes")
    lab.page.reload()
    lab.click_button("Restore")
    lab.expect_text("comparison", "Comparison 1")


@pytest.mark.parametrize("options", [{}, {"accept_downloads": False}], ids=["saved", "blocked"])
def test_downloaded_work_is_offered_after_reload(open_warm_lab, options):
    lab = open_warm_lab(**options)
    lab.run_comparison()
    assert (lab.download_file().failure() is None) == options.get("accept_downloads", True)
    lab.expect_saved()
    lab.page.reload()
    lab.click_button("Restore")
    lab.expect_text("comparison", "Comparison 1")


def test_unrecorded_runs_are_unsaved_work(lab):
    lab.run_comparison()
    initial_count = lab.download_history()["budget"]["looked_at_runs"]
    lab.expect_saved()
    lab.show_result("live")
    lab.fill_field("Peak rate", "0.9", "live")
    lab.expect_text("hand-in", "not downloaded yet")
    assert lab.download_history()["budget"]["looked_at_runs"] > initial_count


def test_restore_keeps_both_versions_of_answer(lab):
    lab.write_answer("yesterday's text")
    lab.wait_for_autosave("yesterday's text")
    lab.navigate_to("tasks")
    lab.page.reload()
    lab.fill_field("Task 1", "today's text")
    expect(lab.get_button("Restore")).to_be_in_viewport(ratio=1)
    assert lab.page.evaluate("scrollY") > 0
    lab.click_button("Restore")
    lab.expect_text("banners", "differ in 1 answer")
    history = lab.download_history()
    assert get_answer(history) == "today's text"
    assert history["student"]["alternatives"] == {"answers/experiment": ["yesterday's text"]}
    lab.click_button("Choose a version")
    assert find_violations(lab.page) == []
    lab.click_button("Use this instead")
    lab.click_dialog_button("Keep only this")
    lab.page.keyboard.press("Escape")
    lab.drop_history(history)
    lab.expect_text("overlays", "Added history.json")
    expect(lab.get_field("Task 1")).to_have_value("yesterday's text")
    expect(lab.get_button("Choose a version")).to_have_count(0)


def test_restore_and_discard_require_owner_id(lab):
    create_autosave(lab, "Ann Lee", "private to Ann")
    for action, message in (("Restore", "No work here has"), ("Discard", "does not have")):
        lab.click_button(action)
        lab.submit_owner_id("Bob")
        expect(lab.dialog).to_contain_text(message)
        assert find_violations(lab.page) == []
        assert not re.search("Ann Lee|private to", lab.page.content())
        lab.click_dialog_button("Cancel")
    lab.enter_student_id("Ann Lee")  # a prefix of the ID that is being typed
    lab.expect_text("banners", "Work under your ID")
    lab.enter_student_id("Ann Leeson")
    assert "private to Ann" not in json.dumps(lab.download_history())

    lab.page.reload()
    lab.expect_text("banners", "My work lists 1 more")
    lab.click_button("Restore")  # the visible offer is Ann Leeson's
    lab.submit_owner_id("annlee")
    expect(lab.get_field("Task 1")).to_have_value("private to Ann")
    expect(lab.get_field("Name or student ID")).to_have_value("Ann Lee")


def test_changing_id_keeps_autosave_of_old_id(lab):
    create_autosave(lab, "s123", "the only copy")
    lab.enter_student_id("s123")
    assert get_answer(lab.download_history()) == "the only copy"
    lab.enter_student_id("s1234")
    lab.write_answer("overwritten")
    lab.wait_for_autosave("overwritten")
    second_tab = lab.open_new_tab()
    second_tab.click_button("Restore")
    second_tab.submit_owner_id("s123")
    second_tab.expect_text("overlays", "Opened your earlier work")
    assert get_answer(second_tab.download_history()) == "the only copy"


def test_download_can_skip_merge_when_python_hangs(lab, warm_host):
    create_autosave(lab, "ann", "stored text")
    lab.wait_for_autosave("stored text")
    second_tab = LabPage(lab.page.context.new_page())
    lab.page.close()
    second_tab.page.add_init_script("Worker.prototype.postMessage = () => {}")
    second_tab.page.goto(warm_host.url)
    second_tab.write_answer("new text")
    assert get_answer(second_tab.download_history()) == "new text"
    second_tab.enter_student_id("ann")
    second_tab.click_button("Download JSON")
    with second_tab.page.expect_download() as download:
        second_tab.click_dialog_button("Save without it")
    assert json.loads(download.value.path().read_bytes())["student"]["id"] == "ann"


@pytest.mark.parametrize("storage", ["device", "tab", "both"])
def test_released_storage_layout_is_restored(open_lab, warm_host, storage):
    expected = json.loads(SAMPLE_V2.read_bytes())
    student = expected["student"]
    # The autosave is older than the challenge's store, and lacks an attempt and the recipe.
    older_challenges = {
        key: {"attempts": record["attempts"][:1]} for key, record in student["challenges"].items()
    }
    history = {**expected, "student": {**student, "challenges": older_challenges}}
    lab = open_lab(warm_host.blank_url)
    stored = {"history": history, "challenges": student["challenges"], "storage": storage}
    lab.page.evaluate(SEED_RELEASE_STORAGE, stored)
    if storage == "both":  # the tab's copy is newer, but had no space for the runs
        truncated = {"history": {**history, "runs": []}, "storage": "tab"}
        lab.page.evaluate(SEED_RELEASE_STORAGE, stored | truncated)
    lab.page.goto(warm_host.url)
    lab.click_button("Restore")
    lab.submit_owner_id("zoë lópez")
    lab.expect_text(
        "overlays", "with 4 runs, 3 answers, 2 challenge attempts and a recipe handed in"
    )
    restored = lab.download_history()
    assert {key: restored[key] for key in expected} == {**expected, "version": 3}
    lab.show_slot("tuning")
    lab.expect_updates_left(7700)


def test_restore_skips_older_copy_removed_after_listing(open_lab, warm_host):
    history = json.loads(SAMPLE_V2.read_bytes())
    history["student"]["id"] = ""  # an ID would make Restore list the copies again
    lab = open_lab(warm_host.blank_url)
    for storage in ("tab", "device"):
        stored = {"history": history, "challenges": {}, "storage": storage}
        lab.page.evaluate(SEED_RELEASE_STORAGE, stored)
    lab.page.goto(warm_host.url)
    expect(lab.get_button("Restore")).to_be_visible()
    lab.page.evaluate("sessionStorage.clear()")
    lab.click_button("Restore")
    lab.expect_text("overlays", "Opened your earlier work, with 4 runs")
