import { effect } from "@preact/signals";
import { runAfterPaint } from "../lib/frames.ts";
import type { RequestState } from "../ui/RequestStatus.tsx";

// Counts the user's navigation. The scroll position would not do, as a new result can shift it.
let navigationCount = 0;
for (const type of ["wheel", "touchmove", "popstate", "keydown"]) {
  addEventListener(type, () => navigationCount++, { passive: true, capture: true });
}

/** Once `requests` have finished, scrolls the error or main chart of `panel` into view. */
export function scrollToResult(panel: Element | null, requests: RequestState[]): void {
  const initialCount = navigationCount;
  let isFinished = false;
  const dispose = effect(() => {
    if (isFinished || requests.some((request) => request.isPending.value)) return;
    isFinished = true;
    runAfterPaint(() => {
      dispose();
      const isOnInvalidInput = document.activeElement?.matches("[aria-invalid=true]");
      if (navigationCount !== initialCount || isOnInvalidInput) return;
      const result =
        panel?.querySelector(".status-line.bad") ?? panel?.querySelector(".figure-main");
      result?.scrollIntoView({ block: "nearest" });
    });
  });
}
