import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./Button.tsx";
import { useId } from "./useId.ts";

const MARGIN_PX = 8;

interface DialogProps {
  title: string;
  onClose: () => void;
  closeLabel?: string;
  actions?: ComponentChildren;
  /** Fills one side of the window. */
  drawer?: boolean;
  /** Makes it a popover next to this element. */
  anchor?: Element;
  children: ComponentChildren;
}

function positionAtAnchor(dialog: HTMLElement, anchor: Element): void {
  const [target, box] = [anchor.getBoundingClientRect(), dialog.getBoundingClientRect()];
  const [below, above] = [target.bottom + MARGIN_PX, target.top - MARGIN_PX - box.height];
  const top = below + box.height < innerHeight ? below : Math.max(MARGIN_PX, above);
  const left = Math.max(MARGIN_PX, Math.min(target.left, innerWidth - box.width - MARGIN_PX));
  dialog.style.margin = `${top}px 0 0 ${left}px`;
}

/** A modal dialog that is open while it is mounted, and restores the focus when it unmounts. */
export function Dialog(props: DialogProps): JSX.Element {
  const { title, onClose, closeLabel = "Close", actions, drawer, anchor, children } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const hasLightDismiss = drawer || anchor;
  useLayoutEffect(() => {
    const opener = (anchor ?? document.activeElement) as HTMLElement | null;
    const container = opener?.closest<HTMLElement>("dialog, .panel, main");
    dialog.current?.showModal();
    if (anchor && dialog.current) positionAtAnchor(dialog.current, anchor);
    return () =>
      queueMicrotask(() => {
        const focusTarget = opener?.isConnected ? opener : container;
        if (focusTarget === container) focusTarget?.setAttribute("tabindex", "-1");
        focusTarget?.focus({ preventScroll: true });
      });
  }, []);
  const onBackdropClick = ({ target, detail }: MouseEvent): void => {
    if (hasLightDismiss && target === dialog.current && detail < 2) onClose();
  };
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape closes it too
    <dialog
      ref={dialog}
      class={drawer ? "drawer" : anchor && "anchored"}
      aria-labelledby={id}
      onClose={onClose}
      onClick={onBackdropClick}
    >
      <div class="dialog-body">
        <div class="toolbar">
          <h2 id={id}>{title}</h2>
          {hasLightDismiss && (
            <Button variant="quiet" icon="close" ariaLabel="Close" onClick={onClose} />
          )}
        </div>
        {children}
        {!hasLightDismiss && (
          <div class="actions">
            <Button onClick={onClose}>{closeLabel}</Button>
            {actions}
          </div>
        )}
      </div>
    </dialog>
  );
}
