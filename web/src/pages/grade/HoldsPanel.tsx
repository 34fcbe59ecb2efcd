// The holds on totals, each with its reason and the options that resolve it.
import type { JSX } from "preact";
import { pluralise } from "../../lib/format.ts";
import type { HoldOptionRow, HoldRow } from "../../lib/types.ts";
import { Button } from "../../ui/Button.tsx";
import { Panel, StudentText } from "./components.tsx";
import { startMarking } from "./MarkForm.tsx";
import { saveDrafts } from "./marking.ts";
import { warnOnError } from "./operation.ts";
import { sendRequest } from "./python.ts";
import { classView, updateMarks } from "./store.ts";

const setChoice = ({ student, version }: HoldOptionRow, is_chosen: boolean): Promise<void> =>
  warnOnError("The hold was not changed", async () => {
    await saveDrafts();
    await updateMarks(() => sendRequest("resolve_hold", { student, version, is_chosen }));
  });

function renderHold({ name, student, reason, options }: HoldRow, totalId: string): JSX.Element {
  const chosen = options.find(({ is_chosen }) => is_chosen);
  return (
    <li key={`${student} ${options[0]?.version}`} class="stack">
      <p>
        <span class={chosen ? "tag leads" : "tag bad"}>{chosen ? "settled" : "held"}</span>{" "}
        <strong>
          <bdi>{name}</bdi>:
        </strong>{" "}
        {reason}
      </p>
      {chosen ? (
        <div class="actions">
          <span class="note">{chosen.label}</span>
          <Button
            variant="quiet"
            ariaLabel={`Undo for ${name}`}
            onClick={() => setChoice(chosen, false)}
          >
            Undo
          </Button>
        </div>
      ) : (
        <div class="options">
          {options.map((option) => (
            <div key={option.version} class="stack">
              <Button
                ariaLabel={`${option.label}, for ${name}`}
                onClick={() => setChoice(option, true)}
              >
                {option.label}
              </Button>
              {option.evidence && <StudentText text={option.evidence} label={option.label} />}
            </div>
          ))}
          {options.length === 1 && student && (
            <Button
              variant="quiet"
              ariaLabel={`Enter a total instead, for ${name}`}
              onClick={() => startMarking(totalId, student)}
            >
              Enter a total instead
            </Button>
          )}
        </div>
      )}
    </li>
  );
}

export function HoldsPanel(): JSX.Element | null {
  if (!classView.value?.holds.length) return null;
  const { holds, students, total } = classView.value;
  const heldCount = students.filter(({ is_held }) => is_held).length;
  const note = heldCount
    ? `import.csv leaves out ${pluralise(heldCount, "student")} until you decide, or enter a total yourself.`
    : "Every hold is settled.";
  return (
    <Panel title="Held totals" id="holds" note={note} noteRole="status">
      <ul class="holds">{holds.map((hold) => renderHold(hold, total.id))}</ul>
    </Panel>
  );
}
