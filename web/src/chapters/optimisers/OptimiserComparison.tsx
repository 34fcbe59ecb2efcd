// Four optimisers from one start at constant rates. The momentum map shares the controls.
import { batch, computed, signal } from "@preact/signals";
import type { JSX } from "preact";
import { Disclosure, Figure, FigureLayout } from "../../figures/Figure.tsx";
import { Findings } from "../../figures/Results.tsx";
import { SurfaceMap, TrajectoryLossChart } from "../../figures/SurfaceMap.tsx";
import { scrollToResult } from "../../figures/scroll-to-result.ts";
import { bindSignal } from "../../lib/bind.ts";
import { NumberSetting } from "../../lib/fields.ts";
import { formatCount } from "../../lib/format.ts";
import { manifest } from "../../lib/manifest.ts";
import type { Reply, Request } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { createSurfaces, type SurfaceName, surfaceOptions } from "../../store/surfaces.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls, NumberField, Select } from "../../ui/controls.tsx";
import { QueryResult } from "../../ui/QueryResult.tsx";

type OptimiserRates = Partial<typeof manifest.surfaces.bowl.optimiser_rates>;
export type OptimiserName = keyof OptimiserRates;

const OPTIMISERS = Object.keys(manifest.surfaces.bowl.optimiser_rates) as OptimiserName[];

// Slightly wider than the map's axis. Adam's rate is a step length, so it has its own range.
const RATE_SLIDERS = { bowl: { low: 0.001, high: 0.6 }, rosenbrock: { low: 1e-5, high: 0.006 } };
const ADAM_SLIDER = { low: 0.001, high: 3 };

function createSettings(name: SurfaceName) {
  const [{ fields }, surface] = [manifest, createSurfaces()[name]];
  const rates = OPTIMISERS.map((optimiser) => {
    const label = `${manifest.optimisers[optimiser].label} rate`;
    const spec = { ...fields.optimiser_rate, label, default: surface.optimiser_rates[optimiser] };
    return [optimiser, new NumberSetting(spec)];
  });
  return {
    surface,
    rates: Object.fromEntries(rates) as Record<OptimiserName, NumberSetting>,
    beta: new NumberSetting(fields.optimiser_momentum, surface.optimiser_momentum),
    allowance: new NumberSetting(fields.optimiser_updates, surface.optimiser_updates),
  };
}

const allSettings = { bowl: createSettings("bowl"), rosenbrock: createSettings("rosenbrock") };

/** The settings of the surface `name`. Each surface keeps its own. */
export const getSettings = (name: string) => allSettings[name as SurfaceName];

export const surfaceName = signal<SurfaceName>("bowl");
const currentSettings = computed(() => getSettings(surfaceName.value));

export const comparisonQuery = new Query(
  "compare_optimisers",
  () => {
    const { surface, rates, beta, allowance } = currentSettings.value;
    return {
      surface: surface.name,
      start: [surface.startA.value, surface.startB.value],
      rates: Object.fromEntries(OPTIMISERS.map((name) => [name, rates[name].value])),
      momentum: beta.value,
      updates: allowance.value,
    };
  },
  { marksPaint: true },
);

export const SurfaceSelect = (): JSX.Element => (
  <Select label="Surface" options={surfaceOptions} {...bindSignal(surfaceName)} />
);

export function BetaField(): JSX.Element {
  const { beta } = currentSettings.value;
  return <NumberField hint="β" setting={beta} slider={beta.spec} />;
}

export function RateField({ optimiser }: { optimiser: OptimiserName }): JSX.Element {
  const { request, reply } = comparisonQuery.response.value ?? {};
  const paths = request?.surface === surfaceName.value ? reply?.trajectories : [];
  const limit = paths?.find(({ id }) => id === optimiser)?.rate_limit ?? undefined;
  const range = optimiser === "adam" ? ADAM_SLIDER : RATE_SLIDERS[surfaceName.value];
  const setting = currentSettings.value.rates[optimiser];
  return <NumberField setting={setting} slider={{ ...range, log: true, limit }} />;
}

type ComparisonRequest = Request<"compare_optimisers">;

function renderResult(reply: Reply<"compare_optimisers">, request: ComparisonRequest): JSX.Element {
  const { trajectories: paths, findings } = reply;
  return (
    <>
      <FigureLayout horizontal aside={<TrajectoryLossChart paths={paths} against="updates" />}>
        <SurfaceMap surface={getSettings(request.surface).surface} paths={paths} />
      </FigureLayout>
      <Findings findings={findings} />
    </>
  );
}

const formatCaption = ({ updates, momentum }: ComparisonRequest): string =>
  `${formatCount(updates)} updates at constant rates, with β ${momentum}. Drag the start.`;

export function OptimiserComparison(): JSX.Element {
  const { surface, allowance } = currentSettings.value;
  const findings = comparisonQuery.result.value?.findings;
  return (
    <Figure title="Four optimisers race" requests={[comparisonQuery]} announcements={findings}>
      <div class="optimiser-controls">
        <Controls>
          <SurfaceSelect />
          <BetaField />
          {OPTIMISERS.map((name) => (
            <RateField key={name} optimiser={name} />
          ))}
        </Controls>
      </div>
      <QueryResult query={comparisonQuery} caption={(_, request) => formatCaption(request)}>
        {renderResult}
      </QueryResult>
      <Disclosure title="Start and allowance">
        <Controls>
          <NumberField setting={surface.startA} />
          <NumberField setting={surface.startB} />
          <NumberField setting={allowance} />
        </Controls>
      </Disclosure>
    </Figure>
  );
}

/** A button for the lesson's text that shows the surface `name` at its defaults, but for `rates`. */
export function createPresetButton(label: string, name: SurfaceName, rates?: OptimiserRates) {
  const { surface, rates: rateSettings, beta, allowance } = getSettings(name);
  const applyPreset = (): void => {
    batch(() => {
      surfaceName.value = name;
      for (const setting of [surface.startA, surface.startB, beta, allowance])
        setting.trySetValue(setting.defaultValue);
      for (const each of OPTIMISERS)
        rateSettings[each].trySetValue(rates?.[each] ?? surface.optimiser_rates[each]);
    });
    scrollToResult(document.querySelector('[data-slot="optimiser-comparison"]'), [comparisonQuery]);
  };
  return (): JSX.Element => <Button onClick={applyPreset}>{label}</Button>;
}
