// The components that the Grade page's panels share.
import type { ComponentChildren, JSX } from "preact";
import { Button } from "../../ui/Button.tsx";
import type { Operation } from "./operation.ts";

interface PanelProps {
  title: string;
  ariaLabel?: string;
  note: string;
  noteRole?: "status";
  id?: string;
  children: ComponentChildren;
}

export function Panel({ title, ariaLabel, note, noteRole, id, children }: PanelProps): JSX.Element {
  return (
    <section class="panel" aria-label={ariaLabel ?? title} id={id}>
      <div class="toolbar">
        <h2>{title}</h2>
        <span class="note" role={noteRole}>
          {note}
        </span>
      </div>
      {children}
    </section>
  );
}

export const StudentText = (props: {
  text: string;
  label: string;
  isCode?: boolean;
}): JSX.Element => (
  <section
    class={props.isCode ? "student-text code" : "student-text"}
    dir="auto"
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling box must be reachable by keyboard
    tabIndex={0}
    aria-label={props.label}
    translate={false}
  >
    {props.text}
  </section>
);

export const ErrorLine = ({ message }: { message: string }): JSX.Element => (
  <p class="status-line bad" role="alert">
    {message}
  </p>
);

export function OperationStatus(props: { operation: Operation; text: string }): JSX.Element | null {
  const { controller, progress, error } = props.operation;
  if (error.value) return <ErrorLine message={error.value} />;
  if (!controller.value) return null;
  return (
    <div class="status-line">
      <span>{props.text}</span>
      <progress key={progress.value === undefined} value={progress.value} aria-label={props.text} />
      <Button variant="quiet" onClick={() => props.operation.cancel()}>
        Cancel
      </Button>
    </div>
  );
}
