// Hand marking: the selected task, the selected answer and its form.
import type { JSX } from "preact";
import { pluralise } from "../../lib/format.ts";
import { confirmAction } from "../../lib/notifications.ts";
import type { AnswerRow } from "../../lib/types.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls, Select } from "../../ui/controls.tsx";
import { Markup } from "../../ui/Markup.tsx";
import { Panel, StudentText } from "./components.tsx";
import { MarkForm, startMarking } from "./MarkForm.tsx";
import { saveDrafts, selectAnswer, selectedAnswer, selection } from "./marking.ts";
import { sendRequest } from "./python.ts";
import { classView, updateMarks } from "./store.ts";

function EarlierMark({ row, task }: { row: AnswerRow; task: string }): JSX.Element | null {
  if (row.status !== "changed" || !row.earlier) return null;
  const { answer, points, comment } = row.earlier;
  const dropMarks = (): Promise<void> =>
    updateMarks(() => sendRequest("drop_earlier_marks", { student: row.student, task }));
  const confirmDrop = (): void =>
    confirmAction({
      title: "Let the automatic mark stand?",
      text: "The mark and comment given to the earlier answer will be removed.",
      action: { label: "Remove the earlier mark", onSelect: () => saveDrafts(dropMarks) },
    });
  return (
    <>
      <p class="note">{`An earlier version was given ${points === null ? "no points" : pluralise(points, "point")}${comment && `, with “${comment}”`}:`}</p>
      <StudentText text={answer} label="Earlier answer" />
      {row.automatic_points !== null && (
        <div class="actions">
          <Button onClick={confirmDrop}>Let the automatic mark stand</Button>
        </div>
      )}
    </>
  );
}

const listNotes = ({ note, expected, automatic_points }: AnswerRow): string[] =>
  [
    note,
    expected && `Expected: ${expected}`,
    automatic_points === null ? "" : `Automatic mark: ${automatic_points}`,
  ].filter(Boolean);

export function MarkingPanel(): JSX.Element | null {
  const [view, row] = [classView.value, selectedAnswer.value];
  if (!view || !selection.value) return null;
  const { task: taskId, answers, shortcuts } = selection.value;
  const tasks = [...view.tasks, view.total];
  const task = tasks.find(({ id }) => id === taskId) ?? view.total;
  const remaining = answers.filter((answer) => answer.needs_marking).length;
  const nextTask = !remaining && tasks.find((other) => other.unmarked_count > 0 && other !== task);
  const note = remaining ? `${remaining} left in this task` : "Nothing waits in this task.";
  return (
    <Panel title="Mark by hand" ariaLabel="Marking" note={note}>
      <Controls>
        <Select
          label="Task"
          value={taskId}
          options={tasks.map(({ id, label, unmarked_count }) => [
            id,
            unmarked_count ? `${label} (${unmarked_count} to mark)` : label,
          ])}
          onChange={(id) => selectAnswer(id)}
        />
        {row && (
          <Select
            label="Student"
            value={row.student}
            options={answers.map(({ student, name }) => [student, name])}
            onChange={(student) => selectAnswer(taskId, student)}
          />
        )}
        {nextTask && (
          <Button variant="primary" onClick={() => startMarking(nextTask.id)}>
            {`Go on to ${nextTask.label}`}
          </Button>
        )}
      </Controls>
      <div>
        {task === view.total ? (
          <p class="note">
            Points here overrule the sum of a student's tasks, and settle one who is held or has no
            readable file.
          </p>
        ) : (
          <Markup html={task.html} />
        )}
        {task.model_html && (
          <details open>
            <summary>Model answer</summary>
            <Markup html={task.model_html} />
          </details>
        )}
      </div>
      {row ? (
        <div class="marking">
          <div class="stack">
            <div class="actions" role="status">
              <strong dir="auto">{row.name}</strong>
              <span class={row.points === null ? "tag" : "tag leads"}>{row.status}</span>
              <span class="note">{`${answers.indexOf(row) + 1} of ${answers.length}`}</span>
            </div>
            {row.answer && (
              <StudentText
                key={row.student}
                text={row.answer}
                label="Answer"
                isCode={task.kind === "exercise"}
              />
            )}
            {listNotes(row).map((text) => (
              <p class="note lines">{text}</p>
            ))}
            {row.override_note && (
              <p class="status-line bad">{`This mark does not count: ${row.override_note}. Empty the points under Total to use the sum.`}</p>
            )}
            <EarlierMark row={row} task={taskId} />
          </div>
          <MarkForm maxPoints={task.points} shortcuts={shortcuts} />
        </div>
      ) : (
        <p>No readable file has an answer to this task.</p>
      )}
    </Panel>
  );
}
