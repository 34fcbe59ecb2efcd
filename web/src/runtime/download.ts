// Fetches the site's files, with progress and a stall timeout.
import { createTimer } from "../lib/async.ts";

const PERCENT_STEP = 5; // each report repaints the page, which slows start-up
export const STALL_TIMEOUT_MS = 20_000;
export const STALL_REASON = `nothing arrived for ${STALL_TIMEOUT_MS / 1000} seconds`;
const REDIRECT_REASON = "the host redirects it to a sign-in page or another site";

interface FetchOptions {
  /** "reload" after a failure, in case the browser's cached copy was the cause. */
  cache: RequestCache;
  onBytes?: (byteCount: number) => void;
  signal?: AbortSignal;
}

/** Returns the last segment of `url`. */
export const getFileName = (url: string): string => url.slice(url.lastIndexOf("/") + 1);

/** Returns the message for a failure to load `url`. */
export const formatLoadError = (url: string, reason: string): string =>
  `${getFileName(url)} did not load (${reason})`;

/** Like `formatLoadError`, but first probes for a redirect, which browsers do not report. */
export async function diagnoseLoadError(url: string, reason = "no usable answer"): Promise<string> {
  const signal = AbortSignal.timeout(3000);
  const probe = { method: "HEAD", redirect: "manual", cache: "no-store", signal } as const;
  const response = await fetch(url, probe).catch(() => undefined);
  // A script that was redirected to another origin resolves its files' URLs there.
  const isCrossOrigin = new URL(url, location.href).origin !== location.origin;
  const isRedirect = isCrossOrigin || response?.type === "opaqueredirect";
  return formatLoadError(url, isRedirect ? REDIRECT_REASON : reason);
}

/** Fetches `url` and resolves to `read(response)`. Rejects with the file's name and the cause. */
export async function fetchFile<T>(
  url: string,
  read: (response: Response) => Promise<T>,
  { cache, onBytes, signal }: FetchOptions,
): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const stallTimer = createTimer(STALL_TIMEOUT_MS, () => controller.abort(new Error(STALL_REASON)));
  signal?.addEventListener("abort", abort);
  stallTimer.restart();
  try {
    const response = await fetch(url, { cache, signal: controller.signal });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    if (response.redirected && response.headers.get("Content-Type")?.startsWith("text/html"))
      throw new Error(REDIRECT_REASON);
    const byteCounter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, output) {
        stallTimer.restart();
        onBytes?.(chunk.length);
        output.enqueue(chunk);
      },
      flush: stallTimer.cancel,
    });
    return await read(new Response(response.body?.pipeThrough(byteCounter)));
  } catch (error) {
    const { aborted, reason } = controller.signal;
    if (aborted) throw new Error(formatLoadError(url, reason.message));
    throw new Error(await diagnoseLoadError(url, (error as Error).message));
  } finally {
    stallTimer.cancel();
    signal?.removeEventListener("abort", abort);
  }
}

/** Sets the content type, which some hosts get wrong and scripts and WebAssembly require. */
export const withContentType = (response: Response, type: string): Response =>
  new Response(response.body, { headers: { "Content-Type": type } });

/** Decompresses a file that the build gzipped, because many hosts do not compress. */
export const decompressResponse = ({ body }: Response): Response =>
  new Response(body?.pipeThrough(new DecompressionStream("gzip")));

/** Reads the whole body of `response`. */
export const readArrayBuffer = (response: Response): Promise<ArrayBuffer> => response.arrayBuffer();

/** Returns an `onBytes` callback that reports the percentage of `files` received, in steps. */
export function createProgressCounter(
  files: { bytes: number }[],
  onPercent: (percent: number) => void,
): (byteCount: number) => void {
  const totalBytes = files.reduce((sum, { bytes }) => sum + bytes, 0);
  let [receivedBytes, lastPercent] = [0, 0];
  return (byteCount) => {
    receivedBytes += byteCount;
    const stepCount = Math.floor((100 * receivedBytes) / totalBytes / PERCENT_STEP);
    const percent = Math.min(100, PERCENT_STEP * stepCount);
    if (percent > lastPercent) onPercent(percent);
    lastPercent = percent;
  };
}
