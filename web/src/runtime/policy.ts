// Attributes a failed start to the host's Content-Security-Policy. The page and each worker get
// their own violation events, so both import this module.

export const BLOCKED_BY_POLICY = "the host's Content-Security-Policy blocks";
// The page's own <meta> policy is violated only by a redirect, which has its own message.
const PAGE_POLICY = "connect-src 'self' blob: data:";

let violation: string | undefined;

addEventListener("securitypolicyviolation", (event) => {
  const { blockedURI, disposition, effectiveDirective, originalPolicy } = event;
  if (disposition !== "enforce" || originalPolicy === PAGE_POLICY) return;
  if (!/^(script|worker|child|connect)-src/.test(effectiveDirective)) return;
  const resource = describeResource(blockedURI);
  if (resource) violation ??= `${resource} (${effectiveDirective})`;
});

/** Undefined for what Python does not need, such as a script that the host injects. */
function describeResource(uri: string): string | undefined {
  if (uri === "wasm-eval") return "WebAssembly";
  if (uri.startsWith("blob")) return "blob: scripts";
  if (uri.startsWith(origin)) return "the site's own files";
}

/** Resolves to an error that names the violation if there was one, and otherwise to `error`. */
export async function attributeToPolicy(error: Error): Promise<Error> {
  await new Promise((resolve) => setTimeout(resolve)); // the event is queued after the failure
  if (!violation || error.message.includes(BLOCKED_BY_POLICY)) return error;
  return new Error(
    `${BLOCKED_BY_POLICY} ${violation}. Ask its administrator to allow that, or use another host`,
  );
}
