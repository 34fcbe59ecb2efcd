const BLOB_LIFETIME_MS = 60_000;

/** Returns an object URL for `blob` that is revoked after a minute. */
export function createTemporaryUrl(blob: Blob): string {
  const url = URL.createObjectURL(blob);
  setTimeout(() => URL.revokeObjectURL(url), BLOB_LIFETIME_MS);
  return url;
}

/** Starts a download of `blob` as `fileName`. */
export function downloadBlob(fileName: string, blob: Blob): void {
  const attributes = { href: createTemporaryUrl(blob), download: fileName };
  Object.assign(document.createElement("a"), attributes).click();
}

/** Reduces `text` to at most 60 letters, digits, underscores and hyphens. */
export const sanitiseFileName = (text: string): string =>
  text
    .replace(/[^\p{L}\p{M}\p{N}_]+/gu, "-")
    .slice(0, 60)
    .replace(/^-|-$/g, "");
