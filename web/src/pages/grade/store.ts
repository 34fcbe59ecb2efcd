// The open class, and every change to its marks. The copy in IndexedDB is authoritative.
import { signal } from "@preact/signals";
import { withLock } from "../../lib/async.ts";
import { downloadBlob } from "../../lib/download.ts";
import { pluralise } from "../../lib/format.ts";
import { confirmAction, showToast, showWarning } from "../../lib/notifications.ts";
import { createIndexedDbBackend, SITE_PATH } from "../../lib/storage.ts";
import type { ClassView, MarksUpdate, StoredMarks } from "../../lib/types.ts";
import { warnOnError } from "./operation.ts";
import { sendRequest, withFiles } from "./python.ts";

type StorageUpdate = Omit<MarksUpdate, "view">;

const STORAGE_NAME = `schedlab-grade:${SITE_PATH}`;
const database = createIndexedDbBackend<StoredMarks | string>(STORAGE_NAME, "marks");

/** One entry for each assignment. Python decides which belong to the open class. */
export const storedMarks = signal<Record<string, StoredMarks>>({});
/** Once the browser has denied access, marks last only as long as the page. */
export const isStorageDenied = signal(false);
export const classView = signal<ClassView | null>(null);
/** The key under which the open class's marks are stored. */
export const storageKey = signal("");

/** The stored marks as Python last saw them. */
let lastSnapshot = "";

/** An earlier release stored the text of hand-marks.csv under the assignment's title. */
const upgradeMarks = (key: string, value: StoredMarks | string): StoredMarks =>
  typeof value === "string"
    ? { title: key, summary: "", assignment: null, csv: value, shortcuts: {} }
    : value;

/** Reads the database into `storedMarks`, or sets `isStorageDenied`. */
export async function loadStoredMarks(): Promise<void> {
  if (isStorageDenied.peek()) return;
  try {
    const entries = await database.listEntries();
    storedMarks.value = Object.fromEntries(
      entries.map(([key, value]) => [key, upgradeMarks(key, value)]),
    );
  } catch {
    isStorageDenied.value = true;
  }
}

/** Stores the marks under `key`, and only then deletes `replaced_keys`. Null deletes `key` too. */
async function writeStoredMarks({ key, stored, replaced_keys }: StorageUpdate): Promise<void> {
  const deletedKeys = [key, ...replaced_keys].filter((each) => each !== key || !stored);
  const others = Object.entries(storedMarks.peek()).filter(([each]) => !deletedKeys.includes(each));
  try {
    if (stored) await database.setMany([[key, stored]]);
    if (deletedKeys.length > 0) await database.deleteMany(deletedKeys);
  } catch {
    isStorageDenied.value = true;
  }
  storedMarks.value = Object.fromEntries(stored ? [...others, [key, stored]] : others);
}

/** Runs `action` while no other change of marks runs, in this tab or another. */
const withMarksLock = <Result>(action: () => Promise<Result>): Promise<Result> =>
  withLock(STORAGE_NAME, action, "origin");

const takeSnapshot = (): string =>
  JSON.stringify(Object.entries(storedMarks.peek()).sort(([a], [b]) => (a < b ? -1 : 1)));

async function restoreMarks(chosen_keys: string[] = []): Promise<MarksUpdate> {
  const snapshot = takeSnapshot();
  const update = await sendRequest("restore_marks", { stored: storedMarks.peek(), chosen_keys });
  lastSnapshot = snapshot;
  return update;
}

async function storeMarks(update: MarksUpdate): Promise<void> {
  await writeStoredMarks(update);
  lastSnapshot = takeSnapshot();
}

function showClass({ key, view }: MarksUpdate): void {
  storageKey.value = key;
  classView.value = view;
}

/** Shows the class that Python has just opened, with its stored marks, unless `signal` aborts. */
export const loadClass = (signal: AbortSignal): Promise<void> =>
  withMarksLock(async () => {
    await loadStoredMarks();
    const update = await restoreMarks();
    signal.throwIfAborted();
    await storeMarks(update);
    signal.throwIfAborted();
    showClass(update);
  });

/** Merges what other tabs have stored, then applies and stores `change`, if there is one. */
export const updateMarks = (change?: () => Promise<MarksUpdate>): Promise<void> =>
  withMarksLock(async () => {
    const view = classView.peek();
    if (!view) return;
    await loadStoredMarks();
    let update = takeSnapshot() === lastSnapshot ? undefined : await restoreMarks();
    try {
      if (change) {
        update = await change();
        await storeMarks(update);
      }
    } finally {
      if (update && classView.peek() === view) showClass(update);
    }
  });

/** Downloads the marks stored under `key` as hand-marks.csv. */
export function downloadStoredMarks(key: string): void {
  const csv = storedMarks.peek()[key]?.csv ?? "";
  downloadBlob("hand-marks.csv", new Blob([csv], { type: "text/csv" }));
}

/** Asks before `action` changes the marks under `key`, and offers to download them first. */
export function confirmMarksChange(
  key: string,
  { title, text, label }: { title: string; text: string; label: string },
  action: (key: string) => Promise<void>,
): void {
  const onSelect = (): void => void warnOnError("The marks were not changed", () => action(key));
  const onDownload = (): void => downloadStoredMarks(key);
  confirmAction({ title, text, action: { label, onSelect }, onDownload });
}

/** Merges the marks stored under `key` into the open class. */
export const mergeStoredMarks = (key: string): Promise<void> =>
  updateMarks(() => restoreMarks([key]));

/** Removes the marks stored under `key`, from the open class too. */
export async function removeStoredMarks(key: string): Promise<void> {
  await withMarksLock(() => writeStoredMarks({ key, stored: null, replaced_keys: [] }));
  await updateMarks();
  showToast("The marks are removed from this device.");
}

/** Merges the hand-marks.csv `file` into the open class, after confirmation if that has marks. */
export function importHandMarks(file: File): void {
  async function sendFile(): Promise<MarksUpdate> {
    const reply = await withFiles([file], ([path = ""]) => sendRequest("add_hand_marks", { path }));
    const unmatched = reply.mark_count - reply.match_count;
    const title = `Added ${pluralise(reply.match_count, "mark")} from ${file.name}.`;
    const text = `It has ${unmatched} more that match no answer here. They are kept too.`;
    if (unmatched === 0) showToast(title);
    else showWarning(title, text);
    return reply;
  }
  const run = (): Promise<void> => warnOnError("No marks were added", () => updateMarks(sendFile));
  const prompt = {
    title: `Add the marks in ${file.name}?`,
    text: "Where it has points or a comment for an answer that has them here too, the file's win.",
    label: "Add its marks",
  };
  const key = storageKey.peek();
  if (Object.hasOwn(storedMarks.peek(), key)) confirmMarksChange(key, prompt, run);
  else void run();
}
