import type { Signal } from "@preact/signals";
import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";

/** Clears `isOpen` on Escape, or when a pointer press or the focus goes outside `menu`. */
export function useDismiss(isOpen: Signal<boolean>, menu: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const listeners = new AbortController();
    const options = { signal: listeners.signal, capture: true };
    const closeIfOutside = ({ target }: Event): void => {
      if (!menu.current?.contains(target as Node)) isOpen.value = false;
    };
    const onKeyDown = (event: KeyboardEvent): void => {
      if (event.key !== "Escape" || !isOpen.peek()) return;
      event.stopPropagation();
      isOpen.value = false;
      menu.current?.querySelector("button")?.focus();
    };
    addEventListener("pointerdown", closeIfOutside, options);
    addEventListener("focusin", closeIfOutside, options);
    addEventListener("keydown", onKeyDown, options);
    return () => listeners.abort();
  }, [isOpen]);
}
