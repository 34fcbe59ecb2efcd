// Key-value storage in the browser. Every method rejects if the browser denies access.
import * as idb from "idb-keyval";

/** Part of each database name, so that two sites on one origin do not share data. */
export const SITE_PATH = new URL(".", location.href).pathname;

export interface StorageBackend<Value, Key = string> {
  listKeys(): Promise<Key[]>;
  listEntries(): Promise<[Key, Value][]>;
  getMany(keys: Key[]): Promise<(Value | undefined)[]>;
  setMany(entries: [Key, Value][]): Promise<void>;
  deleteMany(keys: Key[]): Promise<void>;
  update(key: Key, updater: (value: Value | undefined) => Value): Promise<void>;
}

/** Returns a backend that outlives the tab. Each call is one transaction. */
export function createIndexedDbBackend<Value, Key extends IDBValidKey = string>(
  databaseName: string,
  storeName: string,
): StorageBackend<Value, Key> {
  const store = idb.createStore(databaseName, storeName); // opened on first use
  return {
    listKeys: async () => idb.keys<Key>(store),
    listEntries: async () => idb.entries<Key, Value>(store),
    getMany: async (keys) => idb.getMany(keys, store),
    setMany: async (entries) => idb.setMany(entries, store),
    deleteMany: async (keys) => idb.delMany(keys, store),
    update: async (key, updater) => idb.update(key, updater, store),
  };
}

/** Returns a backend that lasts until the tab closes. Its writes complete synchronously. */
export function createSessionBackend<Value>(name: string): StorageBackend<Value> {
  const prefix = `${name} `;
  const get = (key: string): Value | undefined =>
    JSON.parse(sessionStorage.getItem(prefix + key) ?? "null") ?? undefined;
  const set = (key: string, value: Value): void =>
    sessionStorage.setItem(prefix + key, JSON.stringify(value));
  const getKeys = (): string[] =>
    Object.keys(sessionStorage).flatMap((key) =>
      key.startsWith(prefix) ? key.slice(prefix.length) : [],
    );
  return {
    listKeys: async () => getKeys(),
    listEntries: async () => getKeys().map((key) => [key, get(key) as Value]),
    getMany: async (keys) => keys.map(get),
    async setMany(entries) {
      for (const [key, value] of entries) set(key, value);
    },
    async deleteMany(keys) {
      for (const key of keys) sessionStorage.removeItem(prefix + key);
    },
    update: async (key, updater) => set(key, updater(get(key))),
  };
}
