import type { JSX } from "preact";
import type { ComparisonSummary, RateCurve } from "../lib/types.ts";
import { Chart, type ChartProps } from "./Chart.tsx";
import { createRule } from "./mark-factories.ts";
import { getAxisMaximum, getExtent, getLogRange, type Mark, type TableData } from "./marks.ts";
import { getSeriesStyle } from "./series-style.ts";

interface RateChartProps extends Pick<ChartProps, "title" | "caption" | "size" | "showEndLabels"> {
  plans: RateCurve[];
  limit?: number;
}

function getPlanMarks({ id, label, rates, update_count }: RateCurve, index: number): Mark[] {
  const x = rates.map((_, t) => t + 1);
  const style = getSeriesStyle(id, index);
  const slice = (start: number, end?: number) => ({
    x: x.slice(start, end),
    y: rates.slice(start, end),
  });
  const used: Mark = { kind: "line", style, name: label, ...slice(0, update_count) };
  if (update_count >= rates.length) return [used];
  const last = Math.max(update_count - 1, 0);
  return [
    { kind: "line", style: { ...style, width: 1.2 }, opacity: 0.45, ...slice(last) },
    used,
    { kind: "dots", style, radius: 4.5, ...slice(last, last + 1) },
  ];
}

function getRateTable(plans: RateCurve[]): TableData {
  const formatCell = ({ rates, update_count }: RateCurve, t: number) =>
    t < update_count || t >= rates.length ? rates[t] : `${rates[t]} (not reached)`;
  const length = Math.max(...plans.map((plan) => plan.rates.length));
  return {
    header: ["update", ...plans.map((plan) => plan.label)],
    rows: Array.from({ length }, (_, t) => [t + 1, ...plans.map((plan) => formatCell(plan, t))]),
  };
}

/** Planned rates. Those after an early stop are thin and translucent, following a marker. */
export function RateChart({ plans, limit, title, ...chart }: RateChartProps): JSX.Element {
  const rates = [...plans.map((plan) => plan.rates), [limit ?? null]];
  const hasLineSearch = plans.some((plan) => plan.is_line_search && plan.rates.length > 0);
  const maximum = getAxisMaximum(getExtent(rates)[1]);
  const marks = plans.flatMap(getPlanMarks);
  if (limit) marks.push(createRule("y", limit, "bad", "stability limit 2/λmax"));
  const isTruncated = plans.some((plan) => plan.update_count < plan.rates.length);
  return (
    <Chart
      {...chart}
      title={isTruncated ? `${title} (faint: not reached)` : title}
      x={{ label: "update", range: [0, Math.max(...plans.map((plan) => plan.allowance))] }}
      y={hasLineSearch ? { range: getLogRange(rates, 12), log: true } : { range: [0, maximum] }}
      marks={marks}
      getTable={() => getRateTable(plans)}
    />
  );
}

type ComparisonRateChartProps = Partial<RateChartProps> & { summary: ComparisonSummary };

/** A comparison's rates, as a small chart beside its losses. */
export function ComparisonRateChart({ summary, ...chart }: ComparisonRateChartProps): JSX.Element {
  const { curves, settings } = summary;
  return (
    <RateChart title="Learning rate" size="short" plans={curves} caption={settings} {...chart} />
  );
}
