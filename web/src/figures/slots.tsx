// Mounts components in the `data-slot` elements of the static lesson.
import { type ComponentType, type JSX, options, render } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { runBeforePaint } from "../lib/frames.ts";
import { Button } from "../ui/Button.tsx";
import { observeTranslation, renderUntranslated } from "./translation.ts";

export type Views = Record<string, ComponentType>;

const FOCUS_CONTAINERS = [".panel, dialog", "[data-slot]:not([data-slot=banners])", "main"];

/** If `update` removes the focused element, its nearest remaining container takes the focus. */
function renderPreservingFocus(update: () => void): void {
  const focused = document.activeElement;
  const containers = FOCUS_CONTAINERS.map((selector) => focused?.closest<HTMLElement>(selector));
  renderUntranslated(update);
  if (focused?.isConnected !== false || document.activeElement !== document.body) return;
  const container = containers.find((each) => each?.isConnected);
  container?.setAttribute("tabindex", "-1");
  container?.focus({ preventScroll: true });
}

// A drag's next request is sent first, and its last result is drawn without waiting for a frame.
options.debounceRendering = (update) => runBeforePaint(() => renderPreservingFocus(update));

// With --height, a sticky figure that is taller than the viewport sticks by its bottom edge.
const heightObserver = new ResizeObserver((entries) => {
  for (const { target, borderBoxSize } of entries) {
    (target as HTMLElement).style.setProperty("--height", `${borderBoxSize[0]?.blockSize}px`);
  }
});

function ErrorBoundary({ View }: { View: ComponentType }): JSX.Element {
  const [error, retry] = useErrorBoundary((thrown) => reportError(thrown));
  if (!error) return <View />;
  return (
    <div class="banner bad" role="alert">
      <p>This part of the page failed ({String(error)}). Your work is intact.</p>
      <Button onClick={retry}>Retry</Button>
    </div>
  );
}

/** Renders each of `views` into every element whose `data-slot` is its key. */
export function mountViews(views: Views): void {
  for (const [name, View] of Object.entries(views)) {
    for (const slot of document.querySelectorAll(`[data-slot="${name}"]`)) {
      observeTranslation(slot);
      renderUntranslated(() => render(<ErrorBoundary View={View} />, slot));
      if (slot.classList.contains("figure")) heightObserver.observe(slot);
    }
  }
}
