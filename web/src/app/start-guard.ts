// Reports why a page cannot start. It is inlined in each page's head, in old syntax and with no
// imports, because it must run when the page's own modules cannot load or run.
declare const OLDEST_BROWSERS: string;

{
  const LOAD_TIMEOUT_SECONDS = 20;
  const root = document.documentElement;

  // The newest features that the page and Pyodide need, in one engine or another.
  const featureTests: Record<string, () => unknown> = {
    WebAssembly: () => "Tag" in WebAssembly,
    workers: () => Worker,
    DecompressionStream: () => DecompressionStream,
    "Array.toReversed": () => [].toReversed,
    "CSS :has()": () => CSS.supports("selector(:has(a))"),
    "CSS color-mix()": () => CSS.supports("color", "color-mix(in srgb, red, red)"),
  };

  const isMissing = (name: string): boolean => {
    try {
      return !featureTests[name]?.();
    } catch {
      return true;
    }
  };

  const findBlocker = (): string | undefined => {
    const missing = Object.keys(featureTests).filter(isMissing);
    if (missing.length > 0) {
      const hint = self.WebAssembly
        ? ""
        : " A setting such as Lockdown Mode may have turned it off.";
      return `This page needs ${OLDEST_BROWSERS}, or later; on an iPhone or iPad, Safari's number is that of the system. This browser lacks ${missing.reverse().join(", ")}.${hint}`;
    }
    if (location.protocol === "file:")
      return "This page was opened from a file:// address, where browsers will not start Python. Run “schedlab serve”, or “python -m http.server” in this folder, and open the address that it prints.";
    if (self.origin === "null")
      return "This page is in a sandbox without allow-same-origin, where browsers will not start Python. Open it in a tab of its own, or ask your instructor to allow that.";
  };

  const showError = (text: string): void => {
    root.classList.remove("routed");
    const banner = document.getElementById("start-failure");
    if (!banner?.firstElementChild) {
      document.addEventListener("readystatechange", () => showError(text), { once: true });
      return;
    }
    banner.firstElementChild.textContent = text;
    banner.hidden = false;
  };

  // A violation event and the script's error event may come in either order.
  let isBlockedByPolicy = false;
  const onViolation = (event: SecurityPolicyViolationEvent): void => {
    const { blockedURI, disposition, effectiveDirective } = event;
    const isOwnScript = Array.from(document.scripts).some(
      ({ src, type }) => type === "module" && src === blockedURI,
    );
    if (disposition !== "enforce" || !isOwnScript || !effectiveDirective.startsWith("script-src"))
      return;
    isBlockedByPolicy = true;
    showError(
      `The host's Content-Security-Policy blocks the page's scripts (${effectiveDirective}). Ask its administrator to allow them, or use another host.`,
    );
  };

  const onScriptError = ({ src }: HTMLScriptElement): void => {
    if (isBlockedByPolicy) return;
    showError(
      "The page's scripts did not load. The connection may have dropped, or the site may just have been updated: reload the page.",
    );
    fetch(src, { method: "HEAD", redirect: "manual", cache: "no-store" }).then(
      ({ type }) => {
        if (type === "opaqueredirect")
          showError(
            "The page's scripts did not load, because the host redirects them to another site or a sign-in page. Sign in and reload. If that does not help, the lab needs another host.",
          );
      },
      () => {},
    );
  };

  const monitorStartup = (): void => {
    let hasFailed = false;
    let undoWarning = (): void => {};
    const timeoutId = setTimeout(() => {
      const wasRouted = root.classList.contains("routed");
      showError(
        `The page's scripts have not arrived after ${LOAD_TIMEOUT_SECONDS} seconds. Wait, or reload the page.`,
      );
      undoWarning = () => {
        root.classList.toggle("routed", wasRouted);
        document.getElementById("start-failure")?.setAttribute("hidden", "");
      };
    }, 1000 * LOAD_TIMEOUT_SECONDS);
    const onError = ({ target, message }: ErrorEvent): void => {
      if (target instanceof HTMLScriptElement) onScriptError(target);
      else if (message) showError(`The page could not start (${message}). Try reloading it.`);
      else return;
      hasFailed = true;
    };
    addEventListener("error", onError, true);
    addEventListener("securitypolicyviolation", onViolation);
    // By then every module has run or failed.
    addEventListener("DOMContentLoaded", () => {
      clearTimeout(timeoutId);
      removeEventListener("error", onError, true);
      if (!hasFailed) undoWarning();
    });
  };

  const blocker = findBlocker();
  if (blocker) {
    // Blocks every later script, whose errors would be misleading.
    const policy = { httpEquiv: "Content-Security-Policy", content: "script-src 'none'" };
    document.head.appendChild(Object.assign(document.createElement("meta"), policy));
    showError(blocker);
  } else {
    monitorStartup();
  }
}
