// Series styles. A method has the same colour, dash and marker in every chart.
import { manifest } from "../lib/manifest.ts";

export type MarkerShape = "circle" | "square" | "diamond" | "wedge" | "cross" | "above";

export type Point = [x: number, y: number];

// biome-ignore format: one outline a line
const outlines: Record<Exclude<MarkerShape, "circle">, Point[]> = {
  square: [[-0.85, -0.85], [0.85, -0.85], [0.85, 0.85], [-0.85, 0.85]],
  diamond: [[0, -1.25], [1.25, 0], [0, 1.25], [-1.25, 0]],
  wedge: [[-1.15, -0.85], [1.15, -0.85], [0, 1.2]],
  above: [[-1.15, 0.85], [1.15, 0.85], [0, -1.2]],
  cross: [[-1.2, 0], [0, 0], [0, -1.2], [0, 0], [1.2, 0], [0, 0], [0, 1.2], [0, 0]],
};

export const MARKER = { outlines, radius: 3.6, edgeWidth: 1.6 };

export interface SeriesStyle {
  /** The name of a colour in styles/theme.css. */
  colour: string;
  width: number;
  dash?: number[];
  shape?: MarkerShape;
  /** Staggers the markers of curves that coincide. */
  marker_offset?: number;
}

const STYLES = manifest.series_styles as Record<string, SeriesStyle>;
const FALLBACK_STYLES = Object.values(STYLES).slice(4, 14);

/** The style of the method `id`. A run with another id takes a fallback style by its `index`. */
export const getSeriesStyle = (id: string, index = 0): SeriesStyle =>
  STYLES[id] ?? (FALLBACK_STYLES[index % FALLBACK_STYLES.length] as SeriesStyle);

export const REFERENCE_STYLE: SeriesStyle = { colour: "muted", width: 1.4, dash: [5, 4] };
