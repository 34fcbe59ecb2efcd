// The output files. Each download reflects the marks at the time of the click.
import type { JSX } from "preact";
import { withLock } from "../../lib/async.ts";
import { downloadBlob } from "../../lib/download.ts";
import { pluralise } from "../../lib/format.ts";
import { showToast } from "../../lib/notifications.ts";
import type { ClassView } from "../../lib/types.ts";
import type { RequestObserver } from "../../runtime/interpreter.ts";
import { Button } from "../../ui/Button.tsx";
import { Icon } from "../../ui/Icon.tsx";
import { OperationStatus, Panel } from "./components.tsx";
import { requireSavedDrafts } from "./marking.ts";
import { Operation } from "./operation.ts";
import { getInterpreter, sendRequest } from "./python.ts";
import { classView, updateMarks } from "./store.ts";

const OUTPUT_DIRECTORY = "/results";
const OUTPUTS: [name: string, description: string, variant?: "primary"][] = [
  ["import.csv", "The finished totals, to upload as it is", "primary"],
  ["feedback.zip", "A page for each student, to upload", "primary"],
  ["marks.csv", "A row for each student, with every task"],
  ["summary.html", "The class: common mistakes and likely copies"],
  ["hand-marks.csv", "Your marks, for the command line or a colleague"],
];

const writing = new Operation();
const queuedNames = new Set<string>();
/** The class whose outputs are in OUTPUT_DIRECTORY. */
let writtenView: ClassView | null = null;

const hasOutput = (view: ClassView, name: string): boolean =>
  view.has_roster || name !== "import.csv";

async function downloadOutput(name: string, observer: RequestObserver): Promise<void> {
  await requireSavedDrafts();
  await updateMarks();
  let view = classView.peek();
  while (view && view !== writtenView) {
    writtenView = null; // a cancelled request leaves the directory incomplete
    await sendRequest("get_class_downloads", { output_directory: OUTPUT_DIRECTORY }, observer);
    [writtenView, view] = [view, classView.peek()];
  }
  if (!view || !hasOutput(view, name) || observer.signal.aborted) return;
  const python = await getInterpreter();
  downloadBlob(name, await python.callWorker((api) => api.readFile(`${OUTPUT_DIRECTORY}/${name}`)));
  showToast(`Downloading ${name}.`);
}

async function enqueueDownload(name: string): Promise<void> {
  if (queuedNames.has(name)) return;
  queuedNames.add(name);
  await withLock("outputs", () => writing.run((observer) => downloadOutput(name, observer)));
  queuedNames.delete(name);
}

export function ResultsPanel(): JSX.Element | null {
  const view = classView.value;
  if (!view) return null;
  const missingCount = view.students.filter(({ total }) => total === null).length;
  const note = missingCount
    ? `import.csv has no total yet for ${pluralise(missingCount, "student")}.`
    : "Every student has a total.";
  return (
    <Panel title="Results" note={note}>
      {view.warnings.length > 0 && (
        <ul class="warnings">
          {view.warnings.map((warning) => (
            <li>{warning}</li>
          ))}
        </ul>
      )}
      <div class="cards">
        {OUTPUTS.filter(([name]) => hasOutput(view, name)).map(([name, description, variant]) => (
          <div key={name}>
            <Button
              variant={variant}
              ariaLabel={`Download ${name}`}
              onClick={() => enqueueDownload(name)}
            >
              <Icon name="download" />
              {name}
            </Button>
            <p class="note">{description}</p>
          </div>
        ))}
      </div>
      <OperationStatus operation={writing} text="Writing the results" />
    </Panel>
  );
}
