// The state of the first figure: its requests, and the comparison that it shows.
import { computed, effect, untracked } from "@preact/signals";
import { isDeepEqual } from "../../lib/equality.ts";
import { validateSettings } from "../../lib/fields.ts";
import { manifest } from "../../lib/manifest.ts";
import type { Request, RunRecord } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { comparisonRuns, datasets, setDraft, student, summaries } from "../../store/history.ts";
import { openedHistory } from "../../store/opening.ts";
import { ComparisonRecorder } from "../../store/recording.ts";
import {
  guidedControls,
  guidedData,
  guidedFields,
  guidedSettings,
  isSeedPerStudent,
  seedSetting,
} from "../../store/settings.ts";

const CHAPTER = "guided";
const methods = manifest.standard_schedules;

export const recorder = new ComparisonRecorder(CHAPTER);

/** It trains nothing, so it follows a drag without charging the budget. */
export const planQuery = new Query("plan_comparison", () => ({
  methods,
  settings: { peak: guidedControls.peak.value, allowance: guidedControls.allowance.value },
}));

/** The caption of the planned rates for a request. */
export const formatPlan = ({ settings }: Request<"plan_comparison">): string =>
  `peak ${settings.peak}, allowance ${settings.allowance}`;

const latestRun = computed(() => comparisonRuns.value.findLast((run) => run.chapter === CHAPTER));
export const latestNumber = computed(() => latestRun.value?.comparison);
export const latestSummary = computed(() => summaries.value[String(latestNumber.value)]);

/** Whether the controls' current values would reproduce a run. */
export function matchesControls({ peak, allowance, patience, dataset }: RunRecord): boolean {
  const { assigned, seed } = datasets.value[dataset]?.source ?? {};
  const hasSameData = isSeedPerStudent ? assigned === true : seed === seedSetting.value;
  return hasSameData && isDeepEqual({ peak, allowance, patience }, guidedSettings.value);
}

export const isOutdated = computed(() => {
  const hasChangedData =
    recorder.comparisonNumber.value === latestNumber.value &&
    !isDeepEqual(recorder.response.value?.request.data, guidedData.value);
  return !!latestRun.value && (hasChangedData || !matchesControls(latestRun.value));
});

/** Record the four schedules with the current controls and prediction. */
export function runComparison(): void {
  if (!validateSettings(...guidedFields)) return;
  const { "pick-early": early, "pick-final": final } = student.peek().drafts;
  const prediction = { early: early || undefined, final: final || undefined };
  const request = { methods, settings: guidedSettings.peek(), data: guidedData.peek(), prediction };
  recorder.record(request, () => {
    // A prediction must precede its run, so the next run does not reuse it.
    if (early) setDraft("pick-early", "");
    if (final) setDraft("pick-final", "");
  });
}

// Opening a history restores the controls of its latest run.
effect(() => {
  const runs = openedHistory.value?.runs.filter((run) => run.chapter === CHAPTER) ?? [];
  const individual = runs.find((run) => run.comparison === null);
  const latest = runs.findLast((run) => run.comparison !== null) ?? individual;
  untracked(() => {
    if (individual) guidedControls.method.trySetValue(individual.method);
    if (!latest) return;
    for (const name of ["peak", "allowance", "patience"] as const)
      guidedControls[name].trySetValue(latest[name]);
    seedSetting.trySetValue(datasets.value[latest.dataset]?.source.seed);
  });
});
