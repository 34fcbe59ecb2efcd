// Removes runs from the history, after confirmation if that could lose something.
import { confirmAction, showToast } from "../lib/notifications.ts";
import { hasUnsavedChanges, needsAutosave, removeRuns, runs, student } from "./history.ts";
import { downloadHistory as onDownload } from "./saving.ts";

const SELECTION_WARNING =
  "You selected a checkpoint from it. The selection stays, but its curves will leave your file.";

/** Whether the selected checkpoint is from `comparison`, or from the individual run if null. */
export function containsSelection(comparison: number | null): boolean {
  const { selection } = student.value;
  if (selection?.comparison !== comparison) return false;
  const run = runs.value.find(
    (each) => each.comparison === comparison && each.id === selection.run,
  );
  const { update, dev_loss } = selection;
  return !!run?.checks.some((check) => check.update === update && check.dev_loss === dev_loss);
}

/** Removes `comparison`. Asks first if it contains the selection or no file is known to hold it. */
export function removeComparison(comparison: number): void {
  const onSelect = (): void => {
    removeRuns(comparison);
    showToast(`Comparison ${comparison} is removed. The budget still counts its runs.`);
  };
  const isSelected = containsSelection(comparison);
  const risk = hasUnsavedChanges.peek()
    ? "You have not downloaded it"
    : "Check that your download arrived";
  const text = isSelected ? SELECTION_WARNING : `${risk}. The budget will still count it.`;
  const [title, action] = [`Remove comparison ${comparison}?`, { label: "Remove", onSelect }];
  if (isSelected || needsAutosave.peek()) confirmAction({ title, text, action, onDownload });
  else onSelect();
}

/** Calls `onSelect`, after confirmation only if the individual run contains the selection. */
export function confirmIndividualReset(onSelect: () => void): void {
  const [title, action] = ["Reset this run?", { label: "Reset", onSelect }];
  if (containsSelection(null))
    confirmAction({ title, text: SELECTION_WARNING, action, onDownload });
  else onSelect();
}
