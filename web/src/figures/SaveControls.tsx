// The buttons that export the work and open a history.
import type { JSX } from "preact";
import { hasUnsavedChanges, hasWork, markConfirmed, runs } from "../store/history.ts";
import { openFile, openMutation } from "../store/opening.ts";
import * as saving from "../store/saving.ts";
import { Button, FileButton } from "../ui/Button.tsx";
import { RequestStatus } from "../ui/RequestStatus.tsx";

export function SaveControls({ label }: { label: string }): JSX.Element {
  const savedText = hasWork.value ? "Nothing has changed since you saved." : "Nothing to save yet.";
  const unconfirmed = saving.unconfirmedExport.value;
  return (
    <div class="stack">
      <div class="actions">
        <Button variant="primary" onClick={saving.downloadHistory}>
          {label}
        </Button>
        <FileButton label="Open a history" accept=".json,.txt,application/json" onFile={openFile} />
        <span class="note">
          {hasUnsavedChanges.value ? "You have work that is not downloaded yet." : savedText}
        </span>
      </div>
      {unconfirmed && (
        <p class="status-line">
          Check that your file arrived. This browser keeps a copy until you say so.
          <Button onClick={() => markConfirmed(unconfirmed)}>I have the file</Button>
        </p>
      )}
      <div class="actions secondary-actions">
        <Button variant="quiet" onClick={saving.copyHistory}>
          Copy JSON
        </Button>
        <Button variant="quiet" onClick={saving.openHistoryInTab}>
          Open in a new tab
        </Button>
        <Button variant="quiet" disabled={runs.value.length === 0} onClick={saving.downloadChecks}>
          Checks as CSV
        </Button>
      </div>
      {openMutation.isPending.value && <RequestStatus request={openMutation} />}
      <RequestStatus request={saving.exportChecksMutation} />
    </div>
  );
}
