// The worker's API. Its only state is the jobs in progress, so it can be replaced at any time.
import { expose } from "comlink";
import type { PyProxy } from "pyodide/ffi";
import { attributeToPolicy } from "../policy.ts";
import { bootPython, type InitOptions, type PythonRuntime, type RuntimeAssets } from "./boot.ts";
import { installExtension, installers, type PackageName } from "./install.ts";

let python: PythonRuntime;
let createJob: (name: string, requestJson: string) => PyProxy;
const jobs = new Map<number, PyProxy>();
let downloadPercent = 0;

function reportProgress(percent: number): void {
  downloadPercent = percent;
  postMessage({ percent });
}

async function initialise(options: InitOptions): Promise<RuntimeAssets> {
  python = await bootPython(options, reportProgress).catch(async (error) => {
    throw await attributeToPolicy(error);
  });
  // WebKit terminates a worker only while it runs JavaScript. This makes every Python loop do so.
  python.pyodide.setInterruptBuffer(new Int32Array(1));
  createJob = python.pyodide.pyimport("schedlab.handlers.dispatch").Job;
  return python.assets;
}

// The first worker starts without a call, because the page is busy rendering its first screen.
const earlyStart =
  self.name === "early"
    ? initialise({ siteUrl: new URL("..", location.href).href, cache: "default" })
    : undefined;
earlyStart?.catch(() => {}); // `api.initialise` reports the failure

const api = {
  /** Resolves once the worker holds the Web Lock `name`, which it never releases. */
  holdLock: (name: string): Promise<void> =>
    new Promise((resolve, reject) => {
      navigator.locks.request(name, () => new Promise(() => resolve())).catch(reject);
    }),

  /** Resolves to the assets that Python started from, for reuse by later workers. */
  initialise(options: InitOptions): Promise<RuntimeAssets> {
    reportProgress(downloadPercent); // the page may have missed earlier messages
    return earlyStart ?? initialise(options);
  },

  /** A failure only makes the next visit slower. */
  storeSnapshot(): void {
    python.storeSnapshot?.().catch(() => {});
    python.storeSnapshot = undefined;
  },

  installPackage: (name: PackageName, files: ArrayBuffer[]): void | Promise<void> =>
    installers[name](python.pyodide, files),

  installExtension: (zip: ArrayBuffer): void => installExtension(python.pyodide, zip),

  async writeFile(directory: string, file: File): Promise<string> {
    const path = `${directory}/${file.name}`;
    python.pyodide.FS.mkdirTree(directory);
    python.pyodide.FS.writeFile(path, new Uint8Array(await file.arrayBuffer()));
    return path;
  },

  readFile: (path: string): Blob => new Blob([python.pyodide.FS.readFile(path) as BlobPart]),

  removeFile: (path: string): void => python.pyodide.FS.unlink(path),

  startJob(id: number, name: string, requestJson: string): string {
    jobs.set(id, createJob(name, requestJson));
    return api.resumeJob(id);
  },

  resumeJob: (id: number): string => (jobs.get(id) as PyProxy).resume(),

  deleteJob(id: number): void {
    jobs.get(id)?.destroy();
    jobs.delete(id);
  },
};

export type WorkerApi = typeof api;

expose(api);
