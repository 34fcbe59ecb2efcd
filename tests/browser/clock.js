// Runs in the page under test, so that no test sleeps through one of the page's delays.
(() => {
  if (window.testClock) return;

  // The page ignores a second click within 400 ms, by `timeStamp`. Each real pointer press
  // therefore advances the time stamps of later events. Synthetic clicks and keys do not.
  const PRESS_INTERVAL_MS = 450;
  const getRealTimeStamp = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp").get;
  const timeStamps = new WeakMap();
  let offsetMs = 0;

  function getTimeStamp(event) {
    if (!timeStamps.has(event)) timeStamps.set(event, getRealTimeStamp.call(event) + offsetMs);
    return timeStamps.get(event);
  }

  function skipPressInterval() {
    offsetMs += PRESS_INTERVAL_MS;
  }

  Object.defineProperty(MouseEvent.prototype, "timeStamp", {
    get() {
      return getTimeStamp(this);
    },
  });
  addEventListener("pointerdown", skipPressInterval, true);
  addEventListener("click", getTimeStamp, true); // fixes it before the next press

  /** Suspends new timers of `minDelayMs` or more. The result fires those due in `elapsedMs`. */
  function suspendTimers(minDelayMs) {
    const { setTimeout, clearTimeout } = window;
    const timers = new Map();
    window.setTimeout = (callback, delayMs = 0, ...rest) => {
      if (delayMs < minDelayMs) return setTimeout(callback, delayMs, ...rest);
      const id = setTimeout(() => {});
      timers.set(id, { delayMs, fire: () => callback(...rest) });
      return id;
    };
    window.clearTimeout = (id) => timers.delete(id) || clearTimeout(id);
    return (elapsedMs) => {
      window.setTimeout = setTimeout;
      for (const { delayMs, fire } of timers.values()) if (delayMs <= elapsedMs) fire();
    };
  }

  window.testClock = { skipPressInterval, suspendTimers };
})();
