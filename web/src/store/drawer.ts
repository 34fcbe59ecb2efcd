import { signal } from "@preact/signals";

export const isMyWorkOpen = signal(false);

addEventListener("popstate", () => (isMyWorkOpen.value = false));
addEventListener("click", ({ target }) => {
  if ((target as Element).closest('a[href^="#"]')) isMyWorkOpen.value = false;
});
