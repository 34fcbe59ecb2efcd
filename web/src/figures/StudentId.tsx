// The student ID, which seeds the challenge, the exercises and a per-student site's data.
import { computed, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { course } from "../lib/manifest.ts";
import { confirmAction } from "../lib/notifications.ts";
import { datasets, runs, student, updateStudent } from "../store/history.ts";
import { isSeedPerStudent } from "../store/settings.ts";
import { Button } from "../ui/Button.tsx";
import { Controls } from "../ui/controls.tsx";
import { TextField } from "../ui/TextField.tsx";

const LABEL = isSeedPerStudent ? "Your student ID" : "Name or student ID";
const HAS_ID_TASKS = course.tasks.some(({ kind }) => kind === "challenge" || kind === "exercise");

export const isIdRequired = computed(
  () => isSeedPerStudent || HAS_ID_TASKS || Object.keys(student.value.challenges ?? {}).length > 0,
);

function getHint(): string {
  if (isSeedPerStudent) return "your data are drawn from it";
  return isIdRequired.value ? "your work is tied to it" : "optional; it goes in the file";
}

/** What a change of ID would invalidate, or an empty string. */
const changeWarning = computed(() => {
  const { id, challenges = {}, outputs = {} } = student.value;
  const warnings = [
    Object.values(datasets.value).some(({ source }) => source.assigned) &&
      "Runs, a selection and a sealed look count only under the ID that their data were drawn from.",
    Object.values(challenges).some(({ handed_in }) => handed_in) &&
      "Your challenge score counts only under the ID that you handed the recipe in with.",
    Object.keys(outputs).length > 0 && "Your code must run again, on the new ID's cases.",
  ];
  return id.trim() ? warnings.filter(Boolean).join(" ") : "";
});

export function StudentIdField(): JSX.Element {
  // Editing ends on blur, or when the runs change, which means that one has used the new ID.
  const runsWhenEditingBegan = useSignal<unknown>(null);
  const isEditing = runsWhenEditingBegan.value === runs.value;
  const warning = changeWarning.value;
  const startEditing = (): void => {
    runsWhenEditingBegan.value = runs.peek();
  };
  const confirmChange = (): void =>
    confirmAction({
      title: "Change your ID?",
      text: `${warning} Only letter case and spacing make no difference.`,
      action: { label: "Change it", onSelect: startEditing },
    });
  return (
    <>
      <TextField
        label={LABEL}
        hint={warning ? undefined : getHint()}
        getText={() => student.value.id}
        onInput={(id) => {
          startEditing();
          updateStudent({ id });
        }}
        readOnly={Boolean(warning) && !isEditing}
        focused={isEditing}
        onBlur={() => (runsWhenEditingBegan.value = null)}
      />
      {warning && (
        <Button variant="quiet" ariaLabel="Change ID" onClick={confirmChange}>
          Change
        </Button>
      )}
    </>
  );
}

/** Replaces a figure that needs the student's data until there is an ID. */
export function StudentIdPrompt(): JSX.Element {
  const draft = useSignal("");
  return (
    <div class="placeholder">
      <p>This figure uses your own data, so it needs your student ID first.</p>
      <Controls onSubmit={() => updateStudent({ id: draft.peek() })}>
        <TextField
          label={LABEL}
          getText={() => draft.value}
          onInput={(text) => (draft.value = text)}
        />
        <Button variant="primary">Use this ID</Button>
      </Controls>
    </div>
  );
}
