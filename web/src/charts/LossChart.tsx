import type { Signal } from "@preact/signals";
import type { JSX } from "preact";
import { bindSignal } from "../lib/bind.ts";
import type { ComparisonSummary, DatasetSummary, RunCurves } from "../lib/types.ts";
import { SegmentedControl } from "../ui/controls.tsx";
import { Chart, type ChartProps } from "./Chart.tsx";
import { type Axis, getExtent, getLogRange, type Mark } from "./marks.ts";
import { getSeriesStyle } from "./series-style.ts";

export type CostUnit = "updates" | "evaluations";

const TITLES = { train: "Training loss", dev: "Development loss" };
const SCALES = { full: "Full", zoom: "Zoom", log: "Log" };

export const ScalePicker = ({ scale }: { scale: Signal<string> }): JSX.Element => (
  <SegmentedControl label="Loss scale" options={Object.entries(SCALES)} {...bindSignal(scale)} />
);

/** An axis whose maximum depends on `data` alone. `losses` set only a log scale's minimum. */
export function getLossAxis(data: DatasetSummary, losses: number[][], scale: string): Axis {
  const { ceiling, zoom_ceiling } = data;
  if (scale !== "log") return { range: [0, scale === "zoom" ? zoom_ceiling : ceiling] };
  const lowest = Math.min(getExtent(losses, 0)[0], ceiling / 10);
  return { range: [getLogRange([[lowest, ceiling]], 14)[0], ceiling], log: true };
}

/** The axis that the training and development losses of `summary` share. */
export function getSharedLossAxis(summary: ComparisonSummary, scale: string): Axis {
  const losses = summary.curves.flatMap((curve) => [curve.train, curve.dev]);
  return getLossAxis(summary.data, losses, scale);
}

/** An axis from update 0 to the largest allowance. */
export const getUpdateAxis = ({ curves }: ComparisonSummary): Axis => ({
  label: "update",
  range: [0, Math.max(...curves.map((curve) => curve.allowance))],
});

/** `title`, with the name of `scale` unless it is the full one. */
export const formatScaledTitle = (title: string, scale: string): string =>
  scale === "full" ? title : `${title}, ${scale === "log" ? "log scale" : "zoomed"}`;

/** One line for each of `curves`: its loss on `split` against `costUnit`. */
export function getLossSeries(
  curves: RunCurves[],
  split: "train" | "dev",
  costUnit: CostUnit = "updates",
): Mark[] {
  // The check at update 0 has no evaluations, so a log axis cannot show it.
  const startIndex = costUnit === "updates" ? 0 : 1;
  return curves.map((curve, index) => ({
    kind: "line",
    name: curve.label,
    style: getSeriesStyle(curve.id, index),
    x: curve[costUnit].slice(startIndex),
    y: curve[split].slice(startIndex),
    showMarkers: true,
  }));
}

interface LossChartProps extends Pick<ChartProps, "size" | "tools" | "showEndLabels"> {
  summary: ComparisonSummary;
  split: "train" | "dev";
  scale: string;
  costUnit?: CostUnit;
  title?: string;
}

export function LossChart(props: LossChartProps): JSX.Element {
  const { summary, split, scale, costUnit = "updates", title = TITLES[split], ...chart } = props;
  const range = getLogRange(summary.curves.map((curve) => curve.evaluations));
  const x = costUnit === "updates" ? getUpdateAxis(summary) : { label: costUnit, log: true, range };
  return (
    <Chart
      {...chart}
      title={formatScaledTitle(title, scale)}
      caption={summary.settings}
      x={x}
      y={getSharedLossAxis(summary, scale)}
      marks={getLossSeries(summary.curves, split, costUnit)}
    />
  );
}
