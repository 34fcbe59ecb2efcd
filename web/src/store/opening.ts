// Opens a history from a file or an autosave, and routes dropped files.
import { signal } from "@preact/signals";
import { isDeepEqual } from "../lib/equality.ts";
import { course, manifest } from "../lib/manifest.ts";
import { appendWarning, confirmAction, showToast, showWarning } from "../lib/notifications.ts";
import type { History } from "../lib/types.ts";
import { Mutation } from "../runtime/mutation.ts";
import { hasUnsavedChanges, hasWork, markConfirmed, withCourse, work } from "./history.ts";
import { isMerged, type MergeMode, type MergeReply, mergedContents, mergeWork } from "./merging.ts";
import { downloadHistory } from "./saving.ts";
import { mergeOwnStoredWork } from "./stored-work.ts";

type Merge = (mode: MergeMode) => Promise<MergeReply>;

export const openMutation = new Mutation("open_history", { exclusive: true });
/** The work just after the latest open. Each chapter restores its settings from its own runs. */
export const openedHistory = signal<History | null>(null);
export const droppedTable = signal<File | null>(null);

const warnNotOpened = (name: string, cause: string): void =>
  showWarning(`${name} was not opened`, cause);

/** Sends a CSV or TSV `file` to the Experiment chapter, and opens any other as a history. */
export function openFile(file: File): void {
  if (!/\.[ct]sv$/i.test(file.name)) {
    openHistoryFile(file).catch((error: Error) => warnNotOpened(file.name, error.message));
  } else if (document.getElementById("own-data")) {
    droppedTable.value = file;
    location.hash = "own-data";
  } else {
    const cause = "It is a table, and this course has no Experiment chapter to use one in.";
    warnNotOpened(file.name, cause);
  }
}

async function openHistoryFile(file: File): Promise<void> {
  const limit = manifest.file_limits.history;
  if (file.size > limit.bytes) throw new Error(limit.message);
  const text = await file.text();
  openMutation.cancel();
  openMutation.error.value = null;
  showToast(`Opening ${file.name}…`);
  const isRead = await openMutation.run({ getRequest: () => ({ text, seed: course.seed }) });
  const [error, opened] = [openMutation.error.peek(), openMutation.result.peek()];
  if (error) throw new Error(error.text);
  if (!isRead || !opened) return;
  await importWork(file.name, "open", async (mode) => {
    const reply = await mergeWork(opened.history, mode);
    if (!isMerged(reply)) return reply;
    const [inFile, onPage] = [withCourse(opened.history), work.peek()];
    const parts = ["runs", "student", "budget"] as const;
    if (parts.every((part) => isDeepEqual(inFile[part], onPage[part]))) markConfirmed(onPage);
    if (opened.problem) appendWarning(`${file.name} was opened, but has a fault`, opened.problem);
    return reply;
  });
}

/** Runs `merge`, and asks what to do if the work `name` is not known to be the same person's. */
export async function importWork(name: string, mode: MergeMode, merge: Merge): Promise<void> {
  const isAddition = hasWork.peek() && mode !== "replace";
  const reply = await merge(mode).catch((error: Error) => warnNotOpened(name, error.message));
  if (!reply) return;
  if (!isMerged(reply)) return confirmReplacement(name, reply.ownership === "unknown", merge);
  await mergeOwnStoredWork();
  openedHistory.value = work.peek();
  const outcome = isAddition ? `Added ${name} to this page, now` : `Opened ${name},`;
  showToast(`${outcome} with ${mergedContents}`);
}

async function confirmReplacement(
  name: string,
  isOwnerUnknown: boolean,
  merge: Merge,
): Promise<void> {
  if (!isOwnerUnknown && !hasUnsavedChanges.peek()) return importWork(name, "replace", merge);
  const keepBoth = { label: "Keep both", onSelect: () => importWork(name, "own", merge) };
  confirmAction({
    title: "Keep your current work?",
    text: isOwnerUnknown
      ? `If ${name} is yours too, keep both. Otherwise it replaces the work on this page.`
      : `Opening ${name} would replace the work on this page, which has another ID.`,
    action: { label: "Replace my work", onSelect: () => importWork(name, "replace", merge) },
    safeAction: isOwnerUnknown ? keepBoth : undefined,
    onDownload: downloadHistory,
  });
}

/** Opens a file that is dropped anywhere on the page, unless a drop zone has handled it. */
export function enableFileDrop(): void {
  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file || event.defaultPrevented) return;
    event.preventDefault();
    openFile(file);
  });
}
