/** Uses a message, because browsers clamp and throttle timers. */
function runInNextTask(callback: () => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    callback();
    port1.close();
  };
  port2.postMessage(null);
}

/** Runs `callback` just after the next frame is painted. */
export function runAfterPaint(callback: () => void): void {
  requestAnimationFrame(() => runInNextTask(callback));
}

/** Runs `callback` in the next task or before the next paint, whichever comes first. */
export function runBeforePaint(callback: () => void): void {
  let hasRun = false;
  const runOnce = (): void => {
    if (hasRun) return;
    hasRun = true;
    cancelAnimationFrame(frameId);
    callback();
  };
  const frameId = requestAnimationFrame(runOnce);
  runInNextTask(runOnce);
}

export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
