// The page's handle on one Python worker, from start-up to termination.
import { type Remote, wrap } from "comlink";
import { createTimer } from "../lib/async.ts";
import type { Reply, RequestName } from "../lib/types.ts";
import { type LazyPackage, numpyPackage, stdlibPackage } from "./packages.ts";
import { attributeToPolicy } from "./policy.ts";
import { spawnWorker } from "./spawn.ts";
import type { RuntimeAssets } from "./worker/boot.ts";
import type { WorkerApi } from "./worker/worker.ts";

// Far longer than any time slice. It matters only without Web Locks, as on plain HTTP.
const RESPONSE_TIMEOUT_MS = 90_000;

/** Python rejected the request's input. The message is fit to show. */
export class InputError extends Error {}

/** The request can be retried once `lazyPackage` is installed. */
export class MissingPackageError extends Error {
  constructor(readonly lazyPackage: LazyPackage) {
    super(`it needs ${lazyPackage.label}`);
  }
}

export interface RequestObserver {
  signal: AbortSignal;
  onProgress: (progress: number, partial?: unknown) => void;
}

/** From the first worker that started, so that later workers download nothing. */
let sharedAssets: Promise<RuntimeAssets | undefined> = Promise.resolve(undefined);
let cache: RequestCache = "default";

export class Interpreter {
  private readonly controller = new AbortController();
  /** Aborted, with the reason, when the worker terminates. */
  readonly stopSignal = this.controller.signal;
  readonly ready: Promise<unknown>;
  private worker?: Worker;
  private remote?: Remote<WorkerApi>;
  private readonly installations = new Map<LazyPackage, Promise<void>>();
  private jobCount = 0;

  constructor() {
    const ready = sharedAssets.then((assets) => this.initialise(assets));
    sharedAssets = sharedAssets.then((assets) => assets ?? ready.catch(() => undefined));
    this.ready = ready;
  }

  get isAlive(): boolean {
    return !this.stopSignal.aborted;
  }

  stop(reason = "it was stopped"): void {
    this.worker?.terminate();
    this.controller.abort(new Error(reason));
  }

  /** Runs the handler `name` one time slice per call, so aborting `signal` just stops the calls. */
  async sendRequest<Name extends RequestName>(
    name: Name,
    request: object,
    { signal, onProgress }: Partial<RequestObserver> = {},
  ): Promise<Reply<Name>> {
    const id = ++this.jobCount;
    const requestJson = JSON.stringify(request);
    const installed = [...this.installations.keys()];
    try {
      let message = JSON.parse(await this.callWorker((api) => api.startJob(id, name, requestJson)));
      while ("progress" in message) {
        signal?.throwIfAborted();
        onProgress?.(message.progress, message.partial);
        message = JSON.parse(await this.callWorker((api) => api.resumeJob(id)));
      }
      if ("error" in message) throw new InputError(message.error);
      if (!("missing" in message)) return message.result;
      const lazyPackage = message.missing === "numpy" ? numpyPackage : stdlibPackage;
      if (installed.includes(lazyPackage)) throw new Error(`it has no ${message.missing}`);
      throw new MissingPackageError(lazyPackage);
    } finally {
      if (this.isAlive) this.remote?.deleteJob(id);
    }
  }

  async installPackage(lazyPackage: LazyPackage, signal = this.stopSignal): Promise<void> {
    const files = await lazyPackage.getFiles(signal);
    const installation =
      this.installations.get(lazyPackage) ??
      this.callWorker((api) => api.installPackage(lazyPackage.name, files));
    this.installations.set(lazyPackage, installation);
    await installation.catch((error) => {
      lazyPackage.discardDownload();
      throw error;
    });
  }

  /** Rejects if the worker terminates. A call that throws terminates it, as it may be corrupt. */
  callWorker<T>(call: (api: Remote<WorkerApi>) => Promise<T>): Promise<T> {
    const listeners = new AbortController();
    const options = { signal: listeners.signal };
    const watchdog = createTimer(RESPONSE_TIMEOUT_MS, () => this.stop("it stopped answering"));
    watchdog.restart();
    this.worker?.addEventListener("message", watchdog.restart, options); // download progress counts
    return new Promise<T>((resolve, reject) => {
      const onStop = (): void => reject(this.stopSignal.reason);
      this.stopSignal.addEventListener("abort", onStop, options);
      if (!this.isAlive || !this.remote) onStop();
      else call(this.remote).then(resolve, (error: Error) => this.stop(getLastLine(error)));
    }).finally(() => {
      watchdog.cancel();
      listeners.abort();
    });
  }

  private async initialise(assets?: RuntimeAssets): Promise<RuntimeAssets> {
    try {
      this.worker = await spawnWorker((reason) => this.stop(reason));
      this.stopSignal.throwIfAborted();
      this.remote = wrap<WorkerApi>(this.worker);
      this.detectTermination().catch(() => {}); // some frames deny locks; the watchdog remains
      const siteUrl = document.baseURI;
      return await this.callWorker((api) => api.initialise({ siteUrl, cache, assets }));
    } catch (error) {
      cache = "reload";
      this.stop((error as Error).message);
      throw await attributeToPolicy(error as Error);
    }
  }

  /** The browser releases the worker's lock when the worker terminates. */
  private async detectTermination(): Promise<void> {
    const name = `schedlab-worker-${crypto.randomUUID()}`;
    await this.remote?.holdLock(name);
    await navigator.locks.request(name, () => this.stop("its worker died"));
  }
}

const getLastLine = (error: Error): string => String(error.message).trim().split("\n").at(-1) ?? "";
