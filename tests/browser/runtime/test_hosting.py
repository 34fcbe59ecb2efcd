import re
import shutil

from playwright.sync_api import expect
from support import find_mismatch

from schedlab.cli.built_site import get_site_directory
from schedlab.course.seeds import get_student_seed


def test_sites_in_subdirectories_have_separate_storage(write_site, warm_host, open_lab):
    write_site("", "a/lab")
    warm_host.directory = write_site("[defaults]\npeak = 0.5", "b c")
    lab = open_lab(f"{warm_host.url}a/lab/")
    lab.run_comparison()
    lab.page.goto(f"{warm_host.url}b c/index.html")
    lab.run_comparison()
    lab.expect_text("comparison", "peak 0.5")
    expect(lab.get_button("Restore")).to_have_count(0)
    lab.page.goto(f"{warm_host.url}a/lab/index.html")
    lab.click_button("Restore")
    lab.expect_text("comparison", "peak 0.2")


def test_wrong_media_types_are_tolerated(open_lab, cold_host):
    cold_host.media_types = dict.fromkeys((".wasm", ".mjs", ".bin", ".whl", ".zip"), "text/plain")
    lab = open_lab(cold_host.url)
    lab.run_comparison()
    lab.show_slot("rate-map")
    lab.expect_text("rate-map", "1,024 runs")
    assert cold_host.find_requests(".mjs") == []


def test_loaded_page_works_offline(open_lab, cold_host):
    lab = open_lab(cold_host.url).wait_for_python()
    for slot in ("live", "search-viewer"):  # their chapters are prefetched
        expect(lab.get_slot(slot)).not_to_be_empty()
    cold_host.missing = "/"
    lab.page.context.set_offline(True)
    lab.get_python_worker().evaluate("close()")
    lab.run_comparison()
    lab.show_slot("custom-schedule")
    lab.click_button("Race it")
    lab.expect_text("custom-schedule", "in the race")
    lab.drop_history(lab.download_history())
    lab.expect_text("overlays", "with 4 runs")


def test_asset_names_have_hash_or_version():
    for path in (get_site_directory() / "assets").iterdir():
        assert re.search(r"-[\w-]{8}\.\w+$|-\d+\.\d+\.\d+-.*\.whl$", path.name)


def test_redeploy_never_mixes_releases(
    write_site, warm_host, serve, open_lab, monkeypatch, tmp_path
):
    web_root = warm_host.directory = write_site("", "lab")
    lab = open_lab(f"{warm_host.url}lab/").wait_for_python()
    old_html = (web_root / "lab/index.html").read_text()

    # A later release, in which every script has a new name.
    release = shutil.copytree(get_site_directory(), tmp_path / "release")
    script_name = re.compile("|".join(path.name for path in release.glob("assets/*.js")))
    for path in (release / "index.html", *release.glob("assets/*.js")):
        path.write_text(script_name.sub(r"new-\g<0>", path.read_text()))
        if path.suffix == ".js":
            path.rename(path.with_name(f"new-{path.name}"))
    monkeypatch.setattr("schedlab.cli.built_site.SITE_DIRECTORY", release)
    write_site('title = "Second term"', "lab")

    lab.show_slot("live")
    lab.run_comparison()
    assert warm_host.find_requests("new-") == []
    new_host = serve(web_root)  # a separate request log, as the first page may still be loading
    new_lab = open_lab(f"{new_host.url}lab/")
    new_lab.run_comparison()
    expect(new_lab.page.locator("h1")).to_have_text("Second term")
    assert [path for path in new_host.requests if path.endswith(".js") and "new-" not in path] == []

    # A host that has deleted the old assets, and a visitor who has cached the old page.
    (release / "index.html").write_text(old_html)
    stale_page = open_lab(serve(release).url).page
    expect(stale_page.get_by_text("may just have been updated")).to_be_visible()


def test_course_config_sets_text_chapters_and_seed(open_course):
    lab = open_course("""
        title = "Week 3 </script><b>rates</b>"
        introduction = "First <i>part</i>.\\n\\nSecond part."
        chapters = ["why"]
        seed = "per-student"
        questions = ["What <surprised> you?"]
        [defaults]
        allowance = 100
    """)
    expect(lab.page.locator("h1")).to_have_text("Week 3 </script><b>rates</b>")
    expect(lab.page.locator(".title p + p")).to_have_text(["First <i>part</i>.", "Second part."])
    expect(lab.page.locator(".site-header nav a")).to_have_text(["Schedules", "Why", "Hand in"])
    expect(
        lab.page.locator("#line-search, #network, #challenge, #experiment, .default-draw")
    ).to_have_count(0)
    lab.click_button("Run comparison")
    lab.expect_text("comparison", "Enter your name or student ID first")
    lab.fill_field("Your student ID", "s42")
    lab.run_comparison()
    lab.expect_text(
        "comparison", f"allowance 100, stopping off, data seed {get_student_seed('s42')}"
    )
    expect(lab.get_field("Your student ID")).not_to_be_editable()
    lab.show_slot("hand-in")
    expect(lab.get_field("Task 4")).to_have_accessible_description("What <surprised> you?")
    history = lab.download_history()
    assert find_mismatch(history) is None
    history["student"]["id"] = "s43"
    assert "another ID's" in find_mismatch(history)
