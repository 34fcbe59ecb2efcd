// The dialog that `showWarning` and `confirmAction` open.
import type { JSX } from "preact";
import { type AlertOptions, activeAlert } from "../lib/notifications.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";

function closeAlert(callback?: () => void): void {
  activeAlert.value = null;
  callback?.();
}

const renderAction = (action: AlertOptions["action"], variant: "danger" | "primary") =>
  action && (
    <Button variant={variant} onClick={() => closeAlert(action.onSelect)}>
      {action.label}
    </Button>
  );

export function AlertDialog(): JSX.Element | null {
  if (!activeAlert.value) return null;
  const { title, text, action, safeAction, onCancel, onDownload } = activeAlert.value;
  return (
    <Dialog
      key={title}
      title={title}
      actions={[
        onDownload && <Button onClick={onDownload}>Download first</Button>,
        renderAction(action, "danger"),
        renderAction(safeAction, "primary"),
      ]}
      closeLabel={action && "Cancel"}
      onClose={() => closeAlert(onCancel)}
    >
      <p>{text}</p>
    </Dialog>
  );
}
