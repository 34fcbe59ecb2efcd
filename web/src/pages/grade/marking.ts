// Hand marking: the selected answer, and the unsaved draft of each answer's mark.
// Navigation is immediate and the save follows it, so no keystroke waits for Python.
import { computed, effect, signal, untracked } from "@preact/signals";
import { withLock } from "../../lib/async.ts";
import type { AnswerRow, MarkFields, TaskAnswers } from "../../lib/types.ts";
import { sendRequest } from "./python.ts";
import { classView, updateMarks } from "./store.ts";

/** An unsaved mark. `original` is what the fields held before the first keystroke. */
interface Draft {
  task: string;
  row: AnswerRow;
  edited: MarkFields;
  original: MarkFields;
}

/** The selected task with all its answers, and the selected student. */
export const selection = signal<(TaskAnswers & { task: string; student?: string }) | null>(null);
export const selectedAnswer = computed(() =>
  selection.value?.answers.find(({ student }) => student === selection.value?.student),
);
export const markingError = signal<string | null>(null);

const drafts = signal<Record<string, Draft>>({});
const getDraftKey = (task: string | undefined, row: AnswerRow | undefined): string =>
  JSON.stringify([task, row?.student, row?.version]);
const selectedKey = computed(() => getDraftKey(selection.value?.task, selectedAnswer.value));
const selectedDraft = computed(() => drafts.value[selectedKey.value]);

export const formFields = computed(
  () => selectedDraft.value?.edited ?? selectedAnswer.value?.saved ?? { points: "", comment: "" },
);
export const hasUnsavedMarks = computed(() => Object.keys(drafts.value).length > 0);

let failedKey: string | undefined;

/** Returns whether the points field holds text that was typed and is not saved. */
export function hasTypedPoints(): boolean {
  const { edited, original } = selectedDraft.peek() ?? {};
  return Boolean(edited?.points) && edited?.points !== original?.points;
}

function setDraft(key: string, draft: Draft | undefined): void {
  const { [key]: _, ...others } = drafts.peek();
  drafts.value = draft ? { ...others, [key]: draft } : others;
}

/** Applies `patch` to the draft of the selected answer. */
export function editDraft(patch: Partial<MarkFields>): void {
  const [task, row, key] = [selection.peek()?.task, selectedAnswer.peek(), selectedKey.peek()];
  if (!(task && row)) return;
  const original = selectedDraft.peek()?.original ?? row.saved;
  setDraft(key, { task, row, original, edited: { ...formFields.peek(), ...patch } });
  if (failedKey === key) markingError.value = null;
}

/** Runs `action` after all earlier ones, and resolves to whether it succeeded. */
function enqueue(action: () => Promise<void>): Promise<boolean> {
  function showError(error: Error): boolean {
    markingError.value = error.message;
    return false;
  }
  return withLock("marking", () => action().then(() => true, showError));
}

/** Preserves the selected student, who may change while the request is in flight. */
async function refreshAnswers(): Promise<void> {
  const task = selection.peek()?.task;
  if (!(task && classView.peek())) return;
  const reply = await sendRequest("get_class_answers", { task });
  const current = selection.peek();
  if (current?.task === task) selection.value = { ...current, ...reply };
}

/** Without `student`, selects the first answer that needs marking. */
async function loadAnswers(task: string, student?: string): Promise<void> {
  const reply = await sendRequest("get_class_answers", { task });
  const first = reply.answers.find((row) => row.needs_marking) ?? reply.answers[0];
  if (classView.peek()) selection.value = { ...reply, task, student: student ?? first?.student };
}

async function saveDraft(key: string): Promise<void> {
  const sent = drafts.peek()[key];
  if (!(sent && classView.peek())) return; // a draft survives a stopped interpreter
  const { task, row, edited, original } = sent;
  const { student, version } = row;
  const request = { student, task, version, edited, original };
  const failure = await updateMarks(() => sendRequest("enter_mark", request)).catch(
    (error: Error) => error,
  );
  await refreshAnswers();
  const [current, pending] = [selection.peek(), drafts.peek()[key]];
  if (!failure) {
    setDraft(key, pending && pending !== sent ? { ...pending, original: edited } : undefined);
    if (failedKey === key) markingError.value = null;
    return;
  }
  failedKey = key;
  const latest = current?.task === task ? current.answers.find((a) => a.student === student) : row;
  if (pending && latest?.version === version) {
    // The error reports another tab's points, so a second save may replace them.
    const { points } = edited.points === original.points ? original : latest.saved;
    setDraft(key, { ...pending, original: { ...original, points } });
  } else setDraft(key, undefined);
  // Going back while another mark is being typed would send its keystrokes to the wrong student.
  if (current?.task === task && !selectedDraft.peek()) selection.value = { ...current, student };
  throw new Error(`${row.name}: ${failure.message}`);
}

/** Saves every draft and then runs `action`. Resolves to whether all of that succeeded. */
export const saveDrafts = (action?: () => Promise<void>): Promise<boolean> =>
  enqueue(async () => {
    for (const key of Object.keys(drafts.peek())) await saveDraft(key);
    await action?.();
  });

/** Saves every draft, and throws if one cannot be saved. */
export async function requireSavedDrafts(): Promise<void> {
  if (!(await saveDrafts())) throw new Error(`A mark is not saved yet. ${markingError.peek()}`);
}

/** Selects the answer of `student` to `task`, and resolves to whether that succeeded. */
export const selectAnswer = (task: string, student?: string): Promise<boolean> =>
  saveDrafts(() => {
    markingError.value = null;
    return loadAnswers(task, student);
  });

/** Saves the draft and selects the next answer in `direction` that `matches`, wrapping around. */
export function moveSelection(direction: 1 | -1, matches = (_: AnswerRow) => true): void {
  const [current, key] = [selection.peek(), selectedKey.peek()];
  if (!current) return;
  void enqueue(() => saveDraft(key));
  if (!failedKey || !drafts.peek()[failedKey]) markingError.value = null;
  const rows = direction > 0 ? current.answers : current.answers.toReversed();
  const index = rows.findIndex(({ student }) => student === current.student);
  const next = [...rows.slice(index + 1), ...rows.slice(0, index)].find(matches);
  if (next) selection.value = { ...current, student: next.student };
}

/** Saves the draft and, if the answer then has points, selects the next that needs marking. */
export function saveAndAdvance(): void {
  const [task, key] = [selection.peek()?.task, selectedKey.peek()];
  if (selectedAnswer.peek()?.needs_marking && !formFields.peek().points.trim()) {
    void enqueue(async () => {
      await saveDraft(key);
      if (selectedKey.peek() !== key || formFields.peek().points) return;
      failedKey = key;
      throw new Error("Give it points, or skip it with Next.");
    });
  } else moveSelection(1, (row) => row.needs_marking && !drafts.peek()[getDraftKey(task, row)]);
}

// An imported file, a hold, a removal or another tab can also change the marks.
effect(() => {
  const view = classView.value;
  untracked(() => {
    if (!view) {
      selection.value = markingError.value = null;
      return;
    }
    const written = view.tasks.filter(({ kind }) => kind === "written");
    const unmarked = [...written, ...view.tasks].find((task) => task.unmarked_count > 0);
    const { id } = unmarked ?? written[0] ?? view.total;
    void enqueue(async () => {
      if (classView.peek() === view) await (selection.peek() ? refreshAnswers() : loadAnswers(id));
    });
  });
});
