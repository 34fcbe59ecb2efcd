// Creates workers. index.html starts the first; later ones use a copy of its script in memory.
import { signal } from "@preact/signals";
import {
  diagnoseLoadError,
  fetchFile,
  formatLoadError,
  STALL_REASON,
  STALL_TIMEOUT_MS,
  withContentType,
} from "./download.ts";
import scriptUrl from "./worker/worker.ts?worker&url";

declare global {
  /** index.html deletes it if its script fails to load. */
  var earlyWorker: Worker | undefined;
}

export const downloadPercent = signal(0);

let scriptBlobUrl: Promise<string> | undefined;

/** Resolves to an object URL of the worker's script, which is downloaded once. */
export function cacheWorkerScript(cache: RequestCache): Promise<string> {
  const readBlob = (response: Response) => withContentType(response, "text/javascript").blob();
  scriptBlobUrl ??= fetchFile(scriptUrl, readBlob, { cache }).then(URL.createObjectURL, (error) => {
    scriptBlobUrl = undefined;
    throw error;
  });
  return scriptBlobUrl;
}

/** Resolves to a new worker. `onError` gets the reason if its script fails or stalls. */
export async function spawnWorker(onError: (reason: string) => void): Promise<Worker> {
  const { earlyWorker } = globalThis;
  globalThis.earlyWorker = undefined;
  const worker = earlyWorker ?? new Worker(await cacheWorkerScript("reload"), { type: "module" });
  worker.onerror = ({ message }) => {
    if (message) return onError(message);
    scriptBlobUrl = undefined;
    void diagnoseLoadError(scriptUrl).then(onError);
  };
  // A worker replies immediately, unless the download of its script has stalled.
  const onStall = (): void => onError(formatLoadError(scriptUrl, STALL_REASON));
  const timeoutId = earlyWorker && setTimeout(onStall, STALL_TIMEOUT_MS);
  worker.addEventListener("message", ({ data }) => {
    clearTimeout(timeoutId);
    if (data.percent) downloadPercent.value = data.percent;
  });
  return worker;
}
