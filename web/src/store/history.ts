// The learner's work. It is held as the history file's JSON, so saving never waits for Python.
import { batch, computed, signal } from "@preact/signals";
import { isDeepEqual } from "../lib/equality.ts";
import { course, manifest } from "../lib/manifest.ts";
import type {
  ComparisonSummary,
  DatasetRecord,
  History,
  StepInspection,
  Student,
} from "../lib/types.ts";
import { registerBudgetStore } from "../runtime/mutation.ts";

/** Returns a random session ID. It says nothing about the user. */
export const createSessionId = (): string =>
  `page-${crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36)}`;

/** This visit's key in the budget and the revisions. The history format calls it a sitting. */
export let sessionId = createSessionId();

/** Call when the work is replaced, because histories that share a session count as one person's. */
export function startNewSession(): void {
  sessionId = createSessionId();
}

export const emptyHistory = manifest.empty_history as History;

/** Adds this site's course record, and a blank answer for each written task that has none. */
export function withCourse(history: History): History {
  const { title, seed, tasks } = course;
  const questions = Object.fromEntries(tasks.map(({ id, text }) => [id, text]));
  const blankAnswers = tasks
    .filter(({ id, kind }) => kind === "written" && getAnswer(history.student, id) === undefined)
    .map(({ id, text }) => ({ id, question: text, answer: "" }));
  const student = { ...history.student, answers: [...history.student.answers, ...blankAnswers] };
  return { ...history, course: { title, seed, questions }, student };
}

/** Returns the student's answer to `taskId`, if there is one. */
export function getAnswer({ answers }: Student, taskId: string): string | undefined {
  return answers.find(({ id }) => id === taskId)?.answer;
}

export const work = signal(withCourse(emptyHistory));
export const summaries = signal<Record<string, ComparisonSummary>>({});
export const inspection = signal<StepInspection | null>(null);
/** The work as it was last downloaded, copied or opened. */
export const savedWork = signal(work.value);
/** The work that a file is known to hold. A page cannot detect that a download succeeded. */
const confirmedWork = signal(work.value);

export const runs = computed(() => work.value.runs);
export const student = computed(() => work.value.student);
export const studentId = computed(() => student.value.id);
export const budget = computed(() => work.value.budget);
export const datasets = computed(() => work.value.datasets);
export const comparisonRuns = computed(() => runs.value.filter((run) => run.comparison !== null));
export const individualRun = computed(() => runs.value.find((run) => run.comparison === null));

registerBudgetStore({
  getUsageContext: () => ({ budget: budget.peek(), sitting: sessionId }),
  setBudget: (budget) => (work.value = { ...work.peek(), budget }),
});

export const hasWork = computed(() => {
  const { id, answers, drafts, ...sections } = student.value;
  const texts = [id, ...answers.map((each) => each.answer), ...Object.values(drafts)];
  const records = [runs.value, ...Object.values(sections)];
  return texts.some(Boolean) || records.some((each) => Object.keys(each ?? {}).length > 0);
});

/** Whether there is work, and it differs from `version`. */
export const hasChangedSince = (version: History): boolean =>
  hasWork.value &&
  (runs.value !== version.runs ||
    student.value !== version.student ||
    !isDeepEqual(budget.value, version.budget));

export const hasUnsavedChanges = computed(() => hasChangedSince(savedWork.value));
export const needsAutosave = computed(() => hasChangedSince(confirmedWork.value));

/** Records that `version` was opened from a file, or that the learner confirmed its download. */
export function markConfirmed(version: History): void {
  batch(() => (savedWork.value = confirmedWork.value = version));
}

/** Applies `patch` to the work, and drops the datasets that nothing refers to. */
export function updateWork(patch: Partial<History>): void {
  const before = work.peek();
  const after = { ...before, ...patch };
  if (patch.student) after.revisions = advanceRevisions(before.student, patch.student);
  const { selection, frozen_looks } = after.student;
  const usedIds = new Set([...after.runs, ...frozen_looks, selection].map((each) => each?.dataset));
  const available = Object.entries({ ...patch.datasets, ...before.datasets });
  const used = Object.fromEntries(available.filter(([id]) => usedIds.has(id)));
  work.value = { ...after, datasets: isDeepEqual(used, before.datasets) ? before.datasets : used };
}

/** The values that an edit overwrites, by their key in `History.revisions`. */
function getEditableValues(student: Student): Map<string, unknown> {
  const answers = student.answers.map(({ id }) => [id, getAnswer(student, id)]);
  const sections: Record<string, unknown> = { ...student, answers: Object.fromEntries(answers) };
  const entries = manifest.editable_sections.flatMap((section) =>
    Object.entries(sections[section] ?? {}).map(
      ([name, value]) => [`${section}/${name}`, value] as const,
    ),
  );
  return new Map([["selection", student.selection], ...entries]);
}

/** Counts an edit by this session to each changed value, so that a merge can order the copies. */
function advanceRevisions(before: Student, after: Student): NonNullable<History["revisions"]> {
  const revisions = { ...work.peek().revisions };
  const previous = getEditableValues(before);
  for (const [key, value] of getEditableValues(after)) {
    const hasSameAlternatives = isDeepEqual(before.alternatives?.[key], after.alternatives?.[key]);
    if (isDeepEqual(previous.get(key), value) && hasSameAlternatives) continue;
    revisions[key] = { ...revisions[key], [sessionId]: (revisions[key]?.[sessionId] ?? 0) + 1 };
  }
  return revisions;
}

/** Applies `patch` to the student. An exercise loses its outputs if its code or the ID changes. */
export function updateStudent(patch: Partial<Student>): void {
  const before = student.peek();
  const after = { ...before, ...patch };
  if (after.outputs) {
    const isCurrent = ([taskId]: [string, string]): boolean =>
      after.id === before.id && getAnswer(after, taskId) === getAnswer(before, taskId);
    after.outputs = Object.fromEntries(Object.entries(after.outputs).filter(isCurrent));
  }
  updateWork({ student: after });
}

/** Counts `answer` as a try at `taskId`. Call when it is committed, not on each keystroke. */
export function recordTry(taskId: string, answer: string): void {
  const tries = new Map(Object.entries(student.peek().tries ?? {}));
  const { first = answer, last, count = 0 } = tries.get(taskId) ?? {};
  if (!answer.trim() || answer === last) return;
  tries.set(taskId, { first, last: answer, count: count + 1 });
  updateStudent({ tries: Object.fromEntries(tries) });
}

/** Stores `text` as the draft `name`. */
export function setDraft(name: string, text: string): void {
  updateStudent({ drafts: { ...student.peek().drafts, [name]: text } });
}

/** Returns the dataset of a run or checkpoint, as a request takes it. Throws if it is missing. */
export function getDatasetInput(run: { dataset: string }): { id: string; record: DatasetRecord } {
  const record = work.peek().datasets[run.dataset];
  if (!record) throw new Error(`The history has no dataset ${run.dataset}.`);
  return { id: run.dataset, record };
}

const jsonSizes = new WeakMap<object, number>();

/** Returns the length of `record` as JSON. It is cached, since records are immutable. */
export function getJsonSize(record: object): number {
  if (!jsonSizes.has(record)) jsonSizes.set(record, JSON.stringify(record).length);
  return jsonSizes.get(record) ?? 0;
}

/** Returns the JSON length of a history's runs and datasets. */
export const getRunsSize = ({ runs, datasets }: History): number =>
  [...runs, ...Object.values(datasets)].reduce((sum, each) => sum + getJsonSize(each), 0);

/** The comparisons removed during this visit, which a merge with another tab must not restore. */
export const removedComparisonIds: string[] = [];

/** Removes the runs of `comparison`, or the individual run if it is null. */
export function removeRuns(comparison: number | null): void {
  const entry = work.peek().comparison_ids?.find((each) => each.comparison === comparison);
  if (entry) removedComparisonIds.push(entry.id);
  batch(() => {
    updateWork({ runs: runs.peek().filter((run) => run.comparison !== comparison) });
    const { [String(comparison)]: _, ...remaining } = summaries.peek();
    summaries.value = remaining;
    if (comparison === null) inspection.value = null;
  });
}
