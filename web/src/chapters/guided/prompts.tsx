// The controls that stand in the lesson's text, before and after the first comparison.
import type { JSX } from "preact";
import { scrollToResult } from "../../figures/scroll-to-result.ts";
import { manifest } from "../../lib/manifest.ts";
import { setDraft, student } from "../../store/history.ts";
import { guidedControls } from "../../store/settings.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls, getMethodOptions, Select } from "../../ui/controls.tsx";
import { recorder, runComparison } from "./comparison-state.ts";

const EARLY_UPDATE = manifest.models.linear.check_every;
const PREDICTIONS = {
  "pick-early": `Leader at update ${EARLY_UPDATE}`,
  "pick-final": "Leader at the end",
};
const PRESET_PEAKS = [0.02, 1.05];

export function LeaderPrediction(): JSX.Element {
  return (
    <fieldset class="prompt">
      <legend>Predict, then run</legend>
      <p>Which plan will have the lowest development loss?</p>
      <Controls>
        {Object.entries(PREDICTIONS).map(([name, label]) => (
          <Select
            key={name}
            label={label}
            value={student.value.drafts[name] ?? ""}
            options={[["", "No guess"], ...getMethodOptions(manifest.standard_schedules)]}
            onChange={(method) => setDraft(name, method)}
          />
        ))}
      </Controls>
    </fieldset>
  );
}

function runAtPeak(peak: number): void {
  guidedControls.peak.trySetValue(peak);
  runComparison();
  scrollToResult(document.querySelector('[data-slot="comparison"]'), [recorder]);
}

export function PeakPresets(): JSX.Element {
  return (
    <div class="prompt">
      <div class="actions">
        {PRESET_PEAKS.map((peak) => (
          <Button key={peak} variant="primary" onClick={() => runAtPeak(peak)}>
            {`Run at ${peak}`}
          </Button>
        ))}
      </div>
    </div>
  );
}
