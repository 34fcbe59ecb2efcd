// The settings whose values are kept in the URL.
import { computed } from "@preact/signals";
import { ChoiceSetting, MultiChoiceSetting, NumberSetting, Setting } from "../lib/fields.ts";
import { course, manifest } from "../lib/manifest.ts";
import type { DatasetInput } from "../lib/types.ts";
import { studentId } from "./history.ts";

const { fields, defaults } = manifest;

export const isSeedPerStudent = course.seed === "per-student";

export const guidedControls = {
  method: new ChoiceSetting(manifest.guided_methods, course.defaults.method),
  peak: new NumberSetting(fields.guided_peak, course.defaults.peak),
  allowance: new NumberSetting(fields.guided_allowance, course.defaults.allowance),
  patience: new NumberSetting(fields.patience, course.defaults.patience),
};

export const seedSetting = new NumberSetting(
  fields.seed,
  typeof course.seed === "number" ? course.seed : undefined,
);

export const searchControls = {
  c1: new NumberSetting(fields.c1),
  start: new NumberSetting(fields.start_rate),
  doubling: new Setting(defaults.doubling, (text) =>
    /^(true|false)$/.test(text) ? text === "true" : undefined,
  ),
};

export const liveControls = {
  plans: new MultiChoiceSetting(manifest.plans, manifest.standard_schedules),
  model: new ChoiceSetting(Object.keys(manifest.models), defaults.model),
  optimiser: new ChoiceSetting(Object.keys(manifest.optimisers), defaults.optimiser),
  momentum: new NumberSetting(fields.momentum),
  clip: new NumberSetting(fields.clip),
  weight_decay: new NumberSetting(fields.weight_decay),
  peak: new NumberSetting(fields.peak),
  allowance: new NumberSetting(fields.allowance),
  patience: new NumberSetting(fields.patience),
  warmup: new NumberSetting(fields.warmup),
  floor: new NumberSetting(fields.floor),
  batch_size: new NumberSetting(fields.batch_size),
  batch_seed: new NumberSetting(fields.batch_seed),
  start_seed: new NumberSetting(fields.start_seed),
  noise: new NumberSetting(fields.noise),
  seed: new NumberSetting(fields.seed, seedSetting.defaultValue),
};

export const guidedFields = [
  guidedControls.peak,
  guidedControls.allowance,
  guidedControls.patience,
];

export const guidedSettings = computed(() => ({
  peak: guidedControls.peak.value,
  allowance: guidedControls.allowance.value,
  patience: guidedControls.patience.value,
}));

export const armijoSettings = computed(() => ({
  c1: searchControls.c1.value,
  doubling: searchControls.doubling.value,
}));

export const isIdMissing = computed(() => isSeedPerStudent && !studentId.value.trim());

/** Returns the generated data of the student's ID on a per-student site, or else of `seed`. */
export const getGeneratedData = (seed: NumberSetting): DatasetInput =>
  isSeedPerStudent ? { student: studentId.value } : { seed: seed.value };

export const guidedData = computed(() => getGeneratedData(seedSetting));
