// The dialogs and the toast, which are drawn over the lesson.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { toastMessage } from "../lib/notifications.ts";
import { isMyWorkOpen } from "../store/drawer.ts";
import { manualCopyText } from "../store/saving.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { AlertDialog } from "./AlertDialog.tsx";
import { MyWork } from "./MyWork.tsx";
import { IdDialog, pendingAction } from "./StoredWork.tsx";

const activeTerm = signal<HTMLAnchorElement | null>(null);

// A term links to the glossary. With JavaScript, its entry opens in a popover instead.
addEventListener("click", (event) => {
  const link = (event.target as Element).closest<HTMLAnchorElement>("a.term");
  if (!link) return;
  event.preventDefault();
  activeTerm.value = link;
});

function GlossaryPopover({ link }: { link: HTMLAnchorElement }): JSX.Element {
  const [heading, ...paragraphs] = document.getElementById(link.hash.slice(1))?.children ?? [];
  return (
    <Dialog
      title={heading?.textContent ?? ""}
      anchor={link}
      onClose={() => (activeTerm.value = null)}
    >
      {paragraphs.map(({ textContent }, index) => (
        <p class={index > 0 ? "note" : undefined}>{textContent}</p>
      ))}
    </Dialog>
  );
}

const ManualCopyDialog = ({ text }: { text: string }): JSX.Element => (
  <Dialog title="Copy this text" onClose={() => (manualCopyText.value = null)}>
    <p>This frame may not use the clipboard. The text is selected: press Ctrl+C or ⌘C.</p>
    <textarea
      readOnly
      autofocus
      rows={6}
      aria-label="Text to copy"
      value={text}
      onFocus={(event) => event.currentTarget.select()}
    />
  </Dialog>
);

export function Overlays(): JSX.Element {
  const toast = (
    <div class="notice-area" role="status">
      {toastMessage.value && <div class="notice">{toastMessage.value}</div>}
    </div>
  );
  return (
    <>
      {isMyWorkOpen.value ? <MyWork>{toast}</MyWork> : toast}
      {activeTerm.value && <GlossaryPopover link={activeTerm.value} />}
      {pendingAction.value && <IdDialog action={pendingAction.value} />}
      <AlertDialog />
      {manualCopyText.value !== null && <ManualCopyDialog text={manualCopyText.value} />}
    </>
  );
}
