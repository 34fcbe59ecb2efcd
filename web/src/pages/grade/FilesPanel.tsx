// The inputs: submissions, roster, lab.toml and earlier hand marks.
import type { JSX } from "preact";
import { Button, FileButton } from "../../ui/Button.tsx";
import { Controls, Select } from "../../ui/controls.tsx";
import { Icon } from "../../ui/Icon.tsx";
import { OperationStatus, Panel } from "./components.tsx";
import * as inputs from "./inputs.ts";
import { classView } from "./store.ts";

const FILE_CARDS: [inputs.FileRole, title: string, label: string, accept: string][] = [
  ["submissions", "Submissions", "Add submissions", ".zip,.json,.txt"],
  ["roster", "Roster", "Choose the roster", ".csv"],
  ["config", "lab.toml", "Choose lab.toml", ".toml"],
  ["handMarks", "Earlier marks", "Add hand marks", ".csv"],
];
const HINTS: Record<inputs.FileRole, string> = {
  submissions: "The zip as it comes. Add another for late work.",
  roster: "Canvas's gradebook export, or Moodle's grading worksheet. import.csv needs it.",
  config: "Your tasks and keys. Without it, the default tasks are marked.",
  handMarks: "Optional: a hand-marks.csv from the command line or a colleague.",
};

function renderCard([fileRole, title, label, accept]: (typeof FILE_CARDS)[number]): JSX.Element {
  const files = inputs.inputFiles.value[fileRole];
  return (
    <div>
      <strong>{title}</strong>
      {files.length === 0 && <p class="note">{HINTS[fileRole]}</p>}
      {files.map((file) => (
        <div class="entry">
          {file.name}
          <Button
            variant="quiet"
            ariaLabel={`Remove ${file.name}`}
            onClick={() => inputs.removeFile(fileRole, file)}
          >
            <Icon name="close" />
          </Button>
        </div>
      ))}
      <FileButton label={label} accept={accept} onFile={(file) => inputs.addFile(fileRole, file)} />
    </div>
  );
}

export function FilesPanel(): JSX.Element {
  const { grading, columnChoices, gradeColumn, selectColumn, gradeClass } = inputs;
  const view = classView.value;
  const isDisabled = Boolean(grading.controller.value || view);
  const phase = grading.progress.value === undefined ? "Starting Python" : "Grading";
  return (
    <Panel title="Files" note="Drop them anywhere on this page.">
      <div class="cards inputs">{FILE_CARDS.map(renderCard)}</div>
      {columnChoices.value.length > 0 && (
        <Controls>
          <Select
            label="Column for the marks"
            value={gradeColumn.value}
            options={["", ...columnChoices.value].map((name) => [name, name || "Choose…"])}
            onChange={selectColumn}
          />
        </Controls>
      )}
      <div class="actions">
        <Button variant="primary" disabled={isDisabled} onClick={gradeClass}>
          Grade
        </Button>
        <OperationStatus operation={grading} text={phase} />
        <span class="note" role="status">
          {view && `Graded “${view.title}”. To add late work, drop it here and grade again.`}
        </span>
      </div>
    </Panel>
  );
}
