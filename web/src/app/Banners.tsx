// Page-level messages. All but the work bar are shown above the chapter.
import type { JSX } from "preact";
import { loadError } from "../runtime/main-interpreter.ts";
import { autosaveWarning } from "../store/autosave.ts";
import { hasUnsavedChanges } from "../store/history.ts";
import { ignoredParameters } from "../store/link.ts";
import { Button } from "../ui/Button.tsx";
import { WorkBar } from "./StoredWork.tsx";

const MAX_LISTED_PARAMETERS = 8;

export function Banners(): JSX.Element {
  const ignored = ignoredParameters.value;
  return (
    <>
      {loadError.value && (
        <div class="banner bad" role="alert">
          <p>Python could not start: {loadError.value.text}</p>
          <Button onClick={loadError.value.retry}>Retry</Button>
        </div>
      )}
      <WorkBar />
      {autosaveWarning.value && hasUnsavedChanges.value && (
        <div class="banner" role="status">
          <p>{autosaveWarning.value} Download your work before you leave.</p>
        </div>
      )}
      {ignored.length > 0 && (
        <div class="banner" role="status">
          <p>
            Part of this link was ignored, and the defaults stand in for it:{" "}
            <code>{ignored.slice(0, MAX_LISTED_PARAMETERS).join(", ")}</code>
            {ignored.length > MAX_LISTED_PARAMETERS && " and more"}.
          </p>
          <Button onClick={() => (ignoredParameters.value = [])}>Dismiss</Button>
        </div>
      )}
    </>
  );
}
