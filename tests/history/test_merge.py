"""`merge_work` on copies of one person's work that were edited independently."""

import copy
import json
from functools import cache
from operator import itemgetter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from submissions import add_selection, convert_to_version, make_submission
from support import SAMPLE_V2, call_handler, find_mismatch, make_history, make_measurements

import schedlab
from schedlab.handlers import history_files
from schedlab.history.budget import USAGE_KEYS
from schedlab.history.constants import MAX_DIAGNOSES, MAX_RUNS
from schedlab.history.merge import merge_into
from schedlab.history.serialise import make_empty_history

DATA = {"seed": 18}
RECIPE = {"optimiser": "adam", "method": "constant", "peak": 0.01}


def merge(current, incoming, **options):
    return call_handler("merge_work", current=current, text=json.dumps(incoming), **options)


class Tab:
    """Edits a history as the page does."""

    def __init__(self, name, history=None, student_id="ann"):
        self.session_id = f"page-{name}"
        self.history = copy.deepcopy(history) if history else make_empty_history()
        self.student["id"] = student_id

    @property
    def student(self):
        return self.history["student"]

    def send_request(self, name, **arguments):
        usage_context = {"budget": self.history["budget"], "sitting": self.session_id}
        reply = call_handler(name, **arguments, usage_context=usage_context)
        self.history["budget"] = reply["budget"]
        self.history["datasets"] |= reply.get("datasets", {})
        return reply

    def advance_revision(self, key):
        revision = self.history.setdefault("revisions", {}).setdefault(key, {})
        revision[self.session_id] = revision.get(self.session_id, 0) + 1

    def add_comparison(self, peak=0.2, methods=("constant", "cosine")):
        last = self.history["last_comparison"]
        reply = self.send_request(
            "run_comparison",
            methods=methods,
            settings={"peak": peak, "allowance": 20},
            data=DATA,
            chapter="guided",
            history_size={"chapter_runs": 0, "runs": 0, "bytes": 0, "last_comparison": last},
        )
        number = self.history["last_comparison"] = reply["comparison"]
        self.history["runs"] += reply["runs"]
        entry = {"comparison": number, "id": f"{self.session_id}-{number}"}
        self.history.setdefault("comparison_ids", []).append(entry)
        self.student["predictions"].append({"comparison": number, "final": methods[0]})
        return self

    def remove_comparison(self, number):
        self.history["runs"] = [run for run in self.history["runs"] if run["comparison"] != number]
        return self

    def advance_run(self, peak=0.2):
        run = next((run for run in self.history["runs"] if run["comparison"] is None), None)
        if not run or run["stop_reason"] == "unfinished":
            options = {"method": "cosine", "settings": {"peak": peak}, "data": DATA}
            reply = self.send_request("advance_run", run=run, until_check=True, **options)
            self.remove_comparison(None).history["runs"].append(reply["run"])
        return self

    def select_checkpoint(self, look=False):
        if runs := self.history["runs"]:
            run, data = runs[-1], self.history["datasets"][runs[-1]["dataset"]]
            selection = call_handler(
                "select_checkpoint", run=run, data=data, update=run["updates"], student=None
            )
            self.student["selection"] = selection
            self.advance_revision("selection")
            if look:
                reply = call_handler(
                    "evaluate_sealed_split",
                    selection=selection,
                    data=data,
                    session_id=self.session_id,
                )
                self.student["frozen_looks"].append(reply)
        return self

    def set_answer(self, text, task="why"):
        others = [each for each in self.student["answers"] if each["id"] != task]
        self.student["answers"] = [*others, {"id": task, "question": "?", "answer": text}]
        self.advance_revision(f"answers/{task}")
        return self

    def set_draft(self, text):
        self.student["drafts"]["code"] = text
        self.advance_revision("drafts/code")
        return self

    def add_prediction(self, choice):
        log = self.student.setdefault("scenes", {}).get("plans", {"first": choice, "count": 0})
        self.student["scenes"]["plans"] = {**log, "last": choice, "count": log["count"] + 1}
        self.advance_revision("scenes/plans")
        return self

    def add_diagnosis(self, seed):
        diagnoses = self.student.setdefault("diagnoses", [])
        if all(each["seed"] != seed for each in diagnoses):
            answers = read_sample()["student"]["diagnoses"][0]["answers"]
            diagnoses.append({"seed": seed, "answers": answers})
        return self

    def merge_tab(self, other):
        self.history = merge(self.history, other.history)["history"]
        return self


@cache
def read_sample():
    return json.loads(SAMPLE_V2.read_bytes())


def get_texts(history, key):
    """The text in use under a revision key, then its alternatives."""
    student, (section, name) = history["student"], key.split("/")
    answers = {each["id"]: each["answer"] for each in student["answers"]}
    active_text = (answers if section == "answers" else student["drafts"]).get(name)
    return [active_text, *student.get("alternatives", {}).get(key, ())]


def get_comparison_ids(history):
    return {each["comparison"]: each["id"] for each in history.get("comparison_ids", ())}


def make_portable(history, records):
    """`records` with each comparison number replaced by its id."""
    comparison_ids = get_comparison_ids(history)
    return [{**each, "comparison": comparison_ids.get(each["comparison"])} for each in records]


def assert_contains(merged, side):
    student = side["student"]
    for run in side["runs"]:
        if run["comparison"] and run["chapter"] == "guided":
            assert make_portable(side, [run])[0] in make_portable(merged, merged["runs"])
        else:  # it began as an individual run, which the other side may have extended
            count = len(run["rates"])
            assert any(each["rates"][:count] == run["rates"] for each in merged["runs"])
    predictions = make_portable(merged, merged["student"]["predictions"])
    assert all(each in predictions for each in make_portable(side, student["predictions"]))
    get_look_key = itemgetter("sitting", "sealed_loss")
    looks = list(map(get_look_key, merged["student"]["frozen_looks"]))
    for look in student["frozen_looks"]:
        looks.remove(get_look_key(look))
    assert all(each in merged["student"]["diagnoses"] for each in student.get("diagnoses", ()))
    for name, log in student.get("scenes", {}).items():
        assert merged["student"]["scenes"][name]["count"] >= log["count"]
    for session_id, usage in side["budget"]["sittings"].items():
        merged_usage = merged["budget"]["sittings"][session_id]
        assert all(merged_usage[key] >= usage[key] for key in USAGE_KEYS)
    assert merged["student"]["selection"] or not student["selection"]


PEAKS = st.sampled_from([0.1, 0.2])
TEXTS = st.sampled_from(["", "first", "second", "third"])
EDITS = st.one_of(
    st.tuples(st.just("add_comparison"), PEAKS),
    st.tuples(st.just("advance_run"), PEAKS),
    st.tuples(st.just("remove_comparison"), st.sampled_from([None, 1, 2])),
    st.tuples(st.just("select_checkpoint"), st.booleans()),
    st.tuples(st.just("set_answer"), TEXTS),
    st.tuples(st.just("set_draft"), TEXTS),
    st.tuples(st.just("add_prediction"), st.sampled_from(["step", "cosine"])),
    st.tuples(st.just("add_diagnosis"), st.integers(0, 3)),
)
TAB_INDICES = st.integers(0, 2)
ACTIONS = st.one_of(EDITS, EDITS, st.tuples(st.just("merge_tab"), TAB_INDICES))


@settings(max_examples=150, deadline=None)
@given(st.lists(st.tuples(TAB_INDICES, ACTIONS), min_size=8, max_size=30))
def test_merge_is_lossless_idempotent_and_verifies(actions):
    tabs = [Tab(name) for name in "abc"]
    for index, (name, argument) in actions:
        getattr(tabs[index], name)(tabs[argument] if name == "merge_tab" else argument)
    first, second = tabs[0].history, tabs[1].history
    merged = merge(first, second)["history"]
    assert find_mismatch(merged) is None
    for side in (first, second):
        assert_contains(merged, side)
    for side in (first, second, merged):
        assert merge(merged, side)["history"] == merged
    for choice in filter(
        None, [merged["student"]["selection"], *merged["student"]["frozen_looks"]]
    ):
        runs = [run for run in merged["runs"] if run["comparison"] == choice["comparison"]]
        assert not choice["comparison"] or all(run["peak"] == choice["peak"] for run in runs)


@settings(max_examples=100, deadline=None)
@given(*[st.lists(TEXTS, max_size=3)] * 3)
def test_text_is_dropped_only_after_a_later_edit(shared, ours, theirs):
    base = Tab("base")
    for text in shared:
        base.set_answer(text).set_draft(text)
    tabs = Tab("a", base.history), Tab("b", base.history)
    for tab, texts in zip(tabs, (ours, theirs)):
        for text in texts:
            tab.set_answer(text).set_draft(text)
    merged = tabs[0].merge_tab(tabs[1]).history
    latest = [*ours[-1:], *theirs[-1:]] or shared[-1:]
    expected = list(dict.fromkeys(filter(None, latest))) or latest[:1] or [None]
    assert get_texts(merged, "answers/why") == get_texts(merged, "drafts/code") == expected


def test_resolved_conflict_does_not_return():
    ours, theirs = Tab("a").set_answer("ours"), Tab("b").set_answer("theirs")
    theirs.merge_tab(ours)
    del ours.merge_tab(theirs).student["alternatives"]
    ours.set_answer("ours")
    assert get_texts(ours.merge_tab(theirs).history, "answers/why") == ["ours"]
    assert get_texts(theirs.merge_tab(ours).history, "answers/why") == ["ours"]


@pytest.mark.parametrize("version", [1, 2])
def test_both_texts_are_kept_without_revisions(version):
    runs = schedlab.compare(allowance=20)
    first, second = (
        convert_to_version(version, make_submission(runs, "ann", why=text)) for text in "ab"
    )
    opened = merge(make_empty_history(), first, is_own=True)["history"]
    edited = Tab("a", opened).set_answer("edited").history
    assert get_texts(merge(edited, first)["history"], "answers/why") == ["edited"]
    merged = merge(edited, second)["history"]
    assert (get_texts(merged, "answers/why"), len(merged["runs"])) == (["edited", "b"], 4)


@pytest.mark.parametrize("is_reversed", [False, True])
def test_version_2_comparison_matches_copy_without_runs(is_reversed):
    complete = Tab("a").add_comparison().select_checkpoint(look=True).history
    del complete["comparison_ids"], complete["revisions"]
    sides = [complete, {**complete, "runs": []}]
    merged = merge(*reversed(sides) if is_reversed else sides)["history"]
    assert {name: merged[name] for name in complete} == complete
    assert [merge(merged, side)["history"] for side in sides] == [merged, merged]


def test_renumbering_updates_references():
    ours = Tab("a").add_comparison(0.1)
    theirs = (
        Tab("b")
        .add_comparison(0.3, ["step"])
        .select_checkpoint(look=True)
        .add_comparison(0.4, ["cosine"])
    )
    reply = merge(ours.history, theirs.history)
    merged = reply["history"]
    student = merged["student"]
    assert {run["comparison"]: run["peak"] for run in merged["runs"]} == {1: 0.1, 2: 0.4, 3: 0.3}
    leaders = {each["comparison"]: each["final"] for each in student["predictions"]}
    assert leaders == {1: "constant", 2: "cosine", 3: "step"}
    assert student["selection"]["comparison"] == student["frozen_looks"][0]["comparison"] == 3
    assert (reply["contents"], sorted(reply["summaries"])) == (
        "4 runs. Its comparison 1 is now 3.",
        ["2", "3"],
    )
    assert (merged["budget"]["runs"], merged["last_comparison"]) == (4, 3)


def test_second_individual_run_becomes_a_comparison():
    ours, theirs = Tab("a").advance_run(0.1), Tab("b").advance_run(0.3).select_checkpoint()
    get_progress = itemgetter("comparison", "peak", "updates")
    ours.merge_tab(theirs).merge_tab(theirs.advance_run())
    assert list(map(get_progress, ours.history["runs"])) == [(None, 0.1, 5), (1, 0.3, 10)]
    assert (ours.student["selection"]["comparison"], find_mismatch(ours.history)) == (1, None)


def test_runs_and_looks_keep_their_width():
    sides = []
    for width in (8, 12):
        runs = schedlab.compare("cosine", model="network", width=width, peak=0.01, allowance=20)
        sides.append(add_selection(make_submission(runs, "ann", f"page-{width}")))
    reply = merge(*sides)
    merged = reply["history"]
    for records in (merged["runs"], merged["student"]["frozen_looks"]):
        assert {each["comparison"]: each["width"] for each in records} == {1: 8, 2: 12}
    assert "width 12" in reply["summaries"]["2"]["settings"]
    assert find_mismatch(merged) is None


def test_individual_run_id_is_stable():
    """Saved files hold this id, so a new setting must not change it."""
    merged = Tab("a").advance_run(0.1).merge_tab(Tab("b").advance_run(0.3)).history
    assert get_comparison_ids(merged) == {1: "individual-8f908dbf"}


def test_concurrent_selections_prefer_the_evaluated_one():
    ours, theirs = (
        Tab("a").add_comparison(0.1).select_checkpoint(),
        Tab("b").add_comparison(0.3).select_checkpoint(look=True),
    )
    reply = merge(ours.history, theirs.history)
    assert reply["history"]["student"]["selection"]["peak"] == 0.3
    assert "the other was cosine at update 20 of comparison 1" in reply["warnings"][0]


def test_removed_comparison_returns_unless_its_id_is_listed():
    theirs = Tab("b").add_comparison()
    ours = Tab("a", theirs.history).remove_comparison(1).history
    assert merge(ours, theirs.history)["history"]["runs"] == theirs.history["runs"]
    assert merge(ours, theirs.history, removed_ids=["page-b-1"])["history"]["runs"] == []


def test_run_limit_excludes_runs_until_there_is_room():
    ours, theirs = Tab("a"), Tab("b").set_answer("kept")
    for _ in range(16):
        ours.add_comparison(0.1)
        theirs.add_comparison(0.3)
    reply = merge(ours.history, theirs.history)
    ours.history = reply["history"]
    assert (len(ours.history["runs"]), reply["is_complete"]) == (MAX_RUNS - 2, False)
    assert "no room for 2 more runs" in reply["warnings"][0]
    assert (get_texts(ours.history, "answers/why"), find_mismatch(ours.history)) == (["kept"], None)
    reply = merge(ours.remove_comparison(1).history, theirs.history)
    assert sum(run["peak"] == 0.3 for run in reply["history"]["runs"]) == 32
    assert (reply["is_complete"], len(reply["history"]["student"]["predictions"])) == (True, 32)


def test_size_limit_excludes_runs():
    ours, theirs = Tab("a").add_comparison(0.1).history, Tab("b").add_comparison(0.3).history
    report = merge_into(ours, theirs, max_updates=0, max_bytes=len(json.dumps(ours["runs"])))
    assert (report.excluded_run_count, len(ours["runs"])) == (2, 2)


def test_diagnosis_limit():
    ours, theirs = Tab("a"), Tab("b")
    for seed in range(MAX_DIAGNOSES - 1):
        ours.add_diagnosis(seed)
        theirs.add_diagnosis(100 + seed)
    seeds = [each["seed"] for each in ours.merge_tab(theirs).student["diagnoses"]]
    assert seeds == [100, *range(MAX_DIAGNOSES - 1)]


def test_colliding_dataset_id_is_renamed():
    histories = []
    for row_count in (40, 60):
        data = schedlab.own_dataset(*make_measurements(row_count))
        history = make_history([schedlab.run("constant", data=data, allowance=20)])
        (name,) = history["datasets"]
        histories.append(json.loads(json.dumps(history).replace(name, "own")))
    merged = merge(*histories, is_own=True)["history"]
    assert [run["dataset"] for run in merged["runs"]] == ["own", "own+"]
    assert (merged["budget"]["runs"], find_mismatch(merged)) == (2, None)
    assert merge(merged, histories[1], is_own=True)["history"] == merged


def test_outputs_follow_the_active_code():
    theirs = Tab("b").set_answer("old", "stop").set_answer("same", "other")
    theirs.student["outputs"] = {"stop": "from old", "other": "from same"}
    ours = Tab("a", theirs.history).set_answer("new", "stop")
    ours.student["outputs"] = {}
    assert ours.merge_tab(theirs).student["outputs"] == {"other": "from same"}


def test_answer_counts_add_up():
    ours = Tab("a").add_prediction("step").add_prediction("constant")
    ours.merge_tab(Tab("b").add_prediction("cosine"))
    assert ours.student["scenes"]["plans"] == {"first": "cosine", "last": "constant", "count": 3}


def test_excess_attempts_and_second_recipe_are_kept(monkeypatch):
    monkeypatch.setattr(history_files, "UPDATE_BUDGET", 150)
    ours, theirs = Tab("a"), Tab("b")
    for tab, peak in ((ours, 0.01), (theirs, 0.02)):
        options = {"problem": {"student": "ann"}, "recipe": {**RECIPE, "peak": peak}}
        reply = tab.send_request("run_attempt", **options, record={"attempts": []}, updates=100)
        record = tab.send_request("submit_recipe", **options, record=reply["record"])["record"]
        tab.student["challenges"] = {"ann": record}
    first, second = (tab.student["challenges"]["ann"] for tab in (ours, theirs))
    reply = merge(ours.history, theirs.history)
    merged = reply["history"]
    assert merged["student"]["challenges"]["ann"] == {
        **first,
        "excess_attempts": second["attempts"],
        "other_hand_ins": [second["handed_in"]],
    }
    assert (len(reply["warnings"]), find_mismatch(merged)) == (2, None)
    second_reply = merge(merged, theirs.history)
    assert (second_reply["history"], second_reply["warnings"]) == (merged, [])


@pytest.mark.parametrize(
    ("our_id", "their_id", "shares_session", "is_own", "expected"),
    [
        ("Ann Lee", " annlee", False, False, "merged"),
        ("ann", "bob", True, True, "other"),
        ("", "ann", True, False, "merged"),
        ("", "ann", False, False, "unknown"),
        ("", "", False, False, "unknown"),
        ("ann", "", False, True, "merged"),
    ],
)
def test_ownership(our_id, their_id, shares_session, is_own, expected):
    theirs = Tab("b", student_id=their_id).set_answer("theirs")
    ours = Tab("a", theirs.history if shares_session else None, our_id)
    reply = merge(ours.history, theirs.history, is_own=is_own)
    assert reply.get("ownership", "merged") == expected
    if expected == "merged":
        assert reply["history"]["student"]["id"] == (our_id or their_id)
