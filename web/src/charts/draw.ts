// Draws marks on a canvas, in CSS pixels. uPlot supplies the axes and the scales.
import { groupBy } from "../lib/group-by.ts";
import type { Mark, Series } from "./marks.ts";
import { MARKER, type Point, type SeriesStyle } from "./series-style.ts";

export const FONT = '12px "Source Sans", system-ui, sans-serif';
const MARKER_INTERVAL = 8;
const MAX_DOT_COUNT = 90;
const UNREVEALED_OPACITY = 0.18;

export interface RenderOptions {
  colour: (name: string) => string;
  highlightedSeries?: string;
  zoom: number;
  /** The revealed fraction of a new result, from 0 to 1. The rest is translucent. */
  animationProgress: number;
}

export interface PlotContext extends RenderOptions {
  context: CanvasRenderingContext2D;
  width: number;
  height: number;
  toPixel: (x: number, y: number) => Point;
}

type DrawContext = Pick<PlotContext, "context" | "colour">;

/** Whether a series other than `series` is highlighted. */
export const isDimmed = ({ highlightedSeries }: PlotContext, { name }: Series): boolean =>
  !!highlightedSeries && !!name && name !== highlightedSeries;

function addPath(context: CanvasRenderingContext2D, points: Point[]): void {
  for (const [index, [x, y]] of points.entries()) context[index ? "lineTo" : "moveTo"](x, y);
}

/** Strokes a polyline through `points`. */
export function drawLine(target: DrawContext, style: SeriesStyle, ...points: Point[]): void {
  const { context } = target;
  context.beginPath();
  addPath(context, points);
  context.strokeStyle = target.colour(style.colour);
  context.lineWidth = style.width;
  context.lineJoin = "bevel";
  context.setLineDash(style.dash ?? []);
  context.stroke();
  context.setLineDash([]);
}

/** Draws the marker of `style` at each of `points`. */
export function drawMarkers(
  { context, colour }: DrawContext,
  style: SeriesStyle,
  points: Point[],
  radius: number,
  isHollow = false,
): void {
  const { shape = "circle" } = style;
  context.fillStyle = colour(isHollow ? "panel" : style.colour);
  context.strokeStyle = colour(style.colour);
  context.lineWidth = MARKER.edgeWidth;
  for (const [x, y] of points) {
    const toVertex = ([dx, dy]: Point): Point => [x + radius * dx, y + radius * dy];
    context.beginPath();
    if (shape === "circle") context.arc(x, y, radius, 0, 2 * Math.PI);
    else addPath(context, MARKER.outlines[shape].map(toVertex));
    context.closePath();
    context.fill();
    if (isHollow || shape === "cross") context.stroke();
  }
}

/** Keeps the highest and lowest point of each pixel column, which hide the others. */
function downsamplePoints(points: Point[]): Point[] {
  return [...groupBy(points, ([x]) => Math.round(x)).values()].flatMap((column) => {
    const highest = column.reduce((a, b) => (b[1] < a[1] ? b : a));
    const lowest = column.reduce((a, b) => (b[1] >= a[1] ? b : a));
    return highest[0] <= lowest[0] ? [highest, lowest] : [lowest, highest];
  });
}

function drawSeries(plot: PlotContext, series: Series, opacity: number): void {
  const { style } = series;
  const { marker_offset: markerOffset = 0 } = style;
  const points = series.y.flatMap((y, index) =>
    y === null ? [] : [plot.toPixel(series.x[index] ?? 0, y)],
  );
  plot.context.globalAlpha = opacity * (series.opacity ?? 1) * (isDimmed(plot, series) ? 0.14 : 1);
  const visible = points.filter(([, y]) => y >= -0.5 && y <= plot.height + 0.5);
  if (series.kind === "dots") drawMarkers(plot, style, visible, series.radius ?? 3.5);
  else {
    const vertices = points.length > plot.width ? downsamplePoints(points) : points;
    drawClipped(plot, () => drawLine(plot, style, ...vertices));
  }
  if (series.showMarkers) {
    const dots = points.length <= MAX_DOT_COUNT ? visible : [];
    drawMarkers(plot, { ...style, shape: "circle" }, dots, style.width / 2 + 0.9);
    const stride = Math.ceil(points.length / 48);
    const isMarked = ([, y]: Point, index: number): boolean =>
      y >= 0 && index % (MARKER_INTERVAL * stride) === markerOffset * stride;
    drawMarkers(plot, style, points.filter(isMarked), MARKER.radius, true);
  }
  if (series.unbounded) return;
  // Arrowheads along the top edge represent values above the axis range.
  const arrows: Point[] = [];
  for (const [x, y] of points) {
    const gap = Math.abs(x - (arrows.at(-1)?.[0] ?? -Infinity));
    if (y < -0.5 && gap >= 8) arrows.push([x, 1 + 3 * markerOffset]);
  }
  drawMarkers(plot, { ...style, shape: "above" }, arrows, 3.2);
}

function drawAnimatedSeries(plot: PlotContext, series: Series): void {
  const { animationProgress, width, height } = plot;
  const drawOpaque = (): void => drawSeries(plot, series, 1);
  if (animationProgress < 1) {
    drawSeries(plot, series, UNREVEALED_OPACITY);
    drawClipped(plot, drawOpaque, [-8, -8, animationProgress * (width + 16), height + 16]);
  } else drawOpaque();
}

function drawClipped(
  { context, width, height }: PlotContext,
  draw: () => void,
  rectangle: Parameters<CanvasPath["rect"]> = [0, -2, width, height + 4],
): void {
  context.save();
  context.beginPath();
  context.rect(...rectangle);
  context.clip();
  draw();
  context.restore();
}

/** Draws `text` with a halo, shifted horizontally if it would leave the plot. */
export function drawLabel(
  { context, colour: getColour, width }: PlotContext,
  text: string,
  [x, y]: Point,
  colour: string,
  align: CanvasTextAlign,
): void {
  const textWidth = context.measureText(text).width;
  const alignedLeft = x - (align === "right" ? textWidth : align === "center" ? textWidth / 2 : 0);
  const left = Math.max(3, Math.min(alignedLeft, width - textWidth - 3));
  context.lineWidth = 3;
  context.lineJoin = "round";
  context.strokeStyle = getColour("panel");
  context.fillStyle = getColour(colour);
  context.strokeText(text, left, y);
  context.fillText(text, left, y);
}

/** Draws `mark` over what `plot` already shows. */
export function drawMark(plot: PlotContext, mark: Mark): void {
  const { context, colour, width, height, toPixel } = plot;
  context.globalAlpha = 1;
  if (mark.kind === "band") {
    const [left, right] = [toPixel(mark.from, 0)[0], Math.min(toPixel(mark.to, 0)[0], width)];
    context.globalAlpha = 0.16;
    context.fillStyle = colour(mark.colour);
    context.fillRect(left, 0, Math.max(right - left, 1.5), height);
    context.globalAlpha = 1;
    drawLabel(plot, mark.label ?? "", [(left + right) / 2, height - 26], mark.colour, "center");
  } else if (mark.kind === "rule") {
    const style = { colour: mark.colour ?? "muted", width: 1.2, dash: [4, 3] };
    const [x, y] = toPixel(mark.at, mark.at);
    if (mark.axis === "x" && x >= 0 && x <= width) {
      const [side, offset] = x < width / 2 ? (["left", 5] as const) : (["right", -5] as const);
      drawLine(plot, style, [x, 0], [x, height]);
      drawLabel(plot, mark.label ?? "", [x + offset, 9], style.colour, side);
    } else if (mark.axis === "y" && y >= 0 && y <= height) {
      drawLine(plot, style, [0, y], [width, y]);
      drawLabel(plot, mark.label ?? "", [width, y + 10], style.colour, "right");
    }
  } else if (mark.kind === "text") {
    const [x, y] = toPixel(mark.x, mark.y);
    const top = Math.min(Math.max(y + (mark.below ? 13 : -11), 8), height - 8);
    drawLabel(plot, mark.text, [x, top], mark.colour ?? "ink", mark.align ?? "center");
  } else if (mark.kind === "region") {
    context.globalAlpha = mark.opacity;
    context.fillStyle = colour(mark.colour);
    context.beginPath();
    const rings = mark.rings.map((ring) => ring.map(([x, y]) => toPixel(x, y)));
    for (const ring of rings) addPath(context, ring);
    context.fill("evenodd");
  } else if (mark.unbounded) drawClipped(plot, () => drawAnimatedSeries(plot, mark));
  else drawAnimatedSeries(plot, mark);
}
