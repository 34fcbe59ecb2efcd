import type { JSX } from "preact";
import type { FitData } from "../lib/types.ts";
import { Chart, type ChartProps } from "./Chart.tsx";
import { createDots, createLine } from "./mark-factories.ts";
import type { TableData } from "./marks.ts";
import { REFERENCE_STYLE, type SeriesStyle } from "./series-style.ts";

const DENSE_POINT_COUNT = 300;
const TRAIN_STYLE: SeriesStyle = { colour: "ink", width: 0, shape: "circle" };
const DEV_STYLE: SeriesStyle = { colour: "red", width: 0, shape: "cross" };

interface FitChartProps extends Pick<ChartProps, "title" | "caption" | "size"> {
  fit: FitData;
  /** Without it, only the data are drawn. */
  style?: SeriesStyle;
}

export function FitChart({ fit, style, ...chart }: FitChartProps): JSX.Element {
  const { train, dev, truth, fitted } = fit;
  const dotOptions = train.x.length > DENSE_POINT_COUNT ? { radius: 1.3, opacity: 0.4 } : {};
  const series = [
    createDots(train.x, train.y, TRAIN_STYLE, { name: "Training points", ...dotOptions }),
    createDots(dev.x, dev.y, DEV_STYLE, { name: "Development points", ...dotOptions }),
  ];
  if (truth) series.push(createLine(truth.x, truth.y, REFERENCE_STYLE, { name: "True line" }));
  if (style) {
    const options = { name: "Fitted curve", unbounded: true };
    series.push(createLine(fitted.x, fitted.y, { colour: style.colour, width: 2.6 }, options));
  }
  const getTable = (): TableData => ({
    header: ["series", "x", "y"],
    rows: series.flatMap(({ name, x, y }) => x.map((value, index) => [name, value, y[index]])),
  });
  return (
    <Chart
      {...chart}
      x={{ label: truth ? "x" : "x, scaled", range: fit.x_range }}
      y={{ range: fit.y_range }}
      marks={series}
      getTable={getTable}
      showLegend
    />
  );
}
