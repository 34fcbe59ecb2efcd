// The lab's shared interpreter. If its worker terminates, a new one starts and retries the request.
import { signal } from "@preact/signals";
import type { Reply, RequestName } from "../lib/types.ts";
import {
  InputError,
  Interpreter,
  MissingPackageError,
  type RequestObserver,
} from "./interpreter.ts";
import { BLOCKED_BY_POLICY } from "./policy.ts";
import { clearSnapshots } from "./snapshot-storage.ts";
import { cacheWorkerScript, downloadPercent } from "./spawn.ts";

const NETWORK_ADVICE =
  "Check your connection and retry. If the site has just been updated, reload the page.";

export const isPythonReady = signal(false);
/** Why start-up failed, and the function that retries it. */
export const loadError = signal<{ text: string; retry: () => void } | null>(null);

let current = loadInterpreter();

/** Resolves only to a working interpreter, so requests wait through a failure and its retry. */
async function loadInterpreter(): Promise<Interpreter> {
  isPythonReady.value = false;
  const interpreter = new Interpreter();
  try {
    await interpreter.ready;
  } catch (error) {
    const { message } = error as Error;
    const text = `${message}.${message.includes(BLOCKED_BY_POLICY) ? "" : ` ${NETWORK_ADVICE}`}`;
    downloadPercent.value = 0;
    clearSnapshots().catch(() => {}); // the stored snapshot may be the cause
    await new Promise<void>((retry) => (loadError.value = { text, retry }));
    loadError.value = null;
    return loadInterpreter();
  }
  performance.mark("schedlab:ready");
  isPythonReady.value = true;
  return interpreter;
}

/** Resolves to the shared interpreter, restarting it if it has terminated. */
export async function getInterpreter(): Promise<Interpreter> {
  const previous = current;
  if (!(await previous).isAlive && current === previous) current = loadInterpreter();
  return current;
}

/** Caches the worker's script and the snapshot for later workers. Call after the first result. */
export async function cacheRuntime(): Promise<void> {
  await Promise.all([
    cacheWorkerScript("default"),
    (await getInterpreter()).callWorker((api) => api.storeSnapshot()),
  ]);
}

/** Sends `request` to the handler `name`, and retries once if the worker fails. */
export async function sendRequest<Name extends RequestName>(
  name: Name,
  request: object,
  observer?: RequestObserver,
): Promise<Reply<Name>> {
  for (let attempt = 1; ; attempt++) {
    const interpreter = await getInterpreter();
    observer?.signal.throwIfAborted();
    try {
      return await interpreter.sendRequest(name, request, observer);
    } catch (error) {
      const isExpected = error instanceof InputError || error instanceof MissingPackageError;
      if (isExpected || observer?.signal.aborted) throw error;
      if (attempt === 2) {
        throw new Error(`Python stopped: ${(error as Error).message}. Your work is intact.`);
      }
    }
  }
}
