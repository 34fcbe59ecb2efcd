// The URL's fragment selects the current chapter, so Back, reload and links all work.
import { computed, signal } from "@preact/signals";
import { manifest } from "./manifest.ts";

const SCROLL_DEBOUNCE_MS = 200;

/** The chapters and appendices that this course includes, in order. */
export const allChapters = manifest.chapters.filter(({ id }) => document.getElementById(id));
export const numberedChapters = allChapters.filter(({ appendix }) => !appendix);

export const currentChapterId = signal("");
/** The index in `numberedChapters`, or -1 in an appendix or the glossary. */
export const currentChapterIndex = computed(() =>
  numberedChapters.findIndex(({ id }) => id === currentChapterId.value),
);

const siteTitle = document.title;

/** Returns the title of the chapter or glossary section `id`. */
export const getChapterTitle = (id: string): string =>
  manifest.chapters.find((each) => each.id === id)?.title ?? "Glossary";

/** `target` is the fragment's element if it lies inside the chapter's `section`. */
function showCurrentChapter(): { section: HTMLElement; target: HTMLElement | null } {
  const target = document.getElementById(location.hash.slice(1));
  const sections = document.querySelectorAll(".chapter");
  const section = (target?.closest(".chapter") ?? sections[0]) as HTMLElement;
  for (const each of sections) each.classList.toggle("current", each === section);
  for (const link of document.querySelectorAll<HTMLAnchorElement>(".site-header nav a")) {
    link.ariaCurrent = link.hash === `#${section.id}` ? "page" : null;
  }
  currentChapterId.value = section.id;
  const [index, title] = [currentChapterIndex.value, getChapterTitle(section.id)];
  const position = `Chapter ${index + 1} of ${numberedChapters.length} · ${title}`;
  if (index >= 0) section.querySelector("h2")?.setAttribute("data-place", position);
  document.title = index === 0 ? siteTitle : `${title} · ${siteTitle}`;
  return { section, target: target !== section && section.contains(target) ? target : null };
}

/** Shows the URL's chapter now and after each navigation, restoring scroll position and focus. */
export function startRouter(): void {
  history.scrollRestoration = "manual"; // the browser would restore it before the chapter shows
  showCurrentChapter().target?.scrollIntoView();
  document.documentElement.classList.remove("routing");
  // Not hashchange, which Back does not fire if the query string differs too.
  addEventListener("popstate", () => {
    const { section, target } = showCurrentChapter();
    if (target && !history.state) target.scrollIntoView();
    else scrollTo(0, history.state?.scrolled ?? 0);
    const heading = (target ?? section).querySelector<HTMLElement>("h2, h3") ?? target ?? section;
    heading.tabIndex = -1;
    // Deferred, because following a link moves the focus only after this event.
    setTimeout(() => {
      if (!section.contains(document.activeElement)) heading.focus({ preventScroll: true });
    });
  });
  let debounceId: ReturnType<typeof setTimeout>;
  addEventListener("scroll", () => {
    clearTimeout(debounceId);
    const [hash, scrolled] = [location.hash, scrollY];
    debounceId = setTimeout(() => {
      if (location.hash === hash) history.replaceState({ scrolled }, "");
    }, SCROLL_DEBOUNCE_MS);
  });
}
