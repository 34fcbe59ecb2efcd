// The controls for the first chapter's settings, which several figures share.
import type { JSX } from "preact";
import type { NumberSetting } from "../lib/fields.ts";
import { guidedControls, isSeedPerStudent, seedSetting } from "../store/settings.ts";
import { Button } from "../ui/Button.tsx";
import { NumberField, Select } from "../ui/controls.tsx";

const { peak, allowance, patience } = guidedControls;

export function PeakRateField(props: { setting?: NumberSetting; limit?: number }): JSX.Element {
  const slider = { low: peak.spec.low, high: peak.spec.high, log: true, limit: props.limit };
  return <NumberField setting={props.setting ?? peak} slider={slider} />;
}

export const AllowanceField = (): JSX.Element => (
  <Select
    label={allowance.spec.label}
    value={allowance.value}
    options={allowance.spec.choices.map((choice) => [choice, String(choice)])}
    onChange={(text) => allowance.setText(text)}
  />
);

/** Shows the seed if a link or another chapter has changed it. */
export function ResetSeedButton(): JSX.Element | null {
  const { value, defaultValue } = seedSetting;
  if (isSeedPerStudent || value === defaultValue) return null;
  return (
    <Button variant="quiet" onClick={() => seedSetting.trySetValue(defaultValue)}>
      {`Using seed ${value}; back to ${defaultValue}`}
    </Button>
  );
}

export const GuidedFields = (): JSX.Element => (
  <>
    <PeakRateField />
    <AllowanceField />
    <NumberField hint="0 = off" setting={patience} />
  </>
);
