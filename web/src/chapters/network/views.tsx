// The charts of each view that a FigureSpec can name, and of a seed sweep.
import type { JSX } from "preact";
import { Chart } from "../../charts/Chart.tsx";
import { createDots, createLine, createStripBar, getStripX } from "../../charts/mark-factories.ts";
import { getExtent, type Mark } from "../../charts/marks.ts";
import { FigureLayout } from "../../figures/Figure.tsx";
import type { FigureData, RunMetrics, SeedSweep } from "../../lib/types.ts";
import type { FigureController } from "./controller.ts";
import {
  DevLossChart,
  getNetworkLossAxis,
  getRunStyle,
  LearningRateChart,
  SharpnessChart,
} from "./MetricCharts.tsx";
import { NetworkCard } from "./NetworkCard.tsx";
import { LAST_UPDATE } from "./playback.tsx";

const DIVERGED_LOSS = 1e9; // above the axis, so that a diverged run gets an overflow marker
const MAX_AXIS_RATIO = 1000; // in a seed sweep, larger values get overflow markers

type ViewProps = FigureData & { figure: FigureController; caption: string };

/** The main chart, then those beside it. */
function selectCharts(view: string, isTrained: boolean, runs: RunMetrics[]) {
  if (view === "sharpness") return [SharpnessChart, DevLossChart] as const;
  if (!isTrained) return [LearningRateChart] as const;
  const sharpnessCharts = runs[0]?.sharpness.length ? [SharpnessChart] : [];
  return [DevLossChart, LearningRateChart, ...sharpnessCharts] as const;
}

/** The runs at the playback cursor. Before training, every figure has this view. */
export function PlaybackView(props: Omit<ViewProps, "sweeps" | "range_tests">): JSX.Element {
  const { spirals, runs, figure, caption } = props;
  const isTrained = figure.hasResult.value;
  const chartProps = { runs, cursor: isTrained ? figure.playback.cursor.value : 0, caption };
  const [MainChart, ...asideCharts] = selectCharts(figure.spec.view, isTrained, runs);
  const cards = runs.map((run) => (
    <NetworkCard key={run.id} run={run} spirals={spirals} cursor={chartProps.cursor} />
  ));
  const aside = isTrained && asideCharts.map((Aside) => <Aside {...chartProps} size="short" />);
  return (
    <div class="network-charts">
      {!!runs[0]?.surfaces.length && <div class="figure-main network-grid">{cards}</div>}
      <FigureLayout horizontal={isTrained} aside={aside}>
        <MainChart {...chartProps} size="main" log={!figure.hasPlayback} />
      </FigureLayout>
    </div>
  );
}

const createPeakMarker = (id: string, peak: number, y?: number | null): Mark =>
  createDots([peak], [y ?? null], getRunStyle(id), { radius: 6 });

function PeakSweepView({ sweeps, caption }: ViewProps): JSX.Element {
  const marks = sweeps.flatMap(({ id, label, peaks, losses, best_peak }) => {
    const y = losses.map((loss) => loss ?? DIVERGED_LOSS);
    const marker = createPeakMarker(id, best_peak, losses[peaks.indexOf(best_peak)]);
    return [createLine(peaks, y, getRunStyle(id), { name: label }), marker];
  });
  const peaks = sweeps[0]?.peaks ?? [];
  const getRow = (peak: number, k: number) => [
    peak,
    ...sweeps.map(({ losses }) => losses[k] ?? "diverged"),
  ];
  return (
    <FigureLayout>
      <Chart
        title="Final development loss (markers: the best peak)"
        caption={caption}
        size="main"
        showEndLabels
        x={{ label: "peak rate", log: true, range: getExtent([peaks]) }}
        y={getNetworkLossAxis(sweeps.map(({ losses }) => losses))}
        marks={marks}
        formatReadout={({ name, x, y }) =>
          `${name} at ${x}: ${y === DIVERGED_LOSS ? "diverged" : y}`
        }
        getTable={() => ({
          header: ["peak rate", ...sweeps.map(({ label }) => label)],
          rows: peaks.map(getRow),
        })}
      />
    </FigureLayout>
  );
}

function RangeTestView({ runs, range_tests: tests, caption }: ViewProps): JSX.Element {
  const minLoss = getExtent(tests.map(({ losses }) => losses))[0];
  // The curves are too noisy to carry the markers, so each marker has a row below them.
  const getRowY = (row: number): number => minLoss * 0.8 ** (row + 1);
  const marks = tests.flatMap(({ id, label, rates, losses, suggested_peak }, row) => [
    createLine(rates, losses, { ...getRunStyle(id), width: 1.5 }, { name: label }),
    ...(suggested_peak ? [createPeakMarker(id, suggested_peak, getRowY(row))] : []),
  ]);
  const chartProps = { runs, cursor: LAST_UPDATE, caption, title: "Full runs: development loss" };
  return (
    <FigureLayout horizontal aside={<DevLossChart {...chartProps} size="short" />}>
      <Chart
        title="Training loss in the test (markers: the suggested peak)"
        caption={caption}
        size="main"
        showEndLabels
        x={{ label: "rate", log: true, range: getExtent(tests.map(({ rates }) => rates)) }}
        y={{ log: true, range: [getRowY(tests.length), 2 * (tests[0]?.losses[0] ?? 1)] }}
        marks={marks}
      />
    </FigureLayout>
  );
}

export const VIEWS = {
  losses: PlaybackView,
  sharpness: PlaybackView,
  "peak-sweep": PeakSweepView,
  "range-test": RangeTestView,
};

/** A strip plot with one dot for each seed, and how often each of the lesson's claims held. */
export function SeedSweepView(props: { sweep: SeedSweep; caption: string }): JSX.Element {
  const { seeds, seed_count, distributions, metric_title, findings } = props.sweep;
  const labels = distributions.map(({ label }) => label);
  const columns = distributions.map(({ values }) => values);
  const [low, high] = getExtent(columns, 0);
  const top = 1.5 * Math.min(high, MAX_AXIS_RATIO * low);
  const marks = distributions.flatMap(({ id, label, values, median }, column) => {
    const x = seeds.map((_, index) => getStripX(column, index / (seed_count - 1)));
    const y = values.map((value) => value ?? 2 * top);
    const dots = createDots(x, y, getRunStyle(id), { name: label, opacity: 0.8 });
    return [createStripBar(column, median, 2), dots];
  });
  const getValue = (label: string, index: number): number | string =>
    columns[labels.indexOf(label)]?.[index] ?? "no result";
  const hasOverflow = columns.flat().some((value) => (value ?? Infinity) > top);
  return (
    <FigureLayout>
      <Chart
        title={`${metric_title}, seed by seed (bar: the median${hasOverflow ? "; ▲: off the chart" : ""})`}
        caption={props.caption}
        size="main"
        x={{ range: [-0.5, labels.length - 0.5], tickLabels: labels }}
        y={{ log: true, range: [Math.min(low / 1.5, top / 4), top] }}
        marks={marks}
        formatReadout={({ name, index: k }) => `Seed ${seeds[k]}, ${name}: ${getValue(name, k)}`}
        getTable={() => ({
          header: ["seed", ...labels],
          rows: seeds.map((seed, k) => [seed, ...labels.map((label) => getValue(label, k))]),
        })}
      />
      <div class="findings">
        {findings.map((text) => (
          <p key={text}>{text}</p>
        ))}
      </div>
    </FigureLayout>
  );
}
