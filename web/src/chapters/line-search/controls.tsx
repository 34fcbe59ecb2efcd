// The controls that the chapter's three figures share.
import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { manifest } from "../../lib/manifest.ts";
import { armijoSettings, searchControls } from "../../store/settings.ts";
import { Checkbox, NumberField } from "../../ui/controls.tsx";

export const searchSettings = computed(() => ({
  peak: searchControls.start.value,
  ...armijoSettings.value,
}));

const options: Record<string, string[]> = manifest.options;

/** Whether `method` backtracks to the Armijo condition, and so takes c1 and doubling. */
export const usesArmijo = (method: string): boolean => !!options[method]?.includes("doubling");

export function StartRateField(): JSX.Element {
  const { start } = searchControls;
  return <NumberField setting={start} slider={{ low: 1e-4, high: start.spec.high, log: true }} />;
}

export function ArmijoControls({ slider }: { slider?: boolean }): JSX.Element {
  const { c1, doubling } = searchControls;
  return (
    <>
      <NumberField setting={c1} slider={slider ? { low: 0.01, high: 0.99 } : undefined} />
      <Checkbox checked={doubling.value} onChange={(checked) => doubling.trySetValue(checked)}>
        Double first
      </Checkbox>
    </>
  );
}
