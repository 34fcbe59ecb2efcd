// Stores each ID's challenge attempts apart from the work, so that discarding it refunds nothing.
import { effect, signal, untracked } from "@preact/signals";
import { withLock } from "../lib/async.ts";
import { isDeepEqual } from "../lib/equality.ts";
import { course } from "../lib/manifest.ts";
import { appendWarning } from "../lib/notifications.ts";
import { createIndexedDbBackend, createSessionBackend, SITE_PATH } from "../lib/storage.ts";
import type { ChallengeRecord } from "../lib/types.ts";
import { emptyHistory, sessionId, student, studentId, updateStudent } from "./history.ts";
import { isMerged, mergeWork, normaliseId } from "./merging.ts";

/** Each session writes only its own record, so one tab never overwrites another's. */
type RecordsBySession = Record<string, ChallengeRecord>;

const STORAGE_NAME = `schedlab-challenge ${SITE_PATH}`;
const database = createIndexedDbBackend<RecordsBySession>(STORAGE_NAME, "attempts");
const session = createSessionBackend<RecordsBySession>(STORAGE_NAME);
const backends = course.storage === "tab" ? [session] : [database, session];

/** The ID whose stored attempts were last merged into the work. */
export const mergedAttemptsOwnerId = signal<string | null>(null);
export const isStorageDenied = signal(false);

/** Records of the current ID that are both in storage and contained in the work. */
let syncedRecords: ChallengeRecord[] = [];
/** A record that entered the work only because its ID was typed. */
let provisional: { key: string; record?: ChallengeRecord } | undefined;

const getRecord = (key: string): ChallengeRecord | undefined =>
  new Map(Object.entries(student.peek().challenges ?? {})).get(key); // an ID may be "constructor"

const isSynced = (record: ChallengeRecord): boolean =>
  syncedRecords.some((each) => isDeepEqual(each, record));

async function readStoredRecords(key: string): Promise<ChallengeRecord[]> {
  const reads = backends.map((backend) => backend.getMany([key]).catch(() => []));
  const stored = (await Promise.all(reads)).map(([records = {}]) => records);
  // Other tabs see only IndexedDB, so it is given any record whose write a reload interrupted.
  const [inDatabase, inSession = {}] = stored;
  for (const [id, record] of Object.entries(inSession)) {
    if (isDeepEqual(inDatabase?.[id], record)) continue;
    await database.update(key, (old) => ({ ...old, [`${id}, late`]: record })).catch(() => {});
  }
  return stored.flatMap(Object.values);
}

async function mergeAttempts(id: string): Promise<void> {
  if (!id.trim()) return;
  const keys = await Promise.all(backends.map((backend) => backend.listKeys().catch(() => [])));
  if (keys.flat().length === 0) return; // avoids a wait for Python
  const key = await normaliseId(id);
  for (const record of await readStoredRecords(key)) {
    if (id !== studentId.peek()) return;
    if (isSynced(record)) continue;
    const before = getRecord(key);
    if (!isDeepEqual(before, record)) {
      const owner = { ...emptyHistory.student, id, challenges: { [key]: record } };
      if (!isMerged(await mergeWork({ ...emptyHistory, student: owner }, "sync"))) return;
      if (!before || isDeepEqual(provisional, { key, record: before })) {
        provisional = { key, record: getRecord(key) };
      }
    }
    if (id === studentId.peek()) syncedRecords.push(record);
  }
}

/** Merges the current ID's stored attempts, and resolves to whether it did. Warns if it fails. */
export const mergeStoredAttempts = (): Promise<boolean> =>
  withLock("merge attempts", async () => {
    const id = studentId.peek();
    try {
      await mergeAttempts(id);
      return true;
    } catch (error) {
      appendWarning("Your stored attempts were not added", (error as Error).message);
      return false;
    } finally {
      if (id === studentId.peek()) mergedAttemptsOwnerId.value = id;
    }
  });

/** Puts `record` in the work and in every backend, as a reload can interrupt IndexedDB's write. */
export async function storeRecord(key: string, record: ChallengeRecord): Promise<void> {
  if (!isDeepEqual(getRecord(key), record)) {
    updateStudent({ challenges: { ...student.peek().challenges, [key]: record } });
  }
  if (isSynced(record)) return;
  syncedRecords.push(record);
  const added = { [sessionId]: record };
  const writes = backends.map((backend) => backend.update(key, (old) => ({ ...old, ...added })));
  const results = await Promise.allSettled(writes);
  if (results.every(({ status }) => status === "rejected")) isStorageDenied.value = true;
}

/** Runs `action` under the lock of problem `key`, so two tabs cannot spend the same updates. */
export const withChallengeLock = (key: string, action: () => Promise<void>): Promise<void> =>
  withLock(`${STORAGE_NAME} ${key}`, action, "origin");

/** "ann" is typed on the way to "anna", and Ann's attempts do not belong in Anna's file. */
function removeProvisionalRecord(): void {
  if (provisional && isDeepEqual(getRecord(provisional.key), provisional.record)) {
    const { [provisional.key]: _, ...challenges } = student.peek().challenges ?? {};
    updateStudent({ challenges });
  }
  provisional = undefined;
}

/** Merges the stored attempts whenever the ID changes or the window gains focus. */
export function watchStoredAttempts(): void {
  effect(() => {
    studentId.value;
    untracked(() => {
      mergedAttemptsOwnerId.value = null;
      syncedRecords = [];
      removeProvisionalRecord();
      void mergeStoredAttempts();
    });
  });
  addEventListener("focus", () => void mergeStoredAttempts()); // another tab may have added some
}
