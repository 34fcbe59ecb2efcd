// The status of each step towards handing in.
import type { JSX } from "preact";
import { isIdRequired } from "../../figures/StudentId.tsx";
import { pluralise } from "../../lib/format.ts";
import { course } from "../../lib/manifest.ts";
import { hasUnsavedChanges, hasWork, student } from "../../store/history.ts";
import { RequestStatus } from "../../ui/RequestStatus.tsx";
import { exerciseStatuses, getFileItem, type StatusItem, statusQueries } from "./status.ts";
import { isUnanswered, tasks } from "./tasks.ts";

const TAG_CLASSES = {
  done: "tag leads",
  missing: "tag",
  checking: "tag",
  held: "tag bad",
  failed: "tag bad",
};

export const StatusLine = ({ state, label, href, message }: StatusItem): JSX.Element => (
  <>
    <span class={TAG_CLASSES[state]}>{state === "held" ? "on hold" : state}</span>
    <a href={href}>{label}</a>
    <span class="note">{message}</span>
  </>
);

function makeItem(label: string, href: string, isDone: unknown, message: string): StatusItem {
  return { label, href, state: isDone ? "done" : "missing", message };
}

function listItems(): StatusItem[] {
  const { id, predictions, scenes = {} } = student.value;
  const count = predictions.length + Object.keys(scenes).length;
  const predictionNote = count ? pluralise(count, "prediction") : "Pick the leaders, then run";
  const unanswered = tasks.value.filter(isUnanswered).map(({ name }) => name);
  const answerNote = unanswered.length ? `Still empty: ${unanswered.join(", ")}` : "All answered";
  const answerItem = makeItem("Answer the tasks", "#tasks", !unanswered.length, answerNote);
  const idHint = isIdRequired.value ? "Required" : "Optional, unless your course asks";
  const isSaved = hasWork.value && !hasUnsavedChanges.value;
  const downloadNote = isSaved ? "It has all of the above" : "Do this last";
  return [
    makeItem("Make a prediction", "#guided", count, predictionNote),
    getFileItem("reproduces"),
    ...(course.chapters.includes("challenge") ? [getFileItem("challenge")] : []),
    getFileItem("selection"),
    getFileItem("sealed-look"),
    ...(tasks.value.length > 0 ? [answerItem] : []),
    ...exerciseStatuses.value.map(({ task, ...status }) => ({
      label: `Run your code for ${task.name}`,
      href: "#tasks",
      ...status,
    })),
    makeItem("Give your name or ID", "#student-id", id.trim(), id.trim() ? id : idHint),
    makeItem("Download your file", "#download", isSaved, downloadNote),
  ];
}

export function Checklist(): JSX.Element {
  const items = listItems();
  const doneCount = items.filter(({ state }) => state === "done").length;
  return (
    <section class="panel" aria-label="Checklist">
      <div class="panel-head">
        <h3>Checklist</h3>
        <span class="note">{`${doneCount} of ${items.length} done`}</span>
      </div>
      {statusQueries.map((query) => query.error.value && <RequestStatus request={query} />)}
      <ul class="checklist">
        {items.map((item) => (
          <li key={item.label} class={item.state === "done" ? "done" : undefined}>
            <StatusLine {...item} />
          </li>
        ))}
      </ul>
    </section>
  );
}
