// Applies Python's `merge_work` to the page's work, whatever the source of the other copy.
import { isDeepEqual } from "../lib/equality.ts";
import { appendWarning } from "../lib/notifications.ts";
import type { History, MergeResult, Reply } from "../lib/types.ts";
import { sendRequest } from "../runtime/main-interpreter.ts";
import { Mutation } from "../runtime/mutation.ts";
import { flushAutosave } from "./autosave.ts";
import {
  emptyHistory,
  hasWork,
  inspection,
  removedComparisonIds,
  startNewSession,
  summaries,
  withCourse,
  work,
} from "./history.ts";

/**
 * - `open`: merge if the copy is the same person's, or the page is empty.
 * - `own`: the learner says that it is theirs, so merge unless the IDs differ.
 * - `sync`: merge if it is the same person's, without the comparisons removed on this page.
 * - `replace`: start from an empty history. The autosave of the previous work is retained.
 */
export type MergeMode = "open" | "own" | "sync" | "replace";
export type MergeReply = Reply<"merge_work">;

/** False if Python refused the merge because the copy may be someone else's. */
export const isMerged = (reply: MergeReply): reply is MergeResult => "history" in reply;

/** Describes what the work held after the latest merge. */
export let mergedContents = "";

const normalisedIds = new Map<string, string>();

/** Resolves to the form in which Python compares the student ID `id`. Results are cached. */
export async function normaliseId(id: string): Promise<string> {
  const result = normalisedIds.get(id) ?? (await sendRequest("normalise_id", { student_id: id }));
  normalisedIds.set(id, result);
  return result;
}

/** Change detection is by identity, so equal values must remain the same objects. */
function reuseUnchanged(before: History, after: History): History {
  const reuse = <Value>(old: Value, next: Value): Value => (isDeepEqual(old, next) ? old : next);
  const runs = after.runs.map((run) => before.runs.find((old) => isDeepEqual(old, run)) ?? run);
  return {
    ...after,
    runs: reuse(before.runs, runs),
    student: reuse(before.student, after.student),
    datasets: reuse(before.datasets, after.datasets),
  };
}

function applyMerge(reply: MergeResult, isReplacement: boolean): void {
  if (isReplacement) startNewSession();
  work.value = reuseUnchanged(work.peek(), withCourse(reply.history));
  summaries.value = { ...(isReplacement ? {} : summaries.peek()), ...reply.summaries };
  if (reply.inspection || isReplacement) inspection.value = reply.inspection;
  mergedContents = reply.contents;
  for (const text of reply.warnings) appendWarning("Your copies of the work differ", text);
}

/** Merges `incoming` into the work. Rejects if it is invalid or Python fails. */
export async function mergeWork(incoming: History, mode: MergeMode): Promise<MergeReply> {
  const isReplacement = mode === "replace";
  if (isReplacement) await flushAutosave();
  const mutation = new Mutation("merge_work", { exclusive: true, marksPaint: true });
  let base = work.peek();
  await mutation.run({
    getRequest: () => {
      base = work.peek();
      // An empty page omits the blank answers of `withCourse`, so that a file opens unchanged.
      const current = hasWork.peek() ? base : { ...base, student: emptyHistory.student };
      return {
        current: isReplacement ? emptyHistory : current,
        text: JSON.stringify(incoming),
        is_own: mode === "open" ? !hasWork.peek() : mode !== "sync",
        removed_ids: mode === "sync" ? removedComparisonIds : [],
      };
    },
    isStale: () => !isReplacement && work.peek() !== base, // the learner typed meanwhile
    onSuccess: (reply) => isMerged(reply) && applyMerge(reply, isReplacement),
  });
  const reply = mutation.result.peek();
  if (!reply) throw new Error(mutation.error.peek()?.text);
  return reply;
}
