// The marks that this browser stores, with the actions to merge, download or remove them.
import type { JSX } from "preact";
import type { StoredMarks } from "../../lib/types.ts";
import { Button } from "../../ui/Button.tsx";
import * as store from "./store.ts";

function renderEntry([id, { title, summary }]: [string, StoredMarks]): JSX.Element {
  const mergePrompt = {
    title: "Are these marks for this assignment?",
    text: `The marks kept for “${title}” will join this class's. If they are another assignment's, its totals may count here.`,
    label: "Use these marks",
  };
  const removePrompt = {
    title: "Remove these marks?",
    text: `Every mark and comment entered for “${title}” will be removed from this device, for good.`,
    label: "Remove the marks",
  };
  const onMerge = (): void => store.confirmMarksChange(id, mergePrompt, store.mergeStoredMarks);
  const onRemove = (): void => store.confirmMarksChange(id, removePrompt, store.removeStoredMarks);
  const onDownload = (): void => store.downloadStoredMarks(id);
  return (
    <div key={id} class="actions">
      <strong>{title}</strong>
      {summary && <span class="note">{summary}</span>}
      {store.classView.value &&
        (id === store.storageKey.value ? (
          <span class="tag leads">this class</span>
        ) : (
          <Button onClick={onMerge}>Use for this class</Button>
        ))}
      <Button ariaLabel={`Download the marks for ${title}`} onClick={onDownload}>
        Download
      </Button>
      <Button variant="danger" ariaLabel={`Remove the marks for ${title}`} onClick={onRemove}>
        Remove
      </Button>
    </div>
  );
}

export function StoredMarksPanel(): JSX.Element | null {
  const entries = Object.entries(store.storedMarks.value);
  if (entries.length === 0 || store.isStorageDenied.value) return null;
  return (
    <section class="panel" aria-label="Marks on this device">
      <h2>Marks on this device</h2>
      <p class="note">
        They come back when you grade the same assignment again. They hold students' names and
        answers, so remove them from a shared computer.
      </p>
      {entries.map(renderEntry)}
    </section>
  );
}
