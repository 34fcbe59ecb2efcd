// Magnifies the final losses, which are close together on the fixed scale.
import type { JSX } from "preact";
import type { ComparisonSummary } from "../lib/types.ts";
import { Chart, type ChartProps } from "./Chart.tsx";
import { getLossSeries, getUpdateAxis } from "./LossChart.tsx";
import { type Axis, getExtent, getLogRange, type Mark } from "./marks.ts";

/** If every run is above the ceiling, a log axis shows how far they diverged instead. */
function getDetailAxis({ rows, data, curves }: ComparisonSummary): Axis {
  const onScale = rows.filter((row) => row.final <= data.ceiling);
  const losses = curves.map(({ dev }) => dev);
  if (onScale.length === 0) return { range: getLogRange(losses, 300), log: true };
  const [low, high] = getExtent([onScale.flatMap((row) => [row.best, row.final])]);
  const margin = Math.max(0.2 * (high - low), Math.min(2 * data.tolerance, high));
  return { range: [Math.max(0, low - margin), high + 1.5 * margin || data.ceiling] };
}

interface LossDetailChartProps extends Pick<ChartProps, "size" | "showLegend"> {
  summary: ComparisonSummary;
  extraMarks?: Mark[];
}

export function LossDetailChart(props: LossDetailChartProps): JSX.Element {
  const { summary, extraMarks = [], ...chart } = props;
  const best = summary.rows.reduce((a, b) => (b.best < a.best ? b : a));
  const y = getDetailAxis(summary);
  return (
    <Chart
      {...chart}
      title={`Development loss, ${y.log ? "log scale" : "close up"}`}
      caption={summary.settings}
      showEndLabels={chart.size !== "short"}
      x={getUpdateAxis(summary)}
      y={y}
      marks={[
        ...getLossSeries(summary.curves, "dev"),
        ...extraMarks,
        { kind: "text", text: "best check", x: best.best_update, y: best.best, below: true },
      ]}
    />
  );
}
