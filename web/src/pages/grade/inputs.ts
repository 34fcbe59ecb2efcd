// The input files, and their grading. Any change to them closes the open class.
import { signal } from "@preact/signals";
import { formatFileSize } from "../../lib/format.ts";
import { requireSavedDrafts } from "./marking.ts";
import { Operation, warnOnError } from "./operation.ts";
import { getInterpreter, sendRequest, withFiles } from "./python.ts";
import { classView, importHandMarks, loadClass } from "./store.ts";
import { CORE_COUNT, runJobs } from "./worker-pool.ts";

const MAX_BYTES = 500e6; // the browser holds each file in memory twice
const NO_FILES = { submissions: [], roster: [], config: [], handMarks: [] };

export type FileRole = keyof typeof NO_FILES;

export const inputFiles = signal<Record<FileRole, File[]>>(NO_FILES);
/** The roster's candidates for the grade column, if that is ambiguous. */
export const columnChoices = signal<string[]>([]);
export const gradeColumn = signal("");
export const grading = new Operation();

let readQueue = Promise.resolve();

/** Returns the role of a dropped file, judging by its `name`. */
export function inferRole({ name }: File): FileRole {
  if (/\.toml(\.txt)?$/i.test(name)) return "config";
  // A workbook counts as a CSV file, so that Python's error explains how to convert it.
  if (!/\.(csv(\.txt)?|tsv|xlsx?|ods|numbers)$/i.test(name)) return "submissions";
  return /hand.?marks/i.test(name) ? "handMarks" : "roster";
}

async function closeClass(): Promise<void> {
  await requireSavedDrafts();
  grading.cancel();
  classView.value = null;
}

async function updateFiles(role: FileRole, update: (files: File[]) => File[]): Promise<void> {
  await closeClass();
  if (role === "roster") [columnChoices.value, gradeColumn.value] = [[], ""];
  inputFiles.value = { ...inputFiles.peek(), [role]: update(inputFiles.peek()[role]) };
}

/** Removes `file` from the inputs of `role`. */
export const removeFile = (role: FileRole, file: File): Promise<void> =>
  warnOnError(`${file.name} was not removed`, () =>
    updateFiles(role, (files) => files.filter((other) => other !== file)),
  );

/** Sets the roster's grade column to `name`. */
export const selectColumn = (name: string): Promise<void> =>
  warnOnError("The column was not changed", async () => {
    await closeClass();
    gradeColumn.value = name;
  });

/** Copies `original`, because the browser cannot read a file that has since been saved again. */
async function readInput(role: FileRole, original: File): Promise<void> {
  const { name, size, lastModified } = original;
  const limit = formatFileSize(MAX_BYTES);
  if (size > MAX_BYTES)
    throw new Error(`It is over ${limit}. Use schedlab grade, which takes more.`);
  const bytes = await original.arrayBuffer().catch(() => {
    throw new Error("It cannot be read. If it is a folder, zip it first.");
  });
  const file = new File([bytes], name, { lastModified });
  if (role === "handMarks" && classView.peek()) return importHandMarks(file);
  const isOther = (other: File): boolean =>
    other.name !== name || other.size !== file.size || other.lastModified !== lastModified;
  await updateFiles(role, (files) => [
    ...(role === "submissions" ? files.filter(isOther) : []),
    file,
  ]);
}

/** Adds `file` to the inputs of `role`, after the files that are still being read. */
export function addFile(role: FileRole, file: File): void {
  const title = `${file.name} was not opened`;
  readQueue = readQueue.then(() => warnOnError(title, () => readInput(role, file)));
}

/** Grades the input files, and opens the class. */
export async function gradeClass(): Promise<void> {
  await readQueue;
  await grading.run(async (observer) => {
    const { submissions, roster, config, handMarks } = inputFiles.peek();
    if (submissions.length === 0) throw new Error("Add the submissions first.");
    const python = await getInterpreter();
    python.stopSignal.onabort = () => {
      if (classView.peek())
        grading.error.value = "Python stopped. Grade again; your marks are kept.";
      classView.value = null;
    };
    observer.signal.throwIfAborted();
    const payloads = await withFiles([...submissions, ...roster, ...config], async (paths) => {
      const request = {
        submissions: paths.slice(0, submissions.length),
        roster: (roster[0] && paths[submissions.length]) ?? null,
        config: (config[0] && paths.at(-1)) ?? null,
        column: gradeColumn.peek().trim() || null,
        cores: CORE_COUNT,
      };
      observer.signal.throwIfAborted();
      const reply = await sendRequest("open_class", request, observer);
      observer.signal.throwIfAborted();
      if ("job_count" in reply) return runJobs(python, reply, observer);
      columnChoices.value = reply.columns;
      const remedy = "Choose the column for these marks, then grade again.";
      throw new Error(`${roster[0]?.name}: ${reply.cause} ${remedy}`);
    });
    observer.signal.throwIfAborted();
    await sendRequest("collect_results", { payloads }, observer);
    await loadClass(observer.signal);
    // Hand marks are imported once, or regrading would overwrite later edits.
    inputFiles.value = { ...inputFiles.peek(), handMarks: [] };
    handMarks.forEach(importHandMarks);
  });
}
