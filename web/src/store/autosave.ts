// Writes this tab's work to browser storage, until a file is known to hold it.
import { effect, signal } from "@preact/signals";
import { withLock } from "../lib/async.ts";
import * as stores from "./autosave-stores.ts";
import {
  createSessionId,
  getRunsSize,
  hasUnsavedChanges,
  needsAutosave,
  runs,
  sessionId,
  student,
  studentId,
  work,
} from "./history.ts";

const BUDGET_DEBOUNCE_MS = 600; // a drag changes the budget in every frame
const SESSION_ONLY_WARNING = "This browser keeps your work only until the tab closes.";
const TRUNCATED_WARNING = "Some runs are too large for this tab's recovery copy.";
const NO_STORAGE_WARNING = "This browser gives the page no room for a recovery copy.";

/** A tab holds the Web Lock `LOCK_PREFIX + key` for as long as it writes the autosave `key`. */
export const LOCK_PREFIX = "schedlab-sitting ";
export const autosaveWarning = signal<string | null>(null);
export const autosaveKey = signal(sessionId);

let keySessionId = sessionId;
let pinnedId: string | undefined;
let activeStore: stores.AutosaveStore | undefined;
let queuedWrite: Promise<boolean> | undefined;
let lastWritten = work.peek();

/**
 * Call after merging stored work that has an ID. If the ID is then edited, the autosave stays
 * under the old one, so that typing someone's ID by mistake cannot take their only copy.
 */
export function pinAutosaveOwner(): void {
  pinnedId = studentId.peek();
}

/** The key is a new one if the work was replaced or its pinned ID has changed. */
function getCurrentKey(): string {
  if (keySessionId !== sessionId || (pinnedId && pinnedId !== studentId.peek())) {
    [keySessionId, pinnedId, activeStore] = [sessionId, undefined, undefined];
    autosaveKey.value = createSessionId();
  }
  return autosaveKey.peek();
}

/** Writes the autosave, and resolves to whether it or a file holds all of the current work. */
export const flushAutosave = (): Promise<boolean> =>
  (queuedWrite ??= withLock("autosave", writeAutosave));

async function writeAutosave(): Promise<boolean> {
  queuedWrite = undefined;
  const [key, version] = [getCurrentKey(), work.peek()];
  if (!needsAutosave.peek()) return setActiveStore(key, undefined, null).then(() => true);
  if (activeStore && version === lastWritten) return autosaveWarning.peek() !== TRUNCATED_WARNING;
  for (const [index, store] of stores.autosaveStores.entries()) {
    const isComplete = await store.write(key, version).catch(() => undefined);
    if (isComplete === undefined) continue;
    lastWritten = version;
    if (isComplete) await setActiveStore(key, store, index > 0 ? SESSION_ONLY_WARNING : null);
    else {
      // A truncated copy must not replace a complete one that is slightly older.
      if (activeStore && activeStore !== store) await store.remove(key);
      await setActiveStore(key, activeStore ?? store, TRUNCATED_WARNING);
    }
    return isComplete;
  }
  autosaveWarning.value = NO_STORAGE_WARNING;
  return false;
}

/** A change of store removes the autosave `key` from the other stores. */
async function setActiveStore(
  key: string,
  store: typeof activeStore,
  warning: string | null,
): Promise<void> {
  autosaveWarning.value = warning;
  if (activeStore === store) return;
  activeStore = store;
  await Promise.allSettled(stores.autosaveStores.map((each) => each !== store && each.remove(key)));
}

/** Writes the autosave whenever the work changes, and warns before unsaved work is left. */
export function startAutosave(): void {
  effect(() => {
    let releaseLock = (): void => {};
    const released = new Promise<void>((resolve) => (releaseLock = resolve));
    void withLock(LOCK_PREFIX + autosaveKey.value, () => released, "origin");
    return releaseLock;
  });
  effect(() => {
    // Not debounced, because a phone closes a tab without an event.
    runs.value;
    student.value;
    needsAutosave.value;
    void flushAutosave();
  });
  effect(() => {
    work.value;
    const timeoutId = setTimeout(flushAutosave, BUDGET_DEBOUNCE_MS);
    return () => clearTimeout(timeoutId);
  });
  // IndexedDB may not finish a write while the page unloads. Session storage is synchronous.
  addEventListener("pagehide", () => {
    const version = work.peek();
    if (!needsAutosave.peek() || version === lastWritten) return;
    if (getRunsSize(version) > stores.MAX_SESSION_RUNS_SIZE) return;
    stores.sessionStore.write(getCurrentKey(), version).catch(() => {});
  });
  addEventListener("beforeunload", (event) => {
    const isAtRisk = needsAutosave.peek() && activeStore !== stores.indexedDbStore;
    if (hasUnsavedChanges.peek() || isAtRisk) event.preventDefault();
  });
}
