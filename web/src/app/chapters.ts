// Loads a chapter's figures when it is opened, or once the page is idle, so that it works offline.
import { effect, signal, untracked } from "@preact/signals";
import { mountViews, type Views } from "../figures/slots.tsx";
import { showWarning } from "../lib/notifications.ts";
import { allChapters, currentChapterId } from "../lib/routes.ts";
import { STALL_TIMEOUT_MS } from "../runtime/download.ts";
import { isPythonReady } from "../runtime/main-interpreter.ts";
import { numpyPackage } from "../runtime/packages.ts";

const MAX_STARTUP_MS = 1500;
const PREFETCH_DELAY_MS = 3000;

/** While this is true the page renders only its first screen, and leaves the CPU to Python. */
export const isStartingUp = signal(true);

const endStartup = (): boolean => (isStartingUp.value = false);
setTimeout(endStartup, MAX_STARTUP_MS);
for (const type of ["scroll", "keydown", "beforeprint", "popstate"]) {
  addEventListener(type, endStartup, { once: true });
}

const modules = import.meta.glob<{ views: Views }>("../chapters/*/index.ts");
const chapterLoads: Record<string, Promise<void> | undefined> = {};

async function loadChapter(id: string): Promise<void> {
  const importChapter = modules[`../chapters/${id}/index.ts`];
  chapterLoads[id] ??= importChapter?.().then(({ views }) => mountViews(views));
  await chapterLoads[id];
}

const warnNotLoaded = (): void =>
  showWarning("This chapter did not load", "Reload the page; it will offer your work back.");

/** Loads the current chapter, with numpy if it needs that, and later all the others. */
export function startChapterLoader(): void {
  effect(() => {
    const chapter = allChapters.find(({ id }) => id === currentChapterId.value);
    if (chapter?.numpy) untracked(() => numpyPackage.prefetch());
  });
  effect(() => {
    // The first chapter's opening figure is already mounted, and the rest waits for Python.
    if (currentChapterId.value === allChapters[0]?.id && isStartingUp.value) return;
    const timeoutId = setTimeout(warnNotLoaded, STALL_TIMEOUT_MS);
    const cancelTimeout = (): void => clearTimeout(timeoutId);
    void loadChapter(currentChapterId.value).catch(warnNotLoaded).finally(cancelTimeout);
    return cancelTimeout;
  });
  effect(() => {
    if (!isPythonReady.value) return;
    for (const { id } of allChapters)
      setTimeout(() => loadChapter(id).catch(() => {}), PREFETCH_DELAY_MS);
  });
}
