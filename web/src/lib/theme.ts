// The theme follows the system until the user overrides it. Printing always uses the light one.
import { computed, signal } from "@preact/signals";

const darkMediaQuery = matchMedia("(prefers-color-scheme: dark)");
const isSystemDark = signal(darkMediaQuery.matches);
const darkOverride = signal<boolean | null>(null);
const isPrinting = signal(false);
const fontLoadCount = signal(0);

darkMediaQuery.addEventListener("change", ({ matches }) => (isSystemDark.value = matches));
addEventListener("beforeprint", () => (isPrinting.value = true));
addEventListener("afterprint", () => (isPrinting.value = false));
document.fonts.addEventListener("loadingdone", () => fontLoadCount.value++);

export const isDarkTheme = computed(
  () => !isPrinting.value && (darkOverride.value ?? isSystemDark.value),
);

/** Switches between the light and the dark theme. */
export function toggleTheme(): void {
  darkOverride.value = !isDarkTheme.peek();
}

/** Maps a colour's name to its value, and changes when canvases must redraw. Applies the theme. */
export const palette = computed(() => {
  fontLoadCount.value;
  document.documentElement.dataset.theme = isDarkTheme.value ? "dark" : "light";
  const cache: Record<string, string> = {};
  return (name: string): string => (cache[name] ??= resolveColour(name));
});

/** A canvas cannot read CSS variables, so a temporary element resolves them. */
function resolveColour(name: string): string {
  const probe = document.head.appendChild(document.createElement("meta"));
  probe.style.color = `var(--${name})`;
  const colour = getComputedStyle(probe).color;
  probe.remove();
  return colour;
}

/** The root font size divided by 16px. It is larger on a wide screen and in Present. */
export const fontScale = signal(1);

/** Measures `fontScale` again. */
export function updateFontScale(): void {
  const { fontSize } = getComputedStyle(document.documentElement);
  fontScale.value = Number.parseFloat(fontSize) / 16 || 1;
}

updateFontScale();
addEventListener("resize", updateFontScale);
