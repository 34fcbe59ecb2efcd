// Lists the autosaves of other tabs and earlier visits, and merges those of the current ID.
import { computed, effect, signal, untracked } from "@preact/signals";
import { withLock } from "../lib/async.ts";
import { appendWarning } from "../lib/notifications.ts";
import type { History } from "../lib/types.ts";
import { mergeStoredAttempts } from "./attempts.ts";
import { autosaveKey, flushAutosave, LOCK_PREFIX, pinAutosaveOwner } from "./autosave.ts";
import { type AutosaveEntry, autosaveStores } from "./autosave-stores.ts";
import { sessionId, studentId } from "./history.ts";
import { isMerged, type MergeMode, type MergeReply, mergeWork, normaliseId } from "./merging.ts";

export interface StoredWork extends AutosaveEntry {
  /** A page that closed during a write leaves its autosave in both stores. */
  olderCopy?: AutosaveEntry;
  isOpenInTab: boolean;
}

/** Newest first. */
const storedWork = signal<StoredWork[]>([]);
/** The owners in `storedWork` that equal the current ID. */
const matchingOwners = signal<string[]>([]);
/** For each version merged into the work, whether all of its runs fitted. */
const mergedVersions = signal<Record<string, boolean>>({});

/** The ID with which work was last opened, restored or saved, and so not a partly typed one. */
let committedId: string | undefined;

const getVersion = ({ key, time }: AutosaveEntry): string => `${sessionId} ${key} ${time}`;

/** Whether the autosave's owner is the ID on this page. */
export const hasCurrentId = ({ owner }: StoredWork): boolean =>
  matchingOwners.value.includes(owner);

/** The current ID's come first. An open tab's work can be restored only under its own ID. */
export const restorableWork = computed(() => {
  const unmerged = storedWork.value.filter((entry) => !mergedVersions.value[getVersion(entry)]);
  const others = unmerged.filter((entry) => !hasCurrentId(entry) && !entry.isOpenInTab);
  return [...unmerged.filter(hasCurrentId), ...others];
});

/** Without Web Locks it rejects, and every autosave counts as a closed tab's. */
async function listOpenKeys(): Promise<string[]> {
  const { held = [], pending = [] } = await navigator.locks.query();
  const names = held.flatMap(({ name }) => (name?.startsWith(LOCK_PREFIX) ? [name] : []));
  for (const name of names) {
    // The lock is released when that tab closes, or shortly after this one has reloaded.
    const isOwn = name === LOCK_PREFIX + autosaveKey.peek();
    if (isOwn || pending.some((each) => each.name === name)) continue;
    void navigator.locks.request(name, () => {}).then(refreshStoredWork);
  }
  return names.map((name) => name.slice(LOCK_PREFIX.length));
}

/** Resolves to every autosave but this tab's, newest first. */
export async function listStoredWork(): Promise<StoredWork[]> {
  const lists = await Promise.all(autosaveStores.map((store) => store.list().catch(() => [])));
  const openKeys = await listOpenKeys().catch((): string[] => []);
  const entries: StoredWork[] = [];
  for (const copy of lists.flat().sort((a, b) => b.time - a.time)) {
    if (copy.key === autosaveKey.peek()) continue;
    const newer = entries.find(({ key, owner }) => key === copy.key && owner === copy.owner);
    if (newer) newer.olderCopy = copy;
    else entries.push({ ...copy, isOpenInTab: openKeys.includes(copy.key) });
  }
  storedWork.value = entries;
  return entries;
}

/** Resolves to the `entries` whose owner is `id`. A blank ID matches nothing. */
export async function filterByOwner(entries: StoredWork[], id: string): Promise<StoredWork[]> {
  const isOwner = async ({ owner }: StoredWork): Promise<boolean> =>
    !!owner && (owner === id.trim() || (await normaliseId(owner)) === (await normaliseId(id)));
  const matches = id.trim() ? await Promise.all(entries.map(isOwner)) : [];
  return entries.filter((_, index) => matches[index]);
}

async function listOwnWork(): Promise<StoredWork[]> {
  const [entries, id] = [await listStoredWork(), studentId.peek()];
  const matches = await filterByOwner(entries, id);
  if (id !== studentId.peek()) return [];
  matchingOwners.value = matches.map(({ owner }) => owner);
  return matches;
}

/** Resolves to the autosave's history, or rejects if it has been removed. */
export async function readStoredWork({ store, key }: AutosaveEntry): Promise<History> {
  const history = await store.read(key);
  if (!history) throw new Error("Another tab has restored or discarded it.");
  return history;
}

/** Deletes the autosave from the stores that hold it. */
export async function removeStoredWork({ key, store, olderCopy }: StoredWork): Promise<void> {
  await Promise.allSettled([store.remove(key), olderCopy?.store.remove(key)]);
  await listStoredWork();
}

/** Merges `entry` into the work, and deletes it once that loses nothing. */
export async function mergeStoredWork(entry: StoredWork, mode: MergeMode): Promise<MergeReply> {
  const reply = await mergeWork(await readStoredWork(entry), mode);
  if (!isMerged(reply)) return reply;
  const id = studentId.peek();
  const older = await entry.olderCopy?.store.read(entry.key);
  const replies = older ? [reply, await mergeWork(older, "own")] : [reply];
  const isComplete = replies.every((each) => isMerged(each) && each.is_complete);
  mergedVersions.value = { ...mergedVersions.peek(), [getVersion(entry)]: isComplete };
  await removeIfMerged(entry, id);
  return reply;
}

/** A closed tab's autosave is removed only once this tab's holds the same work under `id`. */
async function removeIfMerged(entry: StoredWork, id: string): Promise<void> {
  const version = getVersion(entry);
  if (entry.isOpenInTab || !mergedVersions.peek()[version]) return;
  if (!(await flushAutosave()) || id !== studentId.peek()) return;
  if (entry.owner) pinAutosaveOwner();
  const unchanged = (await listStoredWork()).find((each) => getVersion(each) === version);
  if (unchanged) await removeStoredWork(unchanged);
}

/** Merges the current ID's autosaves and attempts. Resolves to whether it did, or else warns. */
export const mergeOwnStoredWork = (): Promise<boolean> =>
  withLock("merge stored work", async () => {
    const id = studentId.peek();
    committedId = id;
    for (const entry of id.trim() ? await listOwnWork() : []) {
      if (getVersion(entry) in mergedVersions.peek()) await removeIfMerged(entry, id);
      else await mergeStoredWork(entry, "sync");
    }
    return mergeStoredAttempts();
  }).catch((error: Error) => {
    appendWarning("Your other work could not be added", error.message);
    return false;
  });

async function refreshStoredWork(): Promise<void> {
  if (studentId.peek().trim() && studentId.peek() === committedId) await mergeOwnStoredWork();
  else await listOwnWork().catch(() => {}); // if Python fails here, Restore asks for the ID
}

/** Updates `restorableWork` when the ID or this tab's key changes, or the window gains focus. */
export function watchStoredWork(): void {
  effect(() => {
    autosaveKey.value;
    void untracked(listStoredWork);
  });
  effect(() => {
    const id = studentId.value;
    matchingOwners.value = [];
    if (id !== committedId) committedId = undefined;
    if (id.trim() && !committedId) void untracked(refreshStoredWork);
  });
  addEventListener("focus", () => void refreshStoredWork()); // another tab may have changed
}
