"""The content of a report: the verdict, each comparison, the budget and the student's work."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from schedlab.course.tasks import WARMUP_QUESTION_ID
from schedlab.course.work_summary import format_challenge_lines, format_prediction_lines
from schedlab.formatting.summaries import (
    format_budget,
    format_checkpoint,
    format_count,
    format_prediction,
    format_rankings,
    format_shared_settings,
)
from schedlab.formatting.tables import format_comparison_cells
from schedlab.grading.gradebook import make_verdict_entry
from schedlab.history.deserialise import group_by_comparison
from schedlab.history.records import Checkpoint, History
from schedlab.verification.history import VerificationResult, verify_history

from .blocks import (
    GREY,
    Block,
    make_charts,
    make_gap,
    make_heading,
    make_line,
    make_paragraph,
    make_table,
)
from .rendering import RenderedReport, render_blocks

MAX_TOTAL_LINES = 600
MAX_CHARACTERS_PER_LINE = 300  # more than fits; bounds the text that is measured
TRUNCATION_NOTE = "(The text goes on in the history file.)"
MAX_LISTED = 100


class Excerpt(NamedTuple):
    """Text that may be truncated. A `caption` is grey, and stays on the page of what follows."""

    text: str
    caption: bool = False


def _lay_out_excerpts(items: Sequence[Block | Excerpt]) -> list[Block]:
    """Truncate the longest excerpts, all to one length: drawing time grows with every line."""
    max_characters = MAX_TOTAL_LINES * MAX_CHARACTERS_PER_LINE
    wrapped = {
        item: make_paragraph(
            item.text[:max_characters],
            keep_with_next=item.caption,
            color=GREY if item.caption else "black",
            max_lines=MAX_TOTAL_LINES + 1,
        )
        for item in items
        if isinstance(item, Excerpt)
    }
    line_counts = [len(wrapped[item]) for item in items if isinstance(item, Excerpt)]

    def count_lines(limit: int) -> int:
        return sum(min(line_count, limit) for line_count in line_counts)

    line_limit = bisect_right(range(1, MAX_TOTAL_LINES + 1), MAX_TOTAL_LINES, key=count_lines)
    blocks = []
    for item in items:
        if isinstance(item, Block):
            blocks.append(item)
            continue
        blocks += wrapped[item][:line_limit]
        if len(wrapped[item]) > line_limit or len(item.text) > max_characters:
            blocks += make_paragraph(TRUNCATION_NOTE, keep_with_next=item.caption, color=GREY)
    return blocks


def render_report(history: History, file_name: str, file_format: str) -> RenderedReport:
    """Verify `history`, read from `file_name`, and return its report in `file_format`."""
    result = verify_history(history)
    entry = make_verdict_entry(file_name, history, result)
    blocks: list[Block | Excerpt] = [
        make_line("schedlab report", 18, weight="bold"),
        *make_paragraph(f"Student: {entry.student_id[:200] or 'not given'}. File: {file_name}."),
        Excerpt("; ".join(filter(None, [f"Verdict: {entry.verdict}", entry.detail])) + "."),
    ]
    for number, runs in group_by_comparison(result.runs).items():
        blocks += [
            *make_heading(f"Comparison {number}" if number else "Individual run"),
            *make_paragraph(format_shared_settings(runs)[:400], keep_with_next=True, color=GREY),
            make_charts(runs),
            *make_table(format_comparison_cells(runs)),
            make_gap(0.06),
            *make_paragraph("\n".join(format_rankings(runs))),
        ]
    blocks += make_heading("Budget")
    blocks += make_paragraph("\n".join(format_budget(history["budget"])))
    blocks += make_paragraph("It counts every attempt, kept or not. It is not total compute.")
    blocks += _make_student_sections(history, result)
    return render_blocks(_lay_out_excerpts(blocks), file_format)


def _make_student_sections(history: History, result: VerificationResult) -> list[Block | Excerpt]:
    def format_loss(checkpoint: Checkpoint, loss: float) -> str:
        is_confirmed = any(checkpoint is each for each in result.confirmed_checkpoints)
        return f"{loss:.5g}{'' if is_confirmed else ' (claimed, but not confirmed)'}"

    student = history["student"]
    selection = student["selection"]
    lines = [
        f"Selected: {format_checkpoint(selection, history)}, "
        f"development loss {format_loss(selection, selection['dev_loss'])}."
        if selection
        else "No checkpoint was selected."
    ]
    for number, look in enumerate(student["frozen_looks"][:MAX_LISTED], start=1):
        lines.append(
            f"Sealed look {number}{' (not independent)' if number > 1 else ''}: "
            f"{format_checkpoint(look, history)}, "
            f"sealed loss {format_loss(look, look['sealed_loss'])} "
            f"beside development loss {look['dev_loss']:.5g}."
        )
    lines += [f"Predicted, {format_prediction(p)}." for p in student["predictions"][:MAX_LISTED]]
    if warmup := student["drafts"].get(WARMUP_QUESTION_ID):
        lines.append(f"Predicted fifth warmup rate: {warmup[:100]}")
    blocks: list[Block | Excerpt] = []
    sections = {
        "Selection and predictions": lines,
        "The network": format_prediction_lines(student),
        "Challenge": format_challenge_lines(student, result.challenge_score, MAX_LISTED),
    }
    for title, section_lines in sections.items():
        if section_lines:
            blocks += [*make_heading(title), Excerpt("\n".join(section_lines))]
    if student["answers"]:
        blocks += make_heading("Answers")
    for answer in student["answers"][:MAX_LISTED]:
        blocks += [
            Excerpt(answer["question"], caption=True),
            Excerpt(answer["answer"].rstrip().lstrip("\n") or "(left empty)"),
            make_gap(),
        ]
    if omitted_count := len(student["answers"][MAX_LISTED:]):
        note = f"({format_count(omitted_count, 'more answer')} in the history file.)"
        blocks += make_paragraph(note, color=GREY)
    return blocks
