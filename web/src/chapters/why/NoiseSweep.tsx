// The comparison of the four schedules on 200 seeds of the noise.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { Chart } from "../../charts/Chart.tsx";
import { LossChart } from "../../charts/LossChart.tsx";
import { createDots, createLine, createStripBar, getStripX } from "../../charts/mark-factories.ts";
import { type Axis, getAxisMaximum, getExtent, getLogRange } from "../../charts/marks.ts";
import { getSeriesStyle } from "../../charts/series-style.ts";
import { Figure, FigureLayout } from "../../figures/Figure.tsx";
import { GuidedFields } from "../../figures/GuidedSettings.tsx";
import { Findings, RunName } from "../../figures/Results.tsx";
import { scrollToResult } from "../../figures/scroll-to-result.ts";
import { NumberSetting, validateSettings } from "../../lib/fields.ts";
import { formatNumber } from "../../lib/format.ts";
import { getMethodLabel, manifest } from "../../lib/manifest.ts";
import { showToast } from "../../lib/notifications.ts";
import type { NoiseSweep, Request } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import {
  guidedControls,
  guidedSettings,
  isSeedPerStudent,
  seedSetting,
} from "../../store/settings.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls, NumberField } from "../../ui/controls.tsx";
import { QueryResult } from "../../ui/QueryResult.tsx";
import { Table } from "../../ui/Table.tsx";

const methods = manifest.standard_schedules;
const seedInput = new NumberSetting(manifest.fields.seed);
const selectedSeed = signal<number | null>(null);

const queryOptions = { chargesBudget: true, marksPaint: true };
const sweepQuery = new Query("run_noise_sweep", () => guidedSettings.value, queryOptions);
const seedQuery = new Query(
  "preview_comparison",
  () => {
    const seed = selectedSeed.value;
    return seed === null ? null : { methods, settings: guidedSettings.value, data: { seed } };
  },
  { ...queryOptions, chargesInitialRequest: true },
);

function selectSeed(seed: number): void {
  seedInput.trySetValue(seed);
  selectedSeed.value = seed;
  scrollToResult(document.querySelector('[data-slot="draws"] .nested-result'), [seedQuery]);
}

/** The settings are copied with the seed, because other settings would give another result. */
function copyToSchedules({ data, settings }: Request<"preview_comparison">): void {
  seedSetting.trySetValue(data.seed);
  for (const name of ["peak", "allowance", "patience"] as const)
    guidedControls[name].trySetValue(settings[name]);
  showToast(`Schedules now uses data seed ${seedSetting.value}, with this figure's settings.`);
}

function StripPlot({ settings, seeds, distributions }: NoiseSweep): JSX.Element {
  const marks = distributions.flatMap(({ method, final, quantiles }, column) => {
    const x = seeds.map((_, index) => getStripX(column, index / seeds.length));
    const options = { name: getMethodLabel(method), radius: 2.2, opacity: 0.55 };
    const bars = quantiles.map((y, index) => createStripBar(column, y, index === 1 ? 2.4 : 0.7));
    return [createDots(x, final, getSeriesStyle(method), options), ...bars];
  });
  const losses = distributions.map(({ final }) => final);
  const selectedIndex = seeds.indexOf(selectedSeed.value ?? -1);
  if (selectedIndex >= 0) {
    const x = losses.map((_, column) => getStripX(column, selectedIndex / seeds.length));
    const y = losses.map((final) => final[selectedIndex] ?? null);
    marks.push(createLine(x, y, { colour: "ink", width: 1.2, dash: [3, 3] }));
    marks.push(createDots(x, y, { colour: "ink", width: 0 }));
  }
  const [labels, maxLoss] = [methods.map(getMethodLabel), getExtent(losses)[1]];
  const logAxis: Axis = { log: true, range: getLogRange(losses, Infinity) };
  const formatCells = (k: number): string[] =>
    distributions.map(({ final, unstable }) => `${final[k]}${unstable[k] ? ", unstable" : ""}`);
  return (
    <Chart
      title="Final development loss: a dot for each draw, bars at 10%, 50% and 90%"
      caption={settings}
      size="main"
      x={{ range: [-0.5, labels.length - 0.5], tickLabels: labels }}
      y={maxLoss > 1 ? logAxis : { range: [0, getAxisMaximum(maxLoss)] }}
      marks={marks}
      getTable={() => ({
        header: ["seed", ...labels],
        rows: seeds.map((seed, k) => [seed, ...formatCells(k)]),
      })}
      formatReadout={({ index, name, y }) => `Seed ${seeds[index]}, ${name}: ${formatNumber(y)}`}
      onPick={(_x, _y, point) => point && selectSeed(seeds[point.index] ?? 0)}
    />
  );
}

function WinTable({ seeds, distributions }: NoiseSweep): JSX.Element {
  const header = ["Draws", "Lowest, ties included", "Clearly lowest", "Median", "Middle 80%"];
  const rows = distributions.map(({ method, wins, clear_wins, quantiles, unstable }) => {
    const [low, median, high] = quantiles.map((loss) => formatNumber(loss, 3));
    const unstableCount = unstable.filter(Boolean).length;
    const colour = `var(--${getSeriesStyle(method).colour})`;
    return [
      <RunName id={method} />,
      <span class="bar" style={{ "--share": wins / seeds.length, "--bar": colour }}>
        {wins}
      </span>,
      clear_wins,
      <>
        {unstableCount > 0 && <span class="tag bad">{unstableCount} unstable</span>} {median}
      </>,
      `${low} to ${high}`,
    ];
  });
  return <Table caption="Who wins how often" header={header} rows={rows} />;
}

const SeedResult = (): JSX.Element => (
  <QueryResult query={seedQuery} caption={({ summary }) => `One draw: ${summary.settings}.`}>
    {({ summary }, request) => (
      <div class="figure-main">
        <LossChart
          summary={summary}
          split="dev"
          scale="log"
          size="medium"
          showEndLabels
          title={`Seed ${request.data.seed}: development loss`}
        />
        <Findings findings={summary.findings} />
        {!isSeedPerStudent && (
          <p>
            <Button onClick={() => copyToSchedules(request)}>Use this draw in Schedules</Button>
          </p>
        )}
      </div>
    )}
  </QueryResult>
);

export const NoiseSweepFigure = (): JSX.Element => (
  <Figure title="Two hundred draws" requests={[sweepQuery, seedQuery]}>
    <Controls>
      <GuidedFields />
    </Controls>
    <QueryResult query={sweepQuery} caption={({ settings }) => `Run with ${settings}.`}>
      {(sweep) => (
        <>
          <FigureLayout>
            <StripPlot {...sweep} />
            <Findings findings={sweep.findings} />
          </FigureLayout>
          <WinTable {...sweep} />
        </>
      )}
    </QueryResult>
    <div class="nested-result">
      <Controls onSubmit={() => validateSettings(seedInput) && selectSeed(seedInput.value)}>
        <NumberField hint="or click a dot" setting={seedInput} />
        <Button>Open draw</Button>
      </Controls>
      {selectedSeed.value !== null && <SeedResult />}
    </div>
  </Figure>
);
