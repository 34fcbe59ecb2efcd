import type { JSX } from "preact";
import type { RequestName } from "../lib/types.ts";
import { isPythonReady, loadError } from "../runtime/main-interpreter.ts";
import type { Mutation } from "../runtime/mutation.ts";
import { downloadPercent } from "../runtime/spawn.ts";
import { Button } from "./Button.tsx";

/** The members of a mutation that do not depend on its request's name. */
export type RequestState = Pick<
  Mutation<RequestName>,
  "isPending" | "pendingPackage" | "progress" | "error" | "cancel"
>;

/** Null for a fast request, so that dragging does not flicker. */
function getProgress(request: RequestState): [text: string, percent?: number] | null {
  if (!request.isPending.value) return null;
  if (!isPythonReady.value)
    return ["Starts when Python is ready", downloadPercent.value || undefined];
  if (request.pendingPackage.value) {
    const { label, percent } = request.pendingPackage.value;
    return [`${percent.value < 100 ? "Downloading" : "Installing"} ${label}`, percent.value];
  }
  return request.progress.value === null ? null : ["Working", 100 * request.progress.value];
}

const ErrorLine = ({ text, retry }: { text: string; retry?: () => void }): JSX.Element => (
  <div class="status-line bad" role="alert">
    <span>{text}</span>
    {retry && <Button onClick={retry}>Retry</Button>}
  </div>
);

export function RequestStatus({ request }: { request: RequestState }): JSX.Element | null {
  const [text, percent] = getProgress(request) ?? [];
  if (!text) return request.error.value && <ErrorLine {...request.error.value} />;
  if (loadError.value) return <ErrorLine {...loadError.value} text="Python could not start." />;
  return (
    <div class="status-line">
      <span>{text}</span>
      <progress max={100} value={percent} aria-label={text} />
      <Button variant="quiet" onClick={() => request.cancel()}>
        Cancel
      </Button>
    </div>
  );
}
