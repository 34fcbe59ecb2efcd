// The closing tasks, and the controls that save and reopen the work.
import type { JSX } from "preact";
import { SaveControls } from "../../figures/SaveControls.tsx";
import { StudentIdField } from "../../figures/StudentId.tsx";
import { pluralise } from "../../lib/format.ts";
import { course } from "../../lib/manifest.ts";
import type { PublicTask } from "../../lib/types.ts";
import { Controls } from "../../ui/controls.tsx";
import { Markup } from "../../ui/Markup.tsx";
import { Answer } from "./Answers.tsx";
import { StatusLine } from "./Checklist.tsx";
import { exerciseStatuses, getFileItem, isFileTask, type Status } from "./status.ts";
import { exercises, tasks } from "./tasks.ts";

function formatPoints({ kind, points }: PublicTask, state: Status["state"]): string {
  const maximum = pluralise(points, "point");
  if (state === "failed") return `0 of ${maximum}`;
  // The fraction of the points that each challenge band earns is only in lab.toml.
  return kind === "challenge" || state === "held" ? `up to ${maximum}` : maximum;
}

function FileTaskList(): JSX.Element | null {
  const rows = course.tasks.flatMap((task) =>
    isFileTask(task.kind) ? [{ task, ...getFileItem(task.kind) }] : [],
  );
  if (rows.length === 0) return null;
  return (
    <div class="task-answer">
      <strong>Marked from your file</strong>
      <ul class="from-file">
        {rows.map(({ task, ...item }) => (
          <li key={task.id}>
            <StatusLine {...item} label={task.label} message={formatPoints(task, item.state)} />
            <Markup html={task.html} />
            <p class="note">{item.message}</p>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function HandIn(): JSX.Element {
  // An exercise's test cases are generated from the ID, so then the ID comes first.
  const isIdFirst = exercises.length > 0;
  const idField = (
    <div id="student-id">
      <Controls>
        <StudentIdField />
      </Controls>
    </div>
  );
  const unrunTaskNames = exerciseStatuses.value
    .filter(({ state }) => state === "held")
    .map(({ task }) => task.name)
    .join(", ");
  return (
    <section class="panel closing-tasks" aria-label="Closing tasks">
      {isIdFirst && idField}
      {tasks.value.map((task) => (
        <Answer key={task.id} task={task} />
      ))}
      <FileTaskList />
      <div id="download" class="stack">
        {!isIdFirst && idField}
        {unrunTaskNames && (
          <p class="findings bad">{`Run your code for ${unrunTaskNames} before you download: your file has no outputs from it yet.`}</p>
        )}
        <SaveControls label="Download to hand in" />
      </div>
    </section>
  );
}
