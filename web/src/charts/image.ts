// Exports a chart as a PNG with its title, settings and legend.
import { downloadBlob, sanitiseFileName } from "../lib/download.ts";
import { palette } from "../lib/theme.ts";
import { drawLine, drawMarkers, FONT } from "./draw.ts";
import { type ChartSpec, getNamedSeries } from "./marks.ts";
import { Plot } from "./plot.ts";
import { MARKER } from "./series-style.ts";

const WIDTH = 800;
const HEIGHT = 460;
const MARGIN = 12;
const HEADER_HEIGHT = 48;
const LEGEND_ROW_HEIGHT = 18;
const LEGEND_COLUMN_COUNT = 4;

/** Downloads `spec` as a PNG, with `caption` below its title. */
export async function downloadImage(spec: ChartSpec, caption: string): Promise<void> {
  const colour = palette.peek();
  const plot = new Plot(document.createElement("div"), spec);
  plot.draw(spec, { colour, zoom: 1, animationProgress: 1 }, WIDTH, HEIGHT);
  await new Promise((resolve) => setTimeout(resolve)); // uPlot paints once the current task ends
  const plotCanvas = plot.canvas as HTMLCanvasElement;
  const pixelRatio = plotCanvas.width / WIDTH;
  const series = getNamedSeries(spec.marks);
  const legendTop = HEADER_HEIGHT + HEIGHT + MARGIN;
  const legendHeight = LEGEND_ROW_HEIGHT * Math.ceil(series.length / LEGEND_COLUMN_COUNT);
  const canvas = document.createElement("canvas");
  canvas.width = pixelRatio * (WIDTH + 2 * MARGIN);
  canvas.height = pixelRatio * (legendTop + legendHeight);
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.fillStyle = colour("panel");
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(pixelRatio, pixelRatio);
  context.drawImage(plotCanvas, MARGIN, HEADER_HEIGHT, WIDTH, HEIGHT);
  plot.destroy();

  const drawText = (text: string, x: number, y: number, font = FONT): void => {
    Object.assign(context, { font, fillStyle: colour("ink"), textBaseline: "middle" });
    context.fillText(text, x, y, WIDTH);
  };
  drawText(spec.title, MARGIN, 18, `600 ${FONT.replace("12px", "15px")}`);
  drawText(caption, MARGIN, 36);
  for (const [index, { name, style }] of series.entries()) {
    const x = MARGIN + (WIDTH / LEGEND_COLUMN_COUNT) * (index % LEGEND_COLUMN_COUNT);
    const y = legendTop + LEGEND_ROW_HEIGHT * Math.floor(index / LEGEND_COLUMN_COUNT);
    const hasLine = style.width > 0;
    if (hasLine) drawLine({ context, colour }, style, [x, y], [x + 30, y]);
    if (style.shape) drawMarkers({ context, colour }, style, [[x + 15, y]], MARKER.radius, hasLine);
    drawText(name, x + 36, y);
  }
  const fileName = `schedlab-${sanitiseFileName(spec.title).toLowerCase()}.png`;
  canvas.toBlob((blob) => blob && downloadBlob(fileName, blob));
}
