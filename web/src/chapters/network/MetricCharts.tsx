// Loss, sharpness and learning rate against the update, drawn as far as the playback cursor.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Chart, type ChartProps } from "../../charts/Chart.tsx";
import { createDots, createLine, createRule } from "../../charts/mark-factories.ts";
import type { Axis, Series } from "../../charts/marks.ts";
import { createTable, getAxisMaximum, getExtent, getLogRange } from "../../charts/marks.ts";
import { getSeriesStyle, type SeriesStyle } from "../../charts/series-style.ts";
import { formatNumber } from "../../lib/format.ts";
import { manifest } from "../../lib/manifest.ts";
import type { RunMetrics } from "../../lib/types.ts";
import { LAST_UPDATE, locateCursor } from "./playback.tsx";

type Metric = "dev_loss" | "sharpness" | "sharpness_limit";

interface MetricChartProps extends Pick<ChartProps, "size" | "caption"> {
  runs: RunMetrics[];
  cursor: number;
  title?: string;
  /** For learning rates that span orders of magnitude. */
  log?: boolean;
}

const UPDATE_AXIS: Axis = { label: "update", range: [0, LAST_UPDATE] };
const RATE_STRIDE = 10; // 1,000 points a line are too many to redraw in every frame
const STYLE_NAMES = Object.assign({}, ...manifest.figures.map(({ styles }) => styles));

/** The style of the series `id`, which its RunConfig can take from a schedule or an optimiser. */
export const getRunStyle = (id: string): SeriesStyle => getSeriesStyle(STYLE_NAMES[id] ?? id);

/** A log axis that only very low `losses` extend, so that it is stable during playback and drags. */
export function getNetworkLossAxis(losses: (number | null)[][]): Axis {
  return { log: true, range: [Math.min(0.02, getExtent(losses)[0]), 3] };
}

/** Between two checks, the line's end is interpolated geometrically, to suit a log axis. */
function getMetricLine(run: RunMetrics, metric: Metric, cursor: number): Series {
  const [index, fraction] = locateCursor(run, cursor);
  const [x, y] = [run.updates.slice(0, index + 1), run[metric].slice(0, index + 1)];
  const [from, to] = run[metric].slice(index);
  if (fraction > 0 && from && to) {
    x.push(cursor);
    y.push(from * (to / from) ** fraction);
  }
  return createLine(x, y, getRunStyle(run.id), { name: run.label });
}

const getEndMarker = ({ x, y, style }: Series): Series =>
  createDots(x.slice(-1), y.slice(-1), style);

export function DevLossChart({ runs, cursor, ...chartProps }: MetricChartProps): JSX.Element {
  const lines = runs.map((run) => getMetricLine(run, "dev_loss", cursor));
  return (
    <Chart
      title="Development loss"
      {...chartProps}
      showEndLabels={chartProps.size === "main"}
      x={UPDATE_AXIS}
      y={getNetworkLossAxis(runs.map((run) => run.dev_loss))}
      marks={[...lines, ...lines.map(getEndMarker)]}
    />
  );
}

export function SharpnessChart({ runs, cursor, ...chartProps }: MetricChartProps): JSX.Element {
  const lines = runs.map((run) => getMetricLine(run, "sharpness", cursor));
  const isSingleRun = runs.length === 1;
  const limit = (isSingleRun && runs[0]?.sharpness_limit[0]) || 0;
  const getLimitLine = (run: RunMetrics): Series => {
    const { x, y, style } = getMetricLine(run, "sharpness_limit", cursor);
    const options = { name: `${run.label}: limit`, opacity: 0.5, unbounded: true };
    return createLine(x, y, { colour: style.colour, width: 1 }, options);
  };
  const limitRule = createRule("y", limit, "bad", `limit ${formatNumber(limit, 3)}`);
  const marks = isSingleRun
    ? [limitRule, ...lines.map((line) => ({ ...line, name: "Sharpness" }))]
    : [...runs.map(getLimitLine), ...lines];
  return (
    <Chart
      {...chartProps}
      title={isSingleRun ? "Sharpness and the limit 2/rate" : "Sharpness (faint: limit)"}
      showEndLabels={isSingleRun}
      x={UPDATE_AXIS}
      y={{ log: true, range: [1, 2 * Math.max(limit, runs[0]?.sharpness[0] ?? 1)] }}
      marks={[...marks, ...lines.map(getEndMarker)]}
    />
  );
}

function getRateLine({ id, label, rates }: RunMetrics, stride: number): Series {
  // Adjacent pairs of updates are sampled, so that a step decay stays vertical.
  const x = rates.map((_, t) => t + 1).filter((update) => update % stride <= 1);
  const y = x.map((update) => rates[update - 1] ?? null);
  return createLine(x, y, getRunStyle(id), { name: label });
}

export function LearningRateChart(props: MetricChartProps): JSX.Element {
  const { runs, cursor, log, ...chartProps } = props;
  const rates = runs.map((run) => run.rates);
  // Playback renders this in every frame, and only the cursor changes.
  const lines = useMemo(() => runs.map((run) => getRateLine(run, RATE_STRIDE)), [runs]);
  const maxRate = useMemo(() => getExtent(rates)[1], [runs]);
  const t = Math.floor(cursor);
  const dots = runs.map((run) => createDots([t], [run.rates[t - 1] ?? null], getRunStyle(run.id)));
  const x: Axis = { label: "update", range: [0, rates[0]?.length ?? LAST_UPDATE] };
  return (
    <Chart
      {...chartProps}
      title="Learning rate"
      showEndLabels={chartProps.size === "main"}
      x={x}
      y={log ? { log, range: getLogRange(rates) } : { range: [0, getAxisMaximum(maxRate)] }}
      marks={t > 0 && t < LAST_UPDATE ? [...lines, createRule("x", t), ...dots] : lines}
      getTable={() => createTable({ x, marks: runs.map((run) => getRateLine(run, 1)) })}
    />
  );
}
