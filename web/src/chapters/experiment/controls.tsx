// Controls for the model, the schedules, their PyTorch code, and the data and gradient noise.
import { batch, signal } from "@preact/signals";
import type { JSX } from "preact";
import { Disclosure } from "../../figures/Figure.tsx";
import { CodeListing, CopyCodeButton } from "../../figures/PyTorchCode.tsx";
import type { NumberSetting } from "../../lib/fields.ts";
import { manifest } from "../../lib/manifest.ts";
import { Query } from "../../runtime/query.ts";
import { liveControls as controls, isSeedPerStudent } from "../../store/settings.ts";
import { Button } from "../../ui/Button.tsx";
import {
  Controls,
  getMethodOptions,
  MethodCheckboxes,
  NumberField,
  Select,
} from "../../ui/controls.tsx";
import { RequestStatus } from "../../ui/RequestStatus.tsx";
import { liveScale, liveSplit } from "./LiveFigure.tsx";
import { activeData, getScheduleSettings, models, ownData, selectModel } from "./state.ts";

const optimisers: Record<string, typeof manifest.optimisers.sgd> = manifest.optimisers;

const usesMomentum = (): boolean => !!optimisers[controls.optimiser.value]?.uses_momentum;
const toOptions = (entries: Record<string, { label: string }>): [string, string][] =>
  Object.entries(entries).map(([name, { label }]) => [name, label]);

export function ModelControls(): JSX.Element {
  const model = controls.model.value;
  return (
    <div class="prompt">
      <Controls>
        <Select label="Model" value={model} options={toOptions(models)} onChange={selectModel} />
        <Select
          label="Optimiser"
          value={controls.optimiser.value}
          options={toOptions(optimisers)}
          onChange={(name) => controls.optimiser.setText(name)}
        />
        {usesMomentum() && <NumberField hint="β" setting={controls.momentum} />}
      </Controls>
      {ownData.value && !models[model]?.own_data && (
        <p class="note">This model takes two inputs, so it uses the spirals and not your data.</p>
      )}
      <Disclosure title="Clipping and weight decay">
        <Controls>
          <NumberField hint="0 = off" setting={controls.clip} />
          <NumberField hint="0 = off" setting={controls.weight_decay} />
        </Controls>
      </Disclosure>
    </div>
  );
}

const snippetMethod = signal("warmup-cosine");
const codeQuery = new Query("get_pytorch_code", () => ({
  method: snippetMethod.value,
  settings: getScheduleSettings(),
}));

/** The fields that the PyTorch code for `method` depends on. */
function getCodeFields(method: string): NumberSetting[] {
  const { peak, allowance, clip, weight_decay, momentum } = controls;
  const used = (manifest.options as Record<string, string[]>)[method] ?? [];
  const options = (["warmup", "floor"] as const).filter((name) => used.includes(name));
  const fields = [peak, allowance, clip, weight_decay, ...options.map((name) => controls[name])];
  return usesMomentum() ? [...fields, momentum] : fields;
}

function Snippet(): JSX.Element {
  const code = codeQuery.error.value ? null : codeQuery.result.value;
  const settings = getCodeFields(snippetMethod.value);
  return (
    <details
      class="more"
      onToggle={(event) => (codeQuery.observerCount.value = +event.currentTarget.open)}
    >
      <summary>The same in PyTorch</summary>
      <Controls>
        <Select
          label="Plan"
          value={snippetMethod.value}
          options={getMethodOptions(manifest.precomputed_schedules)}
          onChange={(name) => (snippetMethod.value = name)}
        />
        <CopyCodeButton query={codeQuery} settings={settings} />
      </Controls>
      <RequestStatus request={codeQuery} />
      {code && <CodeListing code={code} settings={settings} />}
    </details>
  );
}

export function ScheduleControls(): JSX.Element {
  return (
    <div class="prompt">
      <MethodCheckboxes label="Plans in the race" setting={controls.plans} />
      <Disclosure title="Warmup and floor">
        <Controls>
          <NumberField setting={controls.warmup} />
          <NumberField
            hint="share of the peak"
            setting={controls.floor}
            slider={{ low: 0, high: 1 }}
          />
        </Controls>
      </Disclosure>
      <Snippet />
    </div>
  );
}

function showNoisyGradients(): void {
  batch(() => {
    selectModel(controls.model.defaultValue);
    controls.optimiser.trySetValue(controls.optimiser.defaultValue);
    controls.batch_size.trySetValue(2);
    controls.peak.trySetValue(0.2);
    controls.patience.trySetValue(0);
    liveScale.value = "zoom";
    liveSplit.value = "train";
  });
}

export function NoiseControls(): JSX.Element {
  const hasRandomStart = controls.model.value !== controls.model.defaultValue;
  return (
    <div class="prompt">
      <Controls>
        <NumberField hint="0 = all" setting={controls.batch_size} />
        <Button onClick={showNoisyGradients}>Try batch 2</Button>
      </Controls>
      <Disclosure title="Noise and seeds">
        <Controls>
          {!activeData.value && (
            <NumberField setting={controls.noise} slider={{ low: 0, high: 1 }} />
          )}
          {!activeData.value && !isSeedPerStudent && <NumberField setting={controls.seed} />}
          <NumberField setting={controls.batch_seed} />
          {hasRandomStart && <NumberField setting={controls.start_seed} />}
        </Controls>
      </Disclosure>
    </div>
  );
}
