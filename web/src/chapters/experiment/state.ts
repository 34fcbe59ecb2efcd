// Live mode: every change requests a preview, and the newest request wins.
import { batch, computed, signal } from "@preact/signals";
import { filterVisibleSettings, validateSettings } from "../../lib/fields.ts";
import { manifest } from "../../lib/manifest.ts";
import { showToast } from "../../lib/notifications.ts";
import type { OwnData, Request } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { ComparisonRecorder } from "../../store/recording.ts";
import { liveControls as controls, getGeneratedData, isIdMissing } from "../../store/settings.ts";
import { customCode, customRates, isCustomEnabled } from "./custom-schedule.ts";

export const models: Record<string, typeof manifest.models.linear> = manifest.models;

export const ownData = signal<OwnData | null>(null);
export const activeData = computed(() =>
  models[controls.model.value]?.own_data ? ownData.value : null,
);

/** The open CSV, with the columns that the learner chose. Null selects the default column. */
export const csvFile = signal<Omit<Request<"open_data">, "seed"> | null>(null);
export const csvQuery = new Query(
  "open_data",
  () => csvFile.value && { ...csvFile.value, seed: controls.seed.value },
);
csvQuery.observerCount.value = 1; // every figure of the chapter uses its result

/** Selects the model `name`, and applies its default settings. */
export function selectModel(name: string): void {
  if (name === controls.model.value) return;
  batch(() => {
    controls.model.setText(name);
    for (const key of ["allowance", "warmup", "batch_size", "noise"] as const) {
      controls[key].trySetValue(models[name]?.[key]);
    }
  });
}

/** The settings that the PyTorch code depends on. */
export const getScheduleSettings = () => ({
  peak: controls.peak.value,
  allowance: controls.allowance.value,
  warmup: controls.warmup.value,
  floor: controls.floor.value,
  optimiser: controls.optimiser.value,
  momentum: controls.momentum.value,
  clip: controls.clip.value,
  weight_decay: controls.weight_decay.value,
});

/** Null without an ID, and while the custom schedule is being evaluated. */
function getPreviewRequest(): Request<"preview_comparison"> | null {
  const rates = isCustomEnabled.value ? customRates.value : undefined;
  if (isIdMissing.value || (isCustomEnabled.value && !rates)) return null;
  return {
    methods: [...controls.plans.value, ...(rates ? ["custom"] : [])],
    data: activeData.value ?? { ...getGeneratedData(controls.seed), noise: controls.noise.value },
    settings: {
      ...getScheduleSettings(),
      model: controls.model.value,
      patience: controls.patience.value,
      batch_size: controls.batch_size.value,
      batch_seed: controls.batch_seed.value,
      start_seed: controls.start_seed.value,
      custom_rates: rates,
    },
  };
}

export const previewQuery = new Query("preview_comparison", getPreviewRequest, {
  chargesBudget: true,
  marksPaint: true,
});
export const recorder = new ComparisonRecorder("experiment");

/** Records the previewed runs in the history, or tells the learner why it cannot. */
export function recordLiveRuns(): void {
  // A hidden field has no effect, so invalid text in it must not block recording.
  if (!validateSettings(...filterVisibleSettings(Object.values(controls)))) return;
  const request = previewQuery.currentRequest.peek();
  if (csvQuery.isPending.peek()) showToast("Your data are still being read. Wait for them.");
  else if (request)
    recorder.record({ ...request, code: isCustomEnabled.peek() ? customCode.peek() : null });
  else showToast("Your schedule is still being worked out. Wait for it, or stop it.");
}
