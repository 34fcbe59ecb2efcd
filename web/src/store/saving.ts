// Exports the work as a download, to the clipboard or to a new tab.
import { computed, signal } from "@preact/signals";
import { createTemporaryUrl, downloadBlob, sanitiseFileName } from "../lib/download.ts";
import { activeAlert, confirmAction, showToast } from "../lib/notifications.ts";
import type { History } from "../lib/types.ts";
import { Mutation } from "../runtime/mutation.ts";
import { hasChangedSince, needsAutosave, runs, savedWork, studentId, work } from "./history.ts";
import { mergeOwnStoredWork } from "./stored-work.ts";

const MERGE_PROMPT_DELAY_MS = 1500;

/** Text that the browser refused to put on the clipboard, shown for manual copying. */
export const manualCopyText = signal<string | null>(null);
export const exportChecksMutation = new Mutation("export_checks");
const exportedWork = signal<History | null>(null);
/** The current work, if it has been exported but no file is known to hold it. */
export const unconfirmedExport = computed(() => {
  const version = exportedWork.value;
  return needsAutosave.value && version && !hasChangedSince(version) ? version : null;
});

const getFileName = (kind: string, extension: string): string =>
  `${["schedlab", kind, sanitiseFileName(studentId.peek())].filter(Boolean).join("-")}.${extension}`;

/** Returns the content of the history file for `version`. */
export const createHistoryBlob = (version: History): Blob =>
  new Blob([JSON.stringify(version), "\n"], { type: "application/json;charset=utf-8" });

/** A later export supersedes one that is still waiting. */
let pendingExport: unknown;

/**
 * Calls `exportWork` once the page holds all of this ID's work that the browser has.
 * That needs Python only if other work is stored, and the learner can then decline to wait.
 */
async function exportAfterMerge(exportWork: (version: History) => void): Promise<void> {
  pendingExport = exportWork;
  const onCancel = (): void => (pendingExport = undefined);
  const onSelect = (): void => {
    if (activeAlert.peek()?.onCancel === onCancel) activeAlert.value = null;
    if (pendingExport !== exportWork) return;
    pendingExport = undefined;
    exportedWork.value = work.peek();
    exportWork(work.peek());
  };
  const showPrompt = (title: string, text: string): void => {
    const action = { label: "Save without it", onSelect };
    if (pendingExport === exportWork) confirmAction({ title, text, action, onCancel });
  };
  const timeoutId = setTimeout(() => {
    const text =
      "This browser may hold more work under your ID, which Python must add to your file first.";
    showPrompt("Waiting for your other work", text);
  }, MERGE_PROMPT_DELAY_MS);
  const hasMerged = await mergeOwnStoredWork();
  clearTimeout(timeoutId);
  if (hasMerged) onSelect();
  else showPrompt("Your other work could not be added", activeAlert.peek()?.text ?? "");
}

/** Downloads the work as a history file. */
export function downloadHistory(): void {
  void exportAfterMerge((version) => {
    const fileName = getFileName("history", "json");
    downloadBlob(fileName, createHistoryBlob(version));
    // A frame often blocks downloads, so there the work counts as saved only once confirmed.
    const isFramed = self !== top;
    if (!isFramed) savedWork.value = version;
    const advice = isFramed
      ? " If no file appeared, use Copy JSON in My work."
      : " This browser keeps a copy until you press “I have the file” in My work.";
    showToast(`Downloading ${fileName}.${isFramed || needsAutosave.peek() ? advice : ""}`);
  });
}

/** Resolves to whether `text` was copied, or else shows it. `label` names it in the toast. */
export async function copyToClipboard(text: string, label: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    showToast(`${label} copied.`);
    return true;
  } catch {
    manualCopyText.value = text;
    return false;
  }
}

/** Copies the work to the clipboard as JSON. */
export function copyHistory(): void {
  void exportAfterMerge(async (version) => {
    if (await copyToClipboard(JSON.stringify(version), "History")) savedWork.value = version;
  });
}

/** Opens the work as JSON in a new tab. */
export function openHistoryInTab(): void {
  void exportAfterMerge((version) => {
    open(createTemporaryUrl(createHistoryBlob(version)), "_blank");
    showToast("Save the new tab as a .json file. If no tab opened, use Copy JSON.");
  });
}

/** Downloads the checks of every run as CSV. */
export function downloadChecks(): void {
  void exportChecksMutation.run({
    getRequest: () => ({ runs: runs.peek() }),
    onSuccess: (csv) =>
      downloadBlob(getFileName("checks", "csv"), new Blob([csv], { type: "text/csv" })),
  });
}
