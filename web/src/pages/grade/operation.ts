// The state and the error handling of the Grade page's asynchronous actions.
import { signal } from "@preact/signals";
import { showWarning } from "../../lib/notifications.ts";
import type { RequestObserver } from "../../runtime/interpreter.ts";

/** A cancellable sequence of requests, with its progress and its error. */
export class Operation {
  readonly controller = signal<AbortController | null>(null);
  readonly progress = signal<number | undefined>(undefined);
  readonly error = signal<string | null>(null);

  /** Runs `action` unless one is running, so that repeated clicks act once. */
  async run(action: (observer: RequestObserver) => Promise<void>): Promise<void> {
    if (this.controller.peek()) return;
    const controller = new AbortController();
    const { signal } = controller;
    this.controller.value = controller;
    this.progress.value = undefined;
    this.error.value = null;
    try {
      await action({ signal, onProgress: (progress) => (this.progress.value = progress) });
    } catch (error) {
      if (!signal.aborted) this.error.value = (error as Error).message;
    }
    if (this.controller.peek() === controller) this.controller.value = null;
  }

  cancel(): void {
    this.controller.peek()?.abort();
    this.controller.value = this.error.value = null;
  }
}

/** Runs `action`, and shows any error in a warning headed `title`. */
export const warnOnError = (title: string, action: () => Promise<void>): Promise<void> =>
  action().catch((error: Error) => showWarning(title, error.message));
