// The status of each task in the current work. Python decides it, with the grader's own checks.
import { computed, effect, untracked } from "@preact/signals";
import { isDeepEqual } from "../../lib/equality.ts";
import { course } from "../../lib/manifest.ts";
import { currentChapterId } from "../../lib/routes.ts";
import type { History, TaskReport } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { student, work } from "../../store/history.ts";
import { exercises, getTaskAnswer, type NamedTask, tasks } from "./tasks.ts";

export interface Status {
  state: TaskReport["state"] | "checking";
  message: string;
}

export type StatusItem = Status & { label: string; href: string };

/** For each kind of task that is marked from the file alone: its checklist label and its link. */
const FILE_TASKS = {
  reproduces: { label: "Run a comparison", href: "#guided" },
  challenge: { label: "Take the challenge", href: "#challenge" },
  selection: { label: "Select a checkpoint", href: "#selection" },
  "sealed-look": { label: "Look at the sealed split", href: "#selection" },
};
type FileTaskKind = keyof typeof FILE_TASKS;

const CHECKING: Status = { state: "checking", message: "" };

export const isChapterOpen = computed(() => currentChapterId.value === "hand-in");

let previousHistory: History | undefined;

/** Omits typed text, which no file check reads, so that a keystroke does not retrain every run. */
const checkedHistory = computed(() => {
  const omitted = { answers: [], drafts: {}, tries: {}, outputs: {} };
  const history = { ...work.value, student: { ...student.value, ...omitted } };
  if (!isDeepEqual(previousHistory, history)) previousHistory = history;
  return previousHistory;
});

const fileQuery = new Query("check_tasks", () =>
  isChapterOpen.value ? { text: JSON.stringify(checkedHistory.value), seed: course.seed } : null,
);

const exerciseQuery = new Query("check_exercises", () => {
  if (!isChapterOpen.value || exercises.length === 0) return null;
  const outputs = new Map(Object.entries(student.value.outputs ?? {}));
  const answers = exercises.map((task) => [
    task.id,
    { exercise: task.exercise, code: getTaskAnswer(task), outputs: outputs.get(task.id) ?? "" },
  ]);
  return { answers: Object.fromEntries(answers), student_id: student.value.id };
});

export const statusQueries = [fileQuery, exerciseQuery];
for (const query of statusQueries) query.observerCount.value = 1;
effect(() => {
  if (!isChapterOpen.value) untracked(() => fileQuery.cancel());
});

/** Returns whether a task of `kind` is marked from the file alone. */
export const isFileTask = (kind: string): kind is FileTaskKind => kind in FILE_TASKS;

/** Returns the item for `kind`. Its message stays during a recheck, so that no row moves. */
export function getFileItem(kind: FileTaskKind): StatusItem {
  const item = { ...FILE_TASKS[kind], ...(fileQuery.result.value?.[kind] ?? CHECKING) };
  return fileQuery.isOutdated.value ? { ...item, state: "checking" } : item;
}

/** Returns the status of `taskId`. A warning stays during a recheck, so that it does not flicker. */
export function getExerciseStatus(taskId: string): Status {
  const report = exerciseQuery.result.value?.[taskId] ?? CHECKING;
  return exerciseQuery.isOutdated.value && report.state === "done" ? CHECKING : report;
}

export const exerciseStatuses = computed((): (Status & { task: NamedTask })[] =>
  tasks.value
    .filter(({ kind }) => kind === "exercise")
    .map((task) => ({ task, ...getExerciseStatus(task.id) })),
);
