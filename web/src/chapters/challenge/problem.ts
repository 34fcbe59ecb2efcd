// The selected problem, its record, and the query for its view.
import { computed, effect, signal, untracked } from "@preact/signals";
import { isDeepEqual } from "../../lib/equality.ts";
import { NumberSetting } from "../../lib/fields.ts";
import { manifest } from "../../lib/manifest.ts";
import type { ChallengeRecord, ChallengeView, ProblemChoice } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { mergedAttemptsOwnerId, storeRecord } from "../../store/attempts.ts";
import { student } from "../../store/history.ts";

const EMPTY_RECORD: ChallengeRecord = { attempts: [] };

export const isPractice = signal(false);
export const practiceNumber = new NumberSetting(manifest.fields.challenge_practice);

const studentId = computed(() => student.value.id.trim());

export const problem = computed((): ProblemChoice | null => {
  if (isPractice.value) return { practice: practiceNumber.value };
  return studentId.value ? { student: studentId.value } : null;
});

/** Return the display name of the problem `choice`. */
export const formatProblem = (choice: ProblemChoice): string =>
  choice.student ? `The problem of ${choice.student}` : `Practice problem ${choice.practice}`;

/** Only Python normalises IDs, so a view of the empty record first supplies the record's key. */
export const keyQuery = new Query(
  "get_challenge",
  () => problem.value && { problem: problem.value, record: EMPTY_RECORD },
);
export const emptyView = computed(() => (keyQuery.isOutdated.value ? null : keyQuery.result.value));

/** In memory only: practice needs no ID, so the next visitor would see a stored record. */
const practiceRecords = signal<Record<string, ChallengeRecord>>({});

/** Return the current record under a view's `key`. */
export function getRecord({ key, is_own }: ChallengeView): ChallengeRecord {
  const records = (is_own ? student.value.challenges : practiceRecords.value) ?? {};
  return (Object.hasOwn(records, key) && records[key]) || EMPTY_RECORD;
}

const isRecordLoaded = computed(
  () => isPractice.value || mergedAttemptsOwnerId.value === student.value.id,
);

export const viewQuery = new Query(
  "get_challenge",
  () =>
    problem.value && emptyView.value && isRecordLoaded.value
      ? { problem: problem.value, record: getRecord(emptyView.value) }
      : null,
  { marksPaint: true },
);

/** Return whether `choice` is the selected problem. */
export const isSelected = (choice?: ProblemChoice): boolean => isDeepEqual(choice, problem.value);

/** Null while the latest response is for another problem. */
export const currentView = computed(() =>
  isSelected(viewQuery.response.value?.request.problem) ? viewQuery.result.value : null,
);

/** Save a view's `record`, and resolve once the student's own is in storage. */
export async function saveRecord({ key, is_own, record }: ChallengeView): Promise<void> {
  if (record.attempts.length === 0 && !record.handed_in) return;
  if (is_own) await storeRecord(key, record);
  else practiceRecords.value = { ...practiceRecords.peek(), [key]: record };
}

effect(() => {
  const view = viewQuery.isOutdated.value ? null : viewQuery.result.value;
  if (view) untracked(() => void saveRecord(view));
});

/** Return the attempts in `view` that are training runs, numbered from 1 among all attempts. */
export const getRuns = (view: ChallengeView) =>
  view.attempts.flatMap(({ run, losses, updates }, index) =>
    run ? [{ recipe: run, number: index + 1, loss: losses.at(-1) ?? 0, updates }] : [],
  );
