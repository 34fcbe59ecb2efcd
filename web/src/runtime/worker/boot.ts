// Starts Pyodide from the fastest available source: a stored snapshot, given assets or a download.
import { loadPyodide, type PyodideAPI, type PyodideConfig } from "pyodide";
import lock from "../../../generated/lock.json";
import packed from "../../../generated/packed.json";
import * as download from "../download.ts";
import { hasSnapshot, readSnapshot, writeSnapshot } from "../snapshot-storage.ts";
import { injectSnapshot, type Snapshot, takeSnapshot } from "./snapshot.ts";

const LAB_ZIP_PATH = "/lib/lab.zip";
const PLACEHOLDER_URL = "memory:/";

type ModuleFactory = NonNullable<PyodideConfig["createPyodideModule"]>;

export interface RuntimeAssets {
  script: ArrayBuffer;
  module: WebAssembly.Module;
  stdlib: ArrayBuffer;
  lab: ArrayBuffer;
}

/** Separate promises, so that the script can compile while the other files download. */
export type PendingAssets = {
  [Name in keyof RuntimeAssets]: RuntimeAssets[Name] | Promise<RuntimeAssets[Name]>;
};

export interface InitOptions {
  /** A worker created from an object URL cannot derive this from its own location. */
  siteUrl: string;
  cache: RequestCache;
  /** From an earlier worker. They replace the download. */
  assets?: RuntimeAssets;
}

export interface PythonRuntime {
  pyodide: PyodideAPI;
  assets: RuntimeAssets;
  /** Set only after a download. Stores what the next visit starts from. */
  storeSnapshot?: () => Promise<void>;
}

/** Resolves to a running Python. `onPercent` gets the progress of a download, if there is one. */
export async function bootPython(
  options: InitOptions,
  onPercent: (percent: number) => void,
): Promise<PythonRuntime> {
  try {
    if (await hasSnapshot()) return await runInitPhases(...readSnapshot());
  } catch {
    // Storage is denied or the snapshot is damaged, so start without it.
  }
  if (options.assets) return runInitPhases(options.assets);
  let wasm: Response;
  const pendingAssets = downloadAssets(options, onPercent, (response) => (wasm = response));
  const { pyodide, assets } = await runInitPhases(pendingAssets);
  const snapshot = takeSnapshot(pyodide);
  return { pyodide, assets, storeSnapshot: () => writeSnapshot(wasm, assets, snapshot) };
}

/** Starts the downloads. `onWasm` gets the module's bytes, as a compiled one cannot be stored. */
function downloadAssets(
  { siteUrl, cache }: InitOptions,
  onPercent: (percent: number) => void,
  onWasm: (wasm: Response) => void,
): PendingAssets {
  const { "pyodide.js": script, "pyodide.wasm": module, stdlib, lab } = packed;
  const onBytes = download.createProgressCounter([script, module, stdlib, lab], onPercent);
  function fetchAsset<T>(path: string, read: (response: Response) => Promise<T>): Promise<T> {
    const url = new URL(path, siteUrl).href;
    const readGzip = (response: Response) => read(download.decompressResponse(response));
    return download.fetchFile(url, readGzip, { cache, onBytes });
  }
  return {
    script: fetchAsset(script.path, download.readArrayBuffer),
    module: fetchAsset(module.path, (response) => {
      const wasm = download.withContentType(response, "application/wasm");
      onWasm(wasm.clone());
      return WebAssembly.compileStreaming(wasm);
    }),
    stdlib: fetchAsset(stdlib.path, download.readArrayBuffer),
    lab: fetchAsset(lab.path, download.readArrayBuffer),
  };
}

async function runInitPhases(
  pending: PendingAssets,
  pendingSnapshot?: Promise<Snapshot>,
): Promise<PythonRuntime> {
  const [createModule, [script, module, stdlib, lab], snapshot] = await Promise.all([
    importModuleFactory(pending.script),
    Promise.all([pending.script, pending.module, pending.stdlib, pending.lab]),
    pendingSnapshot,
  ]);
  const assets = { script, module, stdlib, lab };
  const pyodide = await initRuntime(assets, getSnapshotConfig(createModule, snapshot));
  pyodide.FS.writeFile(LAB_ZIP_PATH, new Uint8Array(lab));
  if (!snapshot) initModules(pyodide);
  return { pyodide, assets };
}

async function importModuleFactory(script: PendingAssets["script"]): Promise<ModuleFactory> {
  const url = URL.createObjectURL(new Blob([await script], { type: "text/javascript" }));
  const imported = await import(/* @vite-ignore */ url);
  URL.revokeObjectURL(url);
  return imported.default;
}

function getSnapshotConfig(createModule: ModuleFactory, snapshot?: Snapshot): PyodideConfig {
  if (!snapshot) return { _makeSnapshot: true, createPyodideModule: createModule };
  return {
    _loadSnapshot: new Uint8Array(),
    createPyodideModule: async (settings) => injectSnapshot(await createModule(settings), snapshot),
  };
}

/**
 * Pyodide has no option for files that are already in memory, and never rejects if instantiation
 * fails. Replacing the two browser functions that it calls solves both.
 */
async function initRuntime(assets: RuntimeAssets, config: PyodideConfig): Promise<PyodideAPI> {
  const { module, stdlib } = assets;
  const originalFetch = fetch;
  globalThis.fetch = async (url) => new Response(String(url).endsWith(".zip") ? stdlib : null);
  const failure = new Promise<never>((_, reject) => {
    WebAssembly.instantiateStreaming = async (_source, imports = {}) => {
      const instance = WebAssembly.instantiate(module, imports);
      instance.catch(reject);
      return { module, instance: await instance };
    };
  });
  const pyodide = loadPyodide({
    ...config,
    indexURL: PLACEHOLDER_URL,
    packageBaseUrl: PLACEHOLDER_URL,
    lockFileContents: lock as PyodideConfig["lockFileContents"],
  });
  return Promise.race([pyodide, failure]).finally(() => (globalThis.fetch = originalFetch));
}

/** Imports what the first result needs, so that the snapshot includes it. */
function initModules(pyodide: PyodideAPI): void {
  pyodide.pyimport("sys").path.append(LAB_ZIP_PATH);
  pyodide.pyimport("schedlab.handlers.guided.comparisons");
}
