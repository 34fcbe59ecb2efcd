// The state of the page's toast and of its modal alert.
import { signal } from "@preact/signals";
import { createTimer } from "./async.ts";

const TOAST_DURATION_MS = 6000;

export interface AlertOptions {
  title: string;
  text: string;
  /** The destructive choice. Without it the alert is only a message. */
  action?: { label: string; onSelect: () => void };
  /** An alternative that loses nothing. */
  safeAction?: AlertOptions["action"];
  onCancel?: () => void;
  /** Downloads what `action` would destroy. */
  onDownload?: () => void;
}

export const toastMessage = signal<string | null>(null);
export const activeAlert = signal<AlertOptions | null>(null);
const toastTimer = createTimer(TOAST_DURATION_MS, () => (toastMessage.value = null));

/** Shows `text` for a few seconds. Screen readers announce it. */
export function showToast(text: string): void {
  toastMessage.value = text;
  toastTimer.restart();
}

/** Opens an alert. Every irreversible action must be confirmed through this. */
export function confirmAction(options: AlertOptions): void {
  toastMessage.value = null;
  activeAlert.value = options;
}

/** Shows `text` until the user closes it. */
export const showWarning = (title: string, text: string): void => confirmAction({ title, text });

/** Like `showWarning`, but appends `text` to a warning that is already open. */
export function appendWarning(title: string, text: string): void {
  const alert = activeAlert.peek();
  if (alert && !alert.action) showWarning(alert.title, `${alert.text} ${text}`);
  else showWarning(title, text);
}
