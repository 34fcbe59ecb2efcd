// The form for the selected answer's points and comment, which needs only the keyboard.
import type { JSX } from "preact";
import { pluralise } from "../../lib/format.ts";
import type { CommentShortcut } from "../../lib/types.ts";
import { Button } from "../../ui/Button.tsx";
import { Field, useSyncedText } from "../../ui/TextField.tsx";
import { ErrorLine } from "./components.tsx";
import * as marking from "./marking.ts";

const DIRECTIONS: Record<string, 1 | -1> = { ArrowDown: 1, ArrowUp: -1 };

function focusPoints(): void {
  const field = document.querySelector<HTMLInputElement>("#points");
  field?.focus();
  field?.select();
}

/** Selects the answer of `student` to `task`, and focuses its points field. */
export const startMarking = (task: string, student?: string): Promise<void> =>
  marking.selectAnswer(task, student).then(focusPoints);

function submitMark(): void {
  marking.saveAndAdvance();
  focusPoints();
}

function submitOnEnter(event: KeyboardEvent): void {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (!event.repeat) submitMark();
}

export function MarkForm(props: { maxPoints: number; shortcuts: CommentShortcut[] }): JSX.Element {
  const { maxPoints, shortcuts } = props;
  const { formFields, markingError, editDraft, moveSelection } = marking;

  function applyShortcut({ comment, points }: CommentShortcut): void {
    // A comment that has no shortcut exists nowhere else, so it is not replaced.
    const current = formFields.peek().comment.trim();
    const isReplaceable = !current || shortcuts.some((shortcut) => shortcut.comment === current);
    editDraft({ comment: isReplaceable ? comment : `${current}\n${comment}` });
    if (points !== null) editDraft({ points: String(points) });
    focusPoints();
  }

  function onPointsKeyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const direction = DIRECTIONS[event.key];
    // After typed points, a letter starts a word and is not a shortcut.
    const shortcut = !marking.hasTypedPoints() && shortcuts.find(({ key }) => key === event.key);
    if (direction || shortcut) event.preventDefault();
    if (shortcut) applyShortcut(shortcut);
    else if (direction) {
      moveSelection(direction);
      focusPoints();
    } else submitOnEnter(event);
  }

  return (
    <div class="stack">
      <div class="controls">
        <Field id="points" label="Points" hint={`of ${maxPoints}`}>
          <input
            id="points"
            ref={useSyncedText<HTMLInputElement>(() => formFields.value.points)}
            type="text"
            inputMode="decimal"
            autoComplete="off"
            aria-invalid={Boolean(markingError.value)}
            aria-describedby="points-hint mark-keys"
            onInput={(event) => editDraft({ points: event.currentTarget.value })}
            onKeyDown={onPointsKeyDown}
          />
        </Field>
        <Field id="comment" label="Comment" hint="the student reads it">
          <textarea
            id="comment"
            ref={useSyncedText<HTMLTextAreaElement>(() => formFields.value.comment)}
            dir="auto"
            onInput={(event) => editDraft({ comment: event.currentTarget.value })}
            onKeyDown={submitOnEnter}
          />
        </Field>
      </div>
      {markingError.value && <ErrorLine message={markingError.value} />}
      <div class="actions">
        <Button variant="primary" onClick={submitMark}>
          Save and go on
        </Button>
        <Button repeatable onClick={() => moveSelection(-1)}>
          Previous
        </Button>
        <Button repeatable onClick={() => moveSelection(1)}>
          Next
        </Button>
      </div>
      <p class="note" id="mark-keys">
        <kbd>Enter</kbd> saves and opens the next that waits. In Points, <kbd>↑</kbd> and{" "}
        <kbd>↓</kbd> save and step, and a letter typed first reuses a comment.
      </p>
      <div class="stack comment-shortcuts">
        {shortcuts.map(({ key, comment, points }) => (
          <Button key={comment} onClick={() => applyShortcut({ key, comment, points })}>
            {key && <kbd>{key}</kbd>}
            <bdi>{comment}</bdi>
            {points !== null && <span class="note">{pluralise(points, "point")}</span>}
          </Button>
        ))}
      </div>
    </div>
  );
}
