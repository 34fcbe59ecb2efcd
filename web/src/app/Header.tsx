// The interactive parts of the site header, and the links to the adjacent chapters.
import { effect, signal } from "@preact/signals";
import type { JSX } from "preact";
import * as routes from "../lib/routes.ts";
import { isDarkTheme, toggleTheme } from "../lib/theme.ts";
import { isPythonReady, loadError } from "../runtime/main-interpreter.ts";
import { downloadPercent } from "../runtime/spawn.ts";
import { isMyWorkOpen } from "../store/drawer.ts";
import { runs } from "../store/history.ts";
import { getCurrentUrl, validateLinkSettings } from "../store/link.ts";
import { copyToClipboard, downloadHistory } from "../store/saving.ts";
import { Button } from "../ui/Button.tsx";
import { Icon } from "../ui/Icon.tsx";
import { useDismiss } from "../ui/useDismiss.ts";

const isMenuOpen = signal(false);
const menu = document.querySelector(".chapter-menu") as HTMLElement;

effect(() => void menu.classList.toggle("open", isMenuOpen.value));
menu.querySelector("nav")?.addEventListener("click", () => (isMenuOpen.value = false));

export function MenuButton(): JSX.Element {
  useDismiss(isMenuOpen, { current: menu });
  const [isOpen, index] = [isMenuOpen.value, routes.currentChapterIndex.value];
  const position = `${index + 1}/${routes.numberedChapters.length}`;
  return (
    <Button
      variant="quiet"
      expanded={isOpen}
      onClick={() => (isMenuOpen.value = !isMenuOpen.value)}
    >
      {index >= 0 && <span class="chapter-position">{position}</span>}
      {routes.getChapterTitle(routes.currentChapterId.value)}
      <Icon name="down" />
    </Button>
  );
}

function PythonStatus(): JSX.Element {
  const isLoading = !isPythonReady.value && !loadError.value;
  const percent = downloadPercent.value;
  const loadingText = percent < 100 ? "Loading Python" : "Starting Python";
  return (
    <span class="python-status">
      <span role="status" class="visually-hidden">
        {isLoading ? loadingText : isPythonReady.value ? "Python ready" : "Python failed"}
      </span>
      {isLoading && (
        <progress max={100} value={percent || undefined} aria-label="Python download" />
      )}
    </span>
  );
}

export function PageTools(): JSX.Element {
  const themeLabel = isDarkTheme.value ? "Light theme" : "Dark theme";
  const copyLink = () => validateLinkSettings() && copyToClipboard(getCurrentUrl().href, "Link");
  return (
    <>
      <Button variant="quiet" icon="theme" ariaLabel={themeLabel} onClick={toggleTheme} />
      <Button variant="quiet" icon="link" ariaLabel="Copy link" onClick={copyLink} />
    </>
  );
}

export function WorkTools(): JSX.Element {
  const runCount = runs.value.length;
  return (
    <>
      <PythonStatus />
      <Button ariaLabel="My work" onClick={() => (isMyWorkOpen.value = true)}>
        My work
        {runCount > 0 && <span key={runCount} class="count" data-count={runCount} />}
      </Button>
      <Button icon="download" ariaLabel="Download JSON" onClick={downloadHistory}>
        <span class="wide-only">Download JSON</span>
      </Button>
    </>
  );
}

export function ChapterPager(): JSX.Element | null {
  const index = routes.currentChapterIndex.value;
  if (index < 0) return null;
  const [previous, next] = [routes.numberedChapters[index - 1], routes.allChapters[index + 1]];
  return (
    <nav class="toolbar chapter-pager" aria-label="Previous and next chapter">
      {previous && <a href={`#${previous.id}`}>{`← ${previous.title}`}</a>}
      {next && (
        <a class="next" href={`#${next.id}`}>
          <span>{`Next: ${next.title} →`}</span>
          <strong>{document.querySelector(`#${next.id} h2`)?.textContent}</strong>
        </a>
      )}
    </nav>
  );
}
