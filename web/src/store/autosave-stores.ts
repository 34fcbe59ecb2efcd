// The layouts of an autosave in IndexedDB and in session storage. Released builds wrote the same.
import { course } from "../lib/manifest.ts";
import { createIndexedDbBackend, createSessionBackend, SITE_PATH } from "../lib/storage.ts";
import type { History } from "../lib/types.ts";
import { getJsonSize, getRunsSize } from "./history.ts";

const STORAGE_NAME = `schedlab ${SITE_PATH}`;
/** Browsers allow a little over five million characters in all. */
export const MAX_SESSION_RUNS_SIZE = 4_000_000;

/** Only `time` and `bytes` are shown before the autosave is restored. */
export interface AutosaveEntry {
  key: string;
  /** The student ID in the autosave, or "" if it has none. */
  owner: string;
  time: number;
  bytes: number;
  store: AutosaveStore;
}

export interface AutosaveStore {
  list(): Promise<AutosaveEntry[]>;
  /** Resolves to undefined if the autosave has been removed. */
  read(key: string): Promise<History | undefined>;
  /** Resolves to whether all of the runs fitted. */
  write(key: string, history: History): Promise<boolean>;
  remove(key: string): Promise<void>;
}

type Label = { sitting: string; time: number; bytes: number };

const database = createIndexedDbBackend<object, [string, string]>(STORAGE_NAME, "work");
const getPartKeys = (key: string, ...parts: string[]): [string, string][] =>
  parts.map((part) => [key, part]);
let lastWritten: History | undefined;

/** The runs are a separate part, so that typing an answer does not write them again. */
export const indexedDbStore: AutosaveStore = {
  async list() {
    const labelKeys = (await database.listKeys()).filter(([, part]) => part === "label");
    const parts = await database.getMany(
      labelKeys.flatMap(([key]) => getPartKeys(key, "label", "rest")),
    );
    return labelKeys.flatMap(([key], index) => {
      const [label, rest] = parts.slice(2 * index) as [Label?, History?];
      return label && rest ? [{ ...label, key, owner: rest.student.id.trim(), store: this }] : [];
    });
  },
  async read(key) {
    const [rest, runs] = await database.getMany(getPartKeys(key, "rest", "runs"));
    return rest && ({ ...rest, ...runs } as History);
  },
  async write(key, history) {
    const { runs, datasets, ...rest } = history;
    const label = {
      sitting: key,
      time: Date.now(),
      bytes: getRunsSize(history) + getJsonSize(rest),
    };
    // The autosave may be new, or another tab may have removed it.
    const [exists] = await database.getMany([[key, "label"]]);
    const hasSameRuns = exists && runs === lastWritten?.runs && datasets === lastWritten.datasets;
    const parts = hasSameRuns ? { label, rest } : { label, rest, runs: { runs, datasets } };
    await database.setMany(Object.entries(parts).map(([part, value]) => [[key, part], value]));
    lastWritten = history;
    return true;
  },
  remove: (key) => database.deleteMany(getPartKeys(key, "label", "rest", "runs")),
};

/** Each key is `TIME KEY`. Writes keep the first time, so a failed one leaves the last value. */
const session = createSessionBackend<History>(STORAGE_NAME);
const firstWriteTimes: Record<string, number> = {};
const findSessionKeys = async (key: string): Promise<string[]> =>
  (await session.listKeys()).filter((each) => each.endsWith(` ${key}`));

/** `write` stores the history before it returns, which `pagehide` relies on. */
export const sessionStore: AutosaveStore = {
  async list() {
    return (await session.listEntries()).map(([sessionKey, history]) => {
      const [time, key = ""] = sessionKey.split(" ");
      const [owner, bytes] = [history.student.id.trim(), getJsonSize(history)];
      return { key, owner, time: Number(time), bytes, store: this };
    });
  },
  read: async (key) => (await session.getMany(await findSessionKeys(key)))[0],
  write(key, history) {
    let freeSize = MAX_SESSION_RUNS_SIZE;
    const fittingRuns = history.runs.filter((run) => {
      const fits = getJsonSize(run) <= freeSize;
      if (fits) freeSize -= getJsonSize(run);
      return fits;
    });
    firstWriteTimes[key] ??= Date.now();
    const writeWithRuns = (runs: History["runs"]): Promise<void> =>
      session.setMany([[`${firstWriteTimes[key]} ${key}`, { ...history, runs }]]);
    return writeWithRuns(fittingRuns).then(
      () => fittingRuns.length === history.runs.length,
      () => writeWithRuns([]).then(() => false),
    );
  },
  async remove(key) {
    delete firstWriteTimes[key];
    await session.deleteMany(await findSessionKeys(key));
  },
};

/** In order of preference. */
export const autosaveStores =
  course.storage === "tab" ? [sessionStore] : [indexedDbStore, sessionStore];
