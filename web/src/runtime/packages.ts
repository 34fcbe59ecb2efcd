// The packages that Python starts without. Each is downloaded when it is first needed.
import { signal } from "@preact/signals";
import packed from "../../generated/packed.json";
import wheels from "../../generated/wheels.json";
import {
  createProgressCounter,
  decompressResponse,
  fetchFile,
  readArrayBuffer,
} from "./download.ts";
import type { PackageName } from "./worker/install.ts";

interface Download {
  files: Promise<ArrayBuffer[]>;
  controller: AbortController;
}

export class LazyPackage {
  readonly percent = signal(0);
  private cache: RequestCache = "default";
  /** Retained after it completes, so that a replacement worker can install the package offline. */
  private download?: Download;

  constructor(
    readonly name: PackageName,
    readonly label: string,
    private readonly sources: { path: string; bytes: number }[],
    private readonly read = readArrayBuffer,
  ) {}

  /** Aborting `signal` aborts the download, which may have stalled. Other callers restart it. */
  async getFiles(signal: AbortSignal): Promise<ArrayBuffer[]> {
    signal.throwIfAborted();
    const { files, controller } = this.prefetch();
    const abort = (): void => controller.abort();
    signal.addEventListener("abort", abort);
    return files
      .catch((error) => (controller.signal.aborted ? this.getFiles(signal) : Promise.reject(error)))
      .finally(() => signal.removeEventListener("abort", abort));
  }

  /** Starts the download, unless one is in progress or has succeeded. */
  prefetch(): Download {
    if (this.download) return this.download;
    this.percent.value = 0;
    const controller = new AbortController();
    const onBytes = createProgressCounter(this.sources, (value) => (this.percent.value = value));
    const options = { cache: this.cache, onBytes, signal: controller.signal };
    const files = Promise.all(this.sources.map(({ path }) => fetchFile(path, this.read, options)));
    files.catch(() => this.download?.files === files && this.discardDownload());
    this.download = { files, controller };
    return this.download;
  }

  discardDownload(): void {
    this.download = undefined;
    this.cache = "reload";
  }
}

export const numpyPackage = new LazyPackage("numpy", "numpy", [packed.numpy], (response) =>
  decompressResponse(response).arrayBuffer(),
);
export const stdlibPackage = new LazyPackage("stdlib", "Python's library", [packed.python_stdlib]);
const fullNumpyWheels = [wheels.micropip, wheels.numpy];
export const fullNumpyPackage = new LazyPackage("fullNumpy", "numpy", fullNumpyWheels);
