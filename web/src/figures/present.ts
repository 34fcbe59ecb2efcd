// Present mode: one figure fills the screen, in large type, even where full screen is denied.
import { signal } from "@preact/signals";
import { runAfterPaint } from "../lib/frames.ts";
import { updateFontScale } from "../lib/theme.ts";

export const presentedPanel = signal<Element | null>(null);

let savedScrollY = 0;

function setPresentedPanel(panel: Element | null): void {
  presentedPanel.value = panel;
  document.documentElement.classList.toggle("presenting", panel !== null);
  updateFontScale();
}

function stopPresenting({ restoresScroll = true } = {}): void {
  if (!presentedPanel.peek()) return;
  setPresentedPanel(null);
  const { hash } = location;
  const exit = document.fullscreenElement ? document.exitFullscreen() : Promise.resolve();
  const restoreScroll = () => restoresScroll && hash === location.hash && scrollTo(0, savedScrollY);
  void exit.finally(() => runAfterPaint(restoreScroll));
}

/** Presents `panel`, or leaves present mode if it is on. */
export function togglePresenting(panel: Element | null): void {
  if (presentedPanel.peek()) stopPresenting();
  else {
    savedScrollY = scrollY;
    setPresentedPanel(panel);
    document.documentElement.requestFullscreen?.().catch(() => {});
  }
}

addEventListener("keydown", ({ key, target }) => {
  // A dialog and the editor handle Escape themselves.
  if (key === "Escape" && !(target as Element).closest("dialog, .editor")) stopPresenting();
});
addEventListener("fullscreenchange", () => document.fullscreenElement || stopPresenting());
addEventListener("popstate", () => stopPresenting({ restoresScroll: false }));
