// Restores or discards autosaves. Only their time and size are shown, and one that has a student
// ID requires that ID to be typed.
import { computed, effect, signal, useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { downloadBlob } from "../lib/download.ts";
import { formatDateTime, formatFileSize, pluralise } from "../lib/format.ts";
import { confirmAction, showToast, showWarning } from "../lib/notifications.ts";
import { autosaveKey } from "../store/autosave.ts";
import { isMyWorkOpen } from "../store/drawer.ts";
import { student } from "../store/history.ts";
import { importWork } from "../store/opening.ts";
import { createHistoryBlob } from "../store/saving.ts";
import * as storedWork from "../store/stored-work.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { TextField } from "../ui/TextField.tsx";

interface StoredWorkAction {
  type: "restore" | "discard";
  entry: storedWork.StoredWork;
}

/** The action that is waiting for its student ID. */
export const pendingAction = signal<StoredWorkAction | null>(null);
/** Keys of the autosaves that only My work lists during this visit. */
const dismissedKeys = signal<string[]>([]);
const conflictCount = computed(() => Object.keys(student.value.alternatives ?? {}).length);

const dismissKeys = (keys: string[]) => (dismissedKeys.value = [...dismissedKeys.peek(), ...keys]);

effect(() => void dismissKeys([autosaveKey.value])); // hides the work that this tab replaces

function performAction({ type, entry }: StoredWorkAction): void {
  if (type === "restore") {
    showToast("Opening your earlier work…");
    void importWork("your earlier work", "own", (mode) => storedWork.mergeStoredWork(entry, mode));
    return;
  }
  confirmAction({
    title: "Discard this work?",
    text: "Unless you have its file, this is its only copy.",
    action: { label: "Discard for good", onSelect: () => storedWork.removeStoredWork(entry) },
    onDownload: () =>
      storedWork.readStoredWork(entry).then(
        (history) => downloadBlob("schedlab-history-recovered.json", createHistoryBlob(history)),
        (error: Error) => showWarning("That copy could not be read", error.message),
      ),
  });
}

interface StoredWorkBannerProps {
  entry: storedWork.StoredWork;
  suffix?: string;
  children?: ComponentChildren;
}

function StoredWorkBanner({ entry, suffix = "", children }: StoredWorkBannerProps): JSX.Element {
  const subject = storedWork.hasCurrentId(entry) ? "Work under your ID" : "Work";
  const location = entry.isOpenInTab ? "is open in another tab" : "is kept in this browser";
  const requestAction = (type: StoredWorkAction["type"]): void => {
    if (entry.owner && !storedWork.hasCurrentId(entry)) pendingAction.value = { type, entry };
    else performAction({ type, entry });
  };
  return (
    <div class="banner" role="status">
      <p>{`${subject} from ${formatDateTime(entry.time)} (${formatFileSize(entry.bytes)}) ${location}.${suffix}`}</p>
      <Button variant="primary" onClick={() => requestAction("restore")}>
        Restore
      </Button>
      {!entry.isOpenInTab && <Button onClick={() => requestAction("discard")}>Discard</Button>}
      {children}
    </div>
  );
}

export const StoredWorkList = (): JSX.Element[] =>
  storedWork.restorableWork.value.map((entry) => (
    <StoredWorkBanner key={`${entry.key} ${entry.time}`} entry={entry} />
  ));

/** Fixed to the bottom of the viewport, so that it is in view at any scroll position. */
export function WorkBar(): JSX.Element | null {
  const entries = storedWork.restorableWork.value;
  const entry = entries.find(({ key }) => !dismissedKeys.value.includes(key));
  if (isMyWorkOpen.value || !(entry || conflictCount.value)) return null;
  const suffix = entries.length > 1 ? ` My work lists ${entries.length - 1} more.` : "";
  return (
    <div class="work-bar">
      {entry && !conflictCount.value ? (
        <StoredWorkBanner entry={entry} suffix={suffix}>
          <Button variant="quiet" onClick={() => dismissKeys(entries.map(({ key }) => key))}>
            Not now
          </Button>
        </StoredWorkBanner>
      ) : (
        <div class="banner" role="status">
          <p>{`Two copies of your work differ in ${pluralise(conflictCount.value, "answer")}. Both versions are kept.`}</p>
          <Button variant="primary" onClick={() => (isMyWorkOpen.value = true)}>
            Choose a version
          </Button>
        </div>
      )}
    </div>
  );
}

/** Resolves to an error message, or "". Restore takes the work of `id`, whichever was clicked. */
async function submitId(action: StoredWorkAction, id: string): Promise<string> {
  const isRestore = action.type === "restore";
  const candidates = isRestore ? await storedWork.listStoredWork() : [action.entry];
  const [entry] = await storedWork.filterByOwner(candidates, id);
  const mismatch = isRestore ? "No work here has" : "This work does not have";
  if (entry && pendingAction.peek() === action) {
    pendingAction.value = null;
    performAction({ ...action, entry });
  }
  return entry ? "" : `${mismatch} the name or ID “${id}”.`;
}

export function IdDialog({ action }: { action: StoredWorkAction }): JSX.Element {
  const id = useSignal("");
  const status = useSignal("");
  const submit = async (event?: Event): Promise<void> => {
    event?.preventDefault();
    status.value = "Checking…";
    status.value = await submitId(action, id.peek()).catch((error: Error) => error.message);
  };
  return (
    <Dialog
      title="Is this your work?"
      closeLabel="Cancel"
      onClose={() => (pendingAction.value = null)}
      actions={
        <Button variant="primary" onClick={submit}>
          Continue
        </Button>
      }
    >
      <p>{`To ${action.type} it, type the name or ID that you gave it.`}</p>
      <form class="stack" onSubmit={submit}>
        <TextField
          label="Name or ID in that work"
          getText={() => id.value}
          onInput={(text) => (id.value = text)}
        />
        <p class="note" role="status">
          {status.value}
        </p>
      </form>
    </Dialog>
  );
}
