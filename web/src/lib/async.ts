const lockQueues = new Map<string, Promise<unknown>>();

/**
 * Runs `action` after every earlier action under the lock `name` has settled. The scope "origin"
 * also excludes other tabs, unless Web Locks are missing or denied.
 */
export function withLock<Result>(
  name: string,
  action: () => Promise<Result>,
  scope: "page" | "origin" = "page",
): Promise<Result> {
  const run = async (): Promise<Result> => {
    let result: Promise<Result> | undefined;
    if (scope === "origin") {
      await navigator.locks?.request(name, () => (result = action())).catch(() => {});
    }
    return result ?? action();
  };
  const queued = (lockQueues.get(name) ?? Promise.resolve()).then(run, run);
  lockQueues.set(name, queued);
  return queued;
}

/** Returns a stopped timer that calls `onTimeout` `delayMs` after its latest `restart`. */
export function createTimer(delayMs: number, onTimeout: () => void) {
  let timeoutId: ReturnType<typeof setTimeout> | undefined;
  const cancel = (): void => clearTimeout(timeoutId);
  const restart = (): void => {
    cancel();
    timeoutId = setTimeout(onTimeout, delayMs);
  };
  return { restart, cancel };
}
