// A code editor with Run and Stop buttons, and the report of its last run.
import type { ComponentChildren, JSX } from "preact";
import { manifest } from "../../lib/manifest.ts";
import { confirmAction } from "../../lib/notifications.ts";
import type { CodeReport } from "../../lib/types.ts";
import type { Sandbox } from "../../runtime/sandbox.ts";
import { setDraft, student } from "../../store/history.ts";
import { Button } from "../../ui/Button.tsx";
import { type CodeStore, Editor } from "./Editor.tsx";

const getStarterCode = (file: string): string =>
  (manifest.editor as Record<string, { starter: string }>)[file]?.starter ?? "";

/** The learner's code in the editor named `file`, or its starter code. */
export const getDraftCode = (file: string): string =>
  student.value.drafts[`code-${file}`] ?? getStarterCode(file);

interface CodeRunnerProps {
  /** A key of `manifest.editor`. */
  file: string;
  /** Defaults to the draft of `file`. */
  codeStore?: CodeStore;
  sandbox: Sandbox;
  runLabel: string;
  onRun: () => void;
  report: CodeReport | null;
  successMessage?: string | false;
  children?: ComponentChildren;
}

export function CodeRunner(props: CodeRunnerProps): JSX.Element {
  const { file, sandbox, runLabel, onRun, report, successMessage, children } = props;
  const store = props.codeStore ?? {
    read: () => getDraftCode(file),
    write: (code: string) => setDraft(`code-${file}`, code),
  };
  const starter = getStarterCode(file);
  // Shown outside the editor, where typing cannot remove them.
  const [, signature, docstring] = starter.match(/def (.+):\s+"""(.+?)"""/s) ?? [];
  const isRunning = sandbox.isRunning.value;
  const confirmRestore = (): void =>
    confirmAction({
      title: "Restore the starter code?",
      text: "It replaces the code in this editor.",
      action: { label: "Replace my code", onSelect: () => store.write(starter) },
    });
  return (
    <>
      <p class="code-statement">
        <code translate={false}>{signature}</code> {docstring}
      </p>
      <Editor key={file} store={store} line={report?.line} />
      <div class="actions">
        <Button variant="primary" disabled={isRunning} onClick={onRun}>
          {runLabel}
        </Button>
        <Button disabled={!isRunning} onClick={() => sandbox.stop()}>
          Stop code
        </Button>
        {children}
        <Button variant="quiet" disabled={store.read() === starter} onClick={confirmRestore}>
          Restore starter code
        </Button>
        <span class="note">Tab indents. To leave the editor, press Escape and then Tab.</span>
      </div>
      <div class="findings figure-main" role="status">
        {isRunning && !report && <p>Running your code…</p>}
        {report?.error_message && <p class="bad lines">{report.error_message}</p>}
        {successMessage && <p class="verdict good">{successMessage}</p>}
        {report?.stdout && <pre translate={false}>{report.stdout}</pre>}
      </div>
    </>
  );
}
