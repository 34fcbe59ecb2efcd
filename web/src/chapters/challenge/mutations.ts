// The requests that change a record: a range test, a training run and the submission.
import { computed, effect, signal, untracked } from "@preact/signals";
import { RecipeSettings } from "../../figures/RecipeFields.tsx";
import { NumberSetting, validateSettings } from "../../lib/fields.ts";
import { manifest } from "../../lib/manifest.ts";
import { confirmAction, showToast } from "../../lib/notifications.ts";
import type { AttemptResult, Request, SubmissionResult } from "../../lib/types.ts";
import { Mutation } from "../../runtime/mutation.ts";
import { mergeStoredAttempts, withChallengeLock } from "../../store/attempts.ts";
import * as state from "./problem.ts";

const { fields, challenge } = manifest;
const OPTIONS = { chargesBudget: true, marksPaint: true };

export const recipe = new RecipeSettings(challenge.default_recipe.method, fields.challenge_warmup);
export const runUpdates = new NumberSetting(fields.challenge_updates);
export const rangeTest = {
  low: new NumberSetting(fields.challenge_low),
  high: new NumberSetting(fields.challenge_high),
  updates: new NumberSetting(fields.challenge_range_updates),
};

export const mutations = {
  rangeTest: new Mutation("run_range_attempt", OPTIONS),
  run: new Mutation("run_attempt", OPTIONS),
  submit: new Mutation("submit_recipe", OPTIONS),
};

/** Null selects the last attempt. */
export const selectedAttemptIndex = signal<number | null>(null);

const isMutating = signal(false);
export const isBusy = computed(() => isMutating.value || !state.emptyView.value);

effect(() => {
  state.problem.value;
  untracked(() => {
    selectedAttemptIndex.value = null;
    for (const mutation of Object.values(mutations)) {
      mutation.cancel();
      mutation.error.value = null;
    }
  });
});

/** Holds the lock from reading the stored record until the new one is written. */
async function mutateRecord<Name extends "run_range_attempt" | "run_attempt" | "submit_recipe">(
  mutation: Mutation<Name>,
  parameters: Omit<Request<Name>, "problem" | "record">,
  problem = state.problem.peek(),
): Promise<void> {
  const view = state.emptyView.peek();
  if (!problem || !view || isMutating.peek()) return;
  if (state.isPractice.peek() && !validateSettings(state.practiceNumber)) return;
  isMutating.value = true;
  for (const each of Object.values(mutations)) each.error.value = null;
  let saved: Promise<void> | undefined;
  const getRequest = () =>
    ({ ...parameters, problem, record: state.getRecord(view) }) as Request<Name>;
  const onSuccess = (reply: AttemptResult | SubmissionResult): void => {
    saved = state.saveRecord(reply);
    const request = state.viewQuery.currentRequest.peek();
    if (request && state.isSelected(problem)) state.viewQuery.response.value = { request, reply };
    if (!("attempt_index" in reply)) return;
    const index = reply.attempt_index;
    selectedAttemptIndex.value = index;
    if (reply.is_repeat) showToast(`That is attempt ${index + 1} again, so it cost nothing.`);
  };
  await withChallengeLock(view.key, async () => {
    if (view.is_own && !(await mergeStoredAttempts())) return;
    if (!state.isSelected(problem)) return;
    await mutation.run({ getRequest, onSuccess });
    await saved;
  }).finally(() => (isMutating.value = false));
}

/** Run a range test with the current settings, if they are valid. */
export function startRangeTest(): void {
  const { low, high, updates } = rangeTest;
  if (!validateSettings(low, high, updates)) return;
  const span = { optimiser: recipe.optimiser.value, low: low.value, high: high.value };
  void mutateRecord(mutations.rangeTest, { span, updates: updates.value });
}

/** Train the current recipe, if it is valid. */
export function startRun(): void {
  if (!validateSettings(...recipe.getNumberSettings(runUpdates))) return;
  void mutateRecord(mutations.run, { recipe: recipe.value, updates: runUpdates.value });
}

/** Submit the current recipe, if it is valid and the learner confirms. */
export function confirmSubmission(): void {
  const [problem, parameters] = [state.problem.peek(), { recipe: recipe.value }];
  if (!problem || !validateSettings(...recipe.getNumberSettings())) return;
  const onSelect = (): void => void mutateRecord(mutations.submit, parameters, problem);
  confirmAction({
    title: "Hand in this recipe?",
    text: `${state.formatProblem(problem)}: ${recipe}. You can hand in only once, and it ends your attempts at this problem.`,
    action: { label: "Hand it in", onSelect },
  });
}
