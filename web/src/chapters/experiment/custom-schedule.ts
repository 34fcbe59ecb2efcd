// The learner's custom schedule: its code, and its rates for the current settings.
import { computed, effect, signal } from "@preact/signals";
import { isDeepEqual } from "../../lib/equality.ts";
import type { CodeReport } from "../../lib/types.ts";
import { Sandbox } from "../../runtime/sandbox.ts";
import { liveControls } from "../../store/settings.ts";
import { getDraftCode } from "./CodeRunner.tsx";

export const sandbox = new Sandbox();
export const customCode = computed(() => getDraftCode("rate"));

/** Code runs only after a click, never from a file or a link, and an edit disables it. */
export const isCustomEnabled = signal(false);
effect(() => {
  customCode.value;
  isCustomEnabled.value = false;
});

const currentRequest = computed(() => ({
  code: customCode.value,
  peak: liveControls.peak.value,
  allowance: liveControls.allowance.value,
}));
const response = signal<{ request: typeof currentRequest.value; report: CodeReport } | null>(null);

export const report = computed(() =>
  response.value?.request.code === customCode.value ? response.value.report : null,
);
export const customRates = computed(() =>
  isDeepEqual(response.value?.request, currentRequest.value)
    ? response.value?.report.rates
    : undefined,
);

async function refreshRates(): Promise<void> {
  while (isCustomEnabled.peek() && !customRates.peek() && !sandbox.isRunning.peek()) {
    const request = currentRequest.peek();
    const report = await sandbox.run("evaluate_custom_schedule", request);
    response.value = { request, report };
    if (!report.rates && request.code === customCode.peek()) isCustomEnabled.value = false;
  }
}

effect(() => {
  currentRequest.value;
  if (isCustomEnabled.value) queueMicrotask(refreshRates);
});

/** Evaluates the code, and adds its schedule to the live comparison. */
export function enableCustomSchedule(): void {
  response.value = null;
  isCustomEnabled.value = true;
  void refreshRates();
}
