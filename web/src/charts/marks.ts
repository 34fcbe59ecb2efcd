// The declarative description of a chart, which draw.ts renders.
import type { SeriesStyle } from "./series-style.ts";

export interface Series {
  kind: "line" | "dots";
  x: number[];
  y: (number | null)[];
  style: SeriesStyle;
  /** A named series appears in the legend, the table and the pointer's readout. */
  name?: string;
  /** Draw markers at the data points of a line. */
  showMarkers?: boolean;
  radius?: number;
  opacity?: number;
  /** Values above the axis range are clipped without an overflow marker. */
  unbounded?: boolean;
}

export type NamedSeries = Series & { name: string };
export type TextOptions = { colour?: string; align?: CanvasTextAlign; below?: boolean };

export type Mark =
  | Series
  | { kind: "band"; from: number; to: number; colour: string; label?: string }
  | { kind: "rule"; axis: "x" | "y"; at: number; label?: string; colour?: string }
  | ({ kind: "text"; x: number; y: number; text: string } & TextOptions)
  | { kind: "region"; rings: [number, number][][]; colour: string; opacity: number };

export interface Axis {
  label?: string;
  range: [number, number];
  log?: boolean;
  /** On the x axis, labels for the positions 0, 1, 2… instead of numbers. */
  tickLabels?: string[];
}

export interface TableData {
  header: string[];
  rows: (string | number | null | undefined)[][];
}

export interface ChartSpec {
  title: string;
  x: Axis;
  y: Axis;
  marks: Mark[];
  /** Label each named line at its end. */
  showEndLabels?: boolean;
}

/** The series in `marks` that have a name. */
export const getNamedSeries = (marks: Mark[]): NamedSeries[] =>
  marks.filter((mark): mark is NamedSeries => "name" in mark && !!mark.name);

/** One row for each x, and one column for each named series. */
export function createTable({ x, marks }: Pick<ChartSpec, "x" | "marks">): TableData {
  const series = getNamedSeries(marks);
  const columns = series.map(
    (each) => new Map(each.x.map((position, index) => [position, each.y[index]])),
  );
  const positions = [...new Set(series.flatMap((each) => each.x))].sort((a, b) => a - b);
  return {
    header: [x.label ?? "x", ...series.map((each) => each.name)],
    rows: positions.map((position) => [position, ...columns.map((column) => column.get(position))]),
  };
}

/** The minimum and maximum of the values in `lists` that exceed `lowerBound`, or [1, 1]. */
export function getExtent(lists: (number | null)[][], lowerBound = -Infinity): [number, number] {
  let [low, high] = [Infinity, -Infinity];
  for (const list of lists) {
    for (const value of list) {
      if (value === null || value <= lowerBound) continue;
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  }
  return low <= high ? [low, high] : [1, 1];
}

/** The powers of ten around the positive values in `lists`, at most `maxDecades` apart. */
export function getLogRange(lists: (number | null)[][], maxDecades = 24): [number, number] {
  const [low, high] = getExtent(lists, 0);
  const top = Math.min(Math.max(Math.ceil(Math.log10(high)), -200), 300);
  return [
    10 ** Math.max(Math.min(Math.floor(Math.log10(low)), top - 1), top - maxDecades),
    10 ** top,
  ];
}

/** A round number slightly above `value`, so that the axis is stable during a drag. */
export function getAxisMaximum(value: number): number {
  const padded = Math.min(Math.max(value, 1e-20), 1e20) * 1.04;
  const power = 10 ** Math.floor(Math.log10(padded));
  return power * ([1.25, 2.5, 5].find((step) => step * power >= padded) ?? 12.5);
}
