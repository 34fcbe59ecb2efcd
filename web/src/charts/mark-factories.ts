// Constructors for the marks of a chart.
import type { Mark, Series, TextOptions } from "./marks.ts";

type SeriesOptions = Omit<Series, "kind" | "x" | "y" | "style">;
type SeriesArguments = [Series["x"], Series["y"], Series["style"], SeriesOptions?];

/** A line through the points (`x`, `y`). */
export function createLine(...[x, y, style, options]: SeriesArguments): Series {
  return { kind: "line", x, y, style, ...options };
}

/** A marker at each of the points (`x`, `y`). */
export function createDots(...[x, y, style, options]: SeriesArguments): Series {
  return { kind: "dots", x, y, style, ...options };
}

/** A line across the whole chart, at the value `at` of `axis`. */
export function createRule(axis: "x" | "y", at: number, colour?: string, label?: string): Mark {
  return { kind: "rule", axis, at, colour, label };
}

/** The label `text` at the point (`x`, `y`). */
export function createText(x: number, y: number, text: string, options?: TextOptions): Mark {
  return { kind: "text", x, y, text, ...options };
}

/** The x of a strip plot's dot, which lies `fraction` of the way across `column`. */
export const getStripX = (column: number, fraction: number): number =>
  column + 0.6 * (fraction - 0.5);

/** A bar of line width `width` across `column` of a strip plot, at the height `y`. */
export const createStripBar = (column: number, y: number | null, width: number): Series =>
  createLine([column - 0.36, column + 0.36], [y, y], { colour: "ink", width }, { unbounded: true });
