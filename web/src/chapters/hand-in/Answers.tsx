// A task with the input for its kind. The page has no answer keys, so it never marks an answer.
import { signal } from "@preact/signals";
import type { ComponentType, JSX } from "preact";
import { pluralise } from "../../lib/format.ts";
import { recordTry } from "../../store/history.ts";
import { Markup } from "../../ui/Markup.tsx";
import { useSyncedText } from "../../ui/TextField.tsx";
import { useId } from "../../ui/useId.ts";
import { exercises, getTaskAnswer, type NamedTask, setTaskAnswer } from "./tasks.ts";

export interface AnswerProps {
  task: NamedTask;
  id: string;
}

const getAriaProps = (id: string): Record<string, string> => ({
  "aria-labelledby": `${id}-name`,
  "aria-describedby": `${id}-question`,
});

function TextAnswer({ task, id }: AnswerProps): JSX.Element {
  return (
    <>
      <textarea
        {...getAriaProps(id)}
        ref={useSyncedText<HTMLTextAreaElement>(() => getTaskAnswer(task))}
        rows={3}
        autoComplete="off"
        onInput={(event) => setTaskAnswer(task, event.currentTarget.value)}
      />
      <p class="printed-answer">{getTaskAnswer(task)}</p>
    </>
  );
}

function NumberAnswer({ task, id }: AnswerProps): JSX.Element {
  return (
    <div class="number-answer">
      <input
        {...getAriaProps(id)}
        ref={useSyncedText<HTMLInputElement>(() => getTaskAnswer(task))}
        type="text"
        autoComplete="off"
        maxLength={100}
        onInput={(event) => setTaskAnswer(task, event.currentTarget.value)}
        onChange={() => recordTry(task.id, getTaskAnswer(task))}
      />
      <span class="note">A number only, such as 12 or 0.5</span>
    </div>
  );
}

function ChoiceAnswer({ task, id }: AnswerProps): JSX.Element {
  // Arrow keys check every radio that they pass, so a keyboard answer is logged on focusout.
  const onFocusOut = ({ currentTarget, relatedTarget }: FocusEvent): void => {
    if (!(currentTarget as Node).contains(relatedTarget as Node | null))
      recordTry(task.id, getTaskAnswer(task));
  };
  return (
    <div {...getAriaProps(id)} class="choice-answer" role="radiogroup" onFocusOut={onFocusOut}>
      {task.choices.map(({ value, html }) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: a keyboard answer is logged on focusout
        <label key={value} onClick={({ detail }) => detail > 0 && recordTry(task.id, value)}>
          <input
            type="radio"
            name={id}
            checked={value === getTaskAnswer(task)}
            onChange={() => setTaskAnswer(task, value)}
          />
          <Markup html={html} inline />
        </label>
      ))}
    </div>
  );
}

// The editor is large, so it is imported only if the course has an exercise.
const exerciseInput = signal<ComponentType<AnswerProps>>(() => (
  <p class="note">Loading the editor…</p>
));
if (exercises.length > 0) {
  import("./Exercise.tsx").then(
    ({ Exercise }) => (exerciseInput.value = Exercise),
    () =>
      (exerciseInput.value = () => (
        <p class="bad">The editor did not load. Reload the page; it will offer your work back.</p>
      )),
  );
}

function formatTaskNote({ html, label, text, points }: NamedTask): string {
  if (!html) return "From the file that you opened; not in this course";
  const textHasLabel = text.startsWith(`${label.split(":")[0]}.`);
  return `${textHasLabel ? "" : `${label} · `}${pluralise(points, "point")}`;
}

export function Answer({ task }: { task: NamedTask }): JSX.Element {
  const id = useId();
  const inputsByKind: Partial<Record<NamedTask["kind"], ComponentType<AnswerProps>>> = {
    choice: ChoiceAnswer,
    number: NumberAnswer,
    exercise: exerciseInput.value,
  };
  const Input = inputsByKind[task.kind] ?? TextAnswer;
  return (
    <div class="task-answer">
      <div class="toolbar">
        <strong id={`${id}-name`}>{task.name}</strong>
        <span class="note">{formatTaskNote(task)}</span>
      </div>
      {task.html ? (
        <Markup id={`${id}-question`} html={task.html} />
      ) : (
        <p id={`${id}-question`}>{task.text}</p>
      )}
      <Input task={task} id={id} />
    </div>
  );
}
