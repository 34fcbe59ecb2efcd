// Lets the learner choose between the versions of a text that two copies changed concurrently.
import type { JSX } from "preact";
import { confirmAction } from "../lib/notifications.ts";
import { getAnswer, student, updateStudent } from "../store/history.ts";
import { Button } from "../ui/Button.tsx";

/** `revisionKey` is `answers/TASK` or `drafts/NAME`. */
function Conflict({ revisionKey }: { revisionKey: string }): JSX.Element {
  const isAnswer = revisionKey.startsWith("answers/");
  const name = revisionKey.slice(revisionKey.indexOf("/") + 1);
  const { answers, drafts, alternatives } = student.value;
  const question = isAnswer && answers.find(({ id }) => id === name)?.question;
  const currentText = isAnswer ? getAnswer(student.value, name) : drafts[name];
  const versions = [currentText ?? "", ...(alternatives?.[revisionKey] ?? [])];
  const resolveConflict = (text: string): void => {
    const { answers, drafts, alternatives = {} } = student.peek();
    const { [revisionKey]: _, ...remaining } = alternatives;
    const patch = isAnswer
      ? { answers: answers.map((each) => (each.id === name ? { ...each, answer: text } : each)) }
      : { drafts: { ...drafts, [name]: text } };
    updateStudent({ ...patch, alternatives: remaining });
  };
  const confirmVersion = (text: string): void =>
    confirmAction({
      title: "Keep only this version?",
      text: "Any other version of this text will be deleted.",
      action: { label: "Keep only this", onSelect: () => resolveConflict(text) },
    });
  return (
    <li>
      <p class="conflict-title">{question || name}</p>
      <div class="versions">
        {versions.map((text, index) => (
          <div key={index}>
            <label>
              <span class="note">{index === 0 ? "In use now" : "From another copy"}</span>
              <textarea readOnly rows={4} value={text} />
            </label>
            <Button onClick={() => confirmVersion(text)}>
              {index === 0 ? "Keep this" : "Use this instead"}
            </Button>
          </div>
        ))}
      </div>
      <Button variant="quiet" onClick={() => resolveConflict(versions.join("\n\n"))}>
        Join them, to edit afterwards
      </Button>
    </li>
  );
}

export function Conflicts(): JSX.Element | null {
  const keys = Object.keys(student.value.alternatives ?? {});
  if (keys.length === 0) return null;
  return (
    <section class="stack" aria-label="Versions to choose between">
      <p>Two copies of your work differ here. Only the version in use is marked.</p>
      <ul class="history conflicts">
        {keys.map((key) => (
          <Conflict key={key} revisionKey={key} />
        ))}
      </ul>
    </section>
  );
}
