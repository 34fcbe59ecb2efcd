const DOUBLE_CLICK_MS = 400;
const DOUBLE_CLICK_RADIUS_PX = 12;

let lastClick: { button: Element; event: MouseEvent } | undefined;

/** The second click may land on a new button, such as one in the dialog that the first opened. */
function isDuplicateClick(button: Element, event: MouseEvent): boolean {
  if (event.detail > 1) return true;
  // Touch screens and keyboards give no click count, so important buttons compare timestamps.
  if (!lastClick || !button.matches(".primary, .danger")) return false;
  const { timeStamp, clientX, clientY } = lastClick.event;
  const distance = Math.hypot(event.clientX - clientX, event.clientY - clientY);
  const isNear = event.detail > 0 && distance < DOUBLE_CLICK_RADIUS_PX;
  return (button === lastClick.button || isNear) && event.timeStamp - timeStamp < DOUBLE_CLICK_MS;
}

function cancelEvent(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

function onClick(event: MouseEvent): void {
  const button = (event.target as Element).closest("button");
  if (!button) return;
  if (!button.hasAttribute("data-repeats") && isDuplicateClick(button, event)) cancelEvent(event);
  lastClick = { button, event };
}

function onKeyDown(event: KeyboardEvent): void {
  const clicksButton = (event.target as Element).matches("input, button:not([data-repeats])");
  if (event.repeat && event.key === "Enter" && clicksButton) cancelEvent(event);
}

/** Makes a double click, a double tap or a held Enter key activate a button only once. */
export function suppressDuplicateClicks(): void {
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKeyDown, true);
  addEventListener("input", () => (lastClick = undefined), true);
  addEventListener("popstate", () => (lastClick = undefined), true);
}
