import type { JSX } from "preact";
import { AlertDialog } from "../../app/AlertDialog.tsx";
import { suppressDuplicateClicks } from "../../app/gestures.ts";
import { mountViews } from "../../figures/slots.tsx";
import { toastMessage } from "../../lib/notifications.ts";
import { ClassPanel } from "./ClassPanel.tsx";
import { FilesPanel } from "./FilesPanel.tsx";
import { HoldsPanel } from "./HoldsPanel.tsx";
import { addFile, inferRole } from "./inputs.ts";
import { MarkingPanel } from "./MarkingPanel.tsx";
import { hasUnsavedMarks } from "./marking.ts";
import { getInterpreter } from "./python.ts";
import { ResultsPanel } from "./ResultsPanel.tsx";
import { StoredMarksPanel } from "./StoredMarksPanel.tsx";
import { isStorageDenied, loadStoredMarks, storedMarks } from "./store.ts";

function Overlays(): JSX.Element {
  return (
    <>
      <div class="notice-area" role="status">
        {toastMessage.value && <div class="notice">{toastMessage.value}</div>}
      </div>
      <AlertDialog />
    </>
  );
}

function StorageWarning(): JSX.Element | null {
  if (!isStorageDenied.value) return null;
  return (
    <p class="banner bad" role="alert">
      This browser will not keep your marks. Download hand-marks.csv before you leave.
    </p>
  );
}

suppressDuplicateClicks();
addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});
addEventListener("drop", (event) => {
  for (const file of event.dataTransfer?.files ?? []) {
    event.preventDefault();
    addFile(inferRole(file), file);
  }
});
addEventListener("beforeunload", (event) => {
  const hasVolatileMarks = isStorageDenied.peek() && Object.keys(storedMarks.peek()).length > 0;
  if (hasUnsavedMarks.peek() || hasVolatileMarks) event.preventDefault();
});
mountViews({
  banners: StorageWarning,
  files: FilesPanel,
  holds: HoldsPanel,
  marking: MarkingPanel,
  results: ResultsPanel,
  class: ClassPanel,
  "stored-marks": StoredMarksPanel,
  overlays: Overlays,
});
document.getElementById("not-started")?.remove();
void loadStoredMarks();
getInterpreter().catch(() => {}); // gradeClass retries, and reports the error
