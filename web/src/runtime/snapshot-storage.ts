// Keeps Python's decompressed assets and its memory snapshot in the Cache API, for later visits.
//
// The snapshot is taken before any request, so it holds none of the learner's data.
// If storage is missing, full or denied, Python starts from a download instead.
import { id as buildId } from "../../generated/build.json";
import type { PendingAssets, RuntimeAssets } from "./worker/boot.ts";
import type { Snapshot } from "./worker/snapshot.ts";

const CACHE_PREFIX = "schedlab-python";
const cacheName = `${CACHE_PREFIX}-${buildId}`; // another build's snapshot would run its code
const getCacheKey = (part: string): string => `${location.origin}/${part}`;

async function getResponse(part: string): Promise<Response> {
  const response = await caches.match(getCacheKey(part), { cacheName });
  if (!response) throw new Error(`${part} is not in the cache`);
  return response;
}

/** Reads through a blob: its size is known, so the bytes are copied once instead of twice. */
async function readBytes(part: string): Promise<ArrayBuffer> {
  const response = await getResponse(part);
  const blob = await response.blob();
  if (`${blob.size}` !== response.headers.get("Size")) throw new Error(`${part} is truncated`);
  return blob.arrayBuffer();
}

/** Resolves to whether this build has stored a snapshot. */
export const hasSnapshot = async (): Promise<boolean> => caches.has(cacheName);

/** Starts reading every part. The promise of a missing or truncated part rejects. */
export function readSnapshot(): [PendingAssets, Promise<Snapshot>] {
  const assets = {
    script: readBytes("script"),
    module: WebAssembly.compileStreaming(getResponse("wasm")),
    stdlib: readBytes("stdlib"),
    lab: readBytes("lab"),
  };
  const parts = [readBytes("memory"), getResponse("references").then((r) => r.json())] as const;
  return [assets, Promise.all(parts).then(([memory, references]) => ({ memory, references }))];
}

/** Deletes the snapshots of all builds. */
export async function clearSnapshots(): Promise<void> {
  for (const name of await caches.keys()) {
    if (name.startsWith(CACHE_PREFIX)) await caches.delete(name);
  }
}

/** Replaces any stored snapshot. `wasm` holds the bytes of the assets' compiled module. */
export async function writeSnapshot(
  wasm: Response,
  { script, stdlib, lab }: RuntimeAssets,
  { memory, references }: Snapshot,
): Promise<void> {
  await clearSnapshots();
  const cache = await caches.open(cacheName);
  const put = (part: string, response: Response) => cache.put(getCacheKey(part), response);
  await Promise.all([
    ...Object.entries({ script, stdlib, lab, memory }).map(([part, bytes]) =>
      put(part, new Response(bytes, { headers: { Size: `${bytes.byteLength}` } })),
    ),
    put("wasm", wasm),
    put("references", new Response(JSON.stringify(references))),
  ]);
}
