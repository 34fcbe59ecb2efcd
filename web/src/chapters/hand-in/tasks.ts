// The tasks that take an answer, in the course's order, then any others from an opened file.
import { computed } from "@preact/signals";
import { course, manifest } from "../../lib/manifest.ts";
import type { PublicTask } from "../../lib/types.ts";
import { getAnswer, student, updateStudent } from "../../store/history.ts";

/** A task that is not in the course has no `html`. */
export type NamedTask = PublicTask & { name: string };

const ANSWER_KINDS = ["written", "choice", "number", "exercise"];
const UNKNOWN_TASK = { label: "", points: 0, html: "", choices: [], exercise: null };
const editorFiles: Record<string, { starter: string }> = manifest.editor;
const courseTasks = course.tasks.filter(({ kind }) => ANSWER_KINDS.includes(kind));

export const exercises = courseTasks.filter(({ kind }) => kind === "exercise");

/** A task whose id extends the id of its group's first task is a further step: 2a, 2b. */
function numberTasks(unnumbered: PublicTask[]): NamedTask[] {
  const groups: PublicTask[][] = [];
  for (const task of unnumbered) {
    const group = groups.at(-1);
    if (group && task.id.startsWith(`${group[0]?.id}-`)) group.push(task);
    else groups.push([task]);
  }
  return groups.flatMap((steps, groupIndex) =>
    steps.map((task, stepIndex) => ({
      ...task,
      name: `Task ${groupIndex + 1}${steps.length > 1 ? String.fromCharCode(97 + stepIndex) : ""}`,
    })),
  );
}

export const tasks = computed(() => {
  const unknownTasks = student.value.answers
    .filter(({ id }) => !courseTasks.some((task) => task.id === id))
    .map(({ id, question: text }): PublicTask => ({ ...UNKNOWN_TASK, kind: "written", id, text }));
  return numberTasks([...courseTasks, ...unknownTasks]);
});

const getStarterCode = (task: PublicTask): string =>
  editorFiles[task.exercise ?? ""]?.starter ?? "";

/** Returns the student's answer to `task`, or else its starter code. */
export const getTaskAnswer = (task: PublicTask): string =>
  getAnswer(student.value, task.id) ?? getStarterCode(task);

/** Returns whether the answer to `task` is blank or the unchanged starter code. */
export const isUnanswered = (task: PublicTask): boolean =>
  ["", getStarterCode(task).trim()].includes(getTaskAnswer(task).trim());

/** Returns whether the history has recorded outputs for the exercise `id`. */
export const hasOutputs = ({ id }: PublicTask): boolean =>
  Object.hasOwn(student.value.outputs ?? {}, id);

/** Stores `answer` under the task's `id`, with its question `text`. */
export function setTaskAnswer({ id, text }: PublicTask, answer: string): void {
  const { answers } = student.peek();
  const entry = { id, question: text, answer };
  const index = answers.findIndex((each) => each.id === id);
  updateStudent({ answers: index < 0 ? [...answers, entry] : answers.with(index, entry) });
}
