// The table of students, and the preview of one student's feedback page.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { downloadBlob, sanitiseFileName } from "../../lib/download.ts";
import { pluralise } from "../../lib/format.ts";
import type { StudentRow } from "../../lib/types.ts";
import { Button } from "../../ui/Button.tsx";
import { Dialog } from "../../ui/Dialog.tsx";
import { Table } from "../../ui/Table.tsx";
import { Panel } from "./components.tsx";
import { startMarking } from "./MarkForm.tsx";
import { saveDrafts } from "./marking.ts";
import { warnOnError } from "./operation.ts";
import { sendRequest } from "./python.ts";
import { classView } from "./store.ts";

const feedback = signal<{ name: string; html: string } | null>(null);

function FeedbackDialog(): JSX.Element | null {
  if (!feedback.value) return null;
  const { name, html } = feedback.value;
  const fileName = `feedback-${sanitiseFileName(name)}.html`;
  const downloadPage = (): void => downloadBlob(fileName, new Blob([html], { type: "text/html" }));
  return (
    <Dialog title={`Feedback for ${name}`} drawer onClose={() => (feedback.value = null)}>
      <iframe title="Feedback page" sandbox="" srcdoc={html} />
      <div class="actions">
        <Button onClick={downloadPage}>Download this page</Button>
      </div>
    </Dialog>
  );
}

function renderCells(row: StudentRow): JSX.Element[] {
  const { student, name, verdict, unmarked_tasks } = row;
  const [nextTask] = unmarked_tasks;
  const markLabel = `${unmarked_tasks.length} to mark`;
  const showFeedback = (): Promise<void> =>
    warnOnError("The feedback cannot be shown", async () => {
      await saveDrafts();
      feedback.value = { name, html: await sendRequest("get_feedback_page", { student }) };
    });
  return [
    <bdi>{name}</bdi>,
    <bdi>{row.id}</bdi>,
    <>
      {row.total !== null && <strong>{row.total}</strong>}{" "}
      {row.is_overridden && <span class="tag bad">overruled</span>}
      {row.is_held && (
        <a class="tag bad" href="#holds">
          held
        </a>
      )}
      {nextTask && (
        <Button
          variant="quiet"
          ariaLabel={`${markLabel} for ${name}`}
          onClick={() => startMarking(nextTask, student)}
        >
          {markLabel}
        </Button>
      )}
    </>,
    <Button variant="quiet" ariaLabel={`View feedback for ${name}`} onClick={showFeedback}>
      View
    </Button>,
    <>
      <span class={verdict === "reproduces" ? "tag leads" : "tag bad"}>{verdict}</span>{" "}
      {row.is_late && <span class="tag">late</span>}
      {row.detail && <p class="note">{row.detail}</p>}
    </>,
  ];
}

export function ClassPanel(): JSX.Element | null {
  if (!classView.value) return null;
  const { students, total } = classView.value;
  const finishedCount = students.filter((student) => student.total !== null).length;
  const note = `${pluralise(students.length, "student")}, ${finishedCount} with a total`;
  const header = ["Student", "ID", `Total of ${total.points}`, "Feedback", "File"];
  return (
    <Panel title="The class" ariaLabel="Class" note={note}>
      <Table caption="Students" header={header} rows={students.map(renderCells)} />
      <FeedbackDialog />
    </Panel>
  );
}
