// Wraps one uPlot instance, which it recreates only if the axes change structurally.
import uPlot from "uplot";
import { formatTick } from "../lib/format.ts";
import { drawMark, FONT, type PlotContext, type RenderOptions } from "./draw.ts";
import { drawEndLabels, getGutterWidth } from "./end-labels.ts";
import type { Axis, ChartSpec } from "./marks.ts";

const INSET = { left: 46, right: 18, top: 8, bottom: 36 };
const TYPICAL_TICK_LENGTH = 6; // characters
const DIGIT_WIDTH = 6;
const MIN_WIDTH_WITH_GUTTER = 480;
const MAX_PIXEL = 3000; // a canvas drops lines with huge coordinates

function getLogTicks([low, high]: [number, number], maxCount: number): number[] {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const stride = Math.ceil((last - first) / maxCount);
  const steps = 3 * Math.log10(high / low) <= maxCount ? [1, 2, 5] : [1];
  return Array.from({ length: last - first + 1 }, (_, index) => first + index)
    .filter((power) => power % stride === 0)
    .flatMap((power) => steps.map((step) => Number(`${step}e${power}`)))
    .filter((value) => value >= low * 0.999 && value <= high * 1.001);
}

/** The width of tick labels that are longer than usual, such as 1,000,020; otherwise 0. */
function getTickWidth({ range: [low, high], log }: Axis): number {
  if (log || !(high > low)) return 0;
  const step = 10 ** Math.floor(Math.log10((high - low) / 4));
  const lengths = [low, high].map(
    (end) => formatTick((Math.round(end / step / 10) * 10 + 1) * step).length,
  );
  return Math.max(...lengths) > TYPICAL_TICK_LENGTH ? 10 + DIGIT_WIDTH * Math.max(...lengths) : 0;
}

export class Plot {
  private chart?: uPlot;
  private layoutKey = "";
  private gutterWidth = 0;
  private options!: RenderOptions; // set by `draw`

  constructor(
    private readonly host: HTMLElement,
    private spec: ChartSpec,
  ) {}

  draw(spec: ChartSpec, options: RenderOptions, width: number, height: number): void {
    this.spec = spec;
    this.options = options;
    const { x, y } = spec;
    const hasGutter = spec.showEndLabels && width > MIN_WIDTH_WITH_GUTTER * options.zoom;
    this.gutterWidth = hasGutter ? getGutterWidth(spec.marks) : 0;
    const layoutKey = JSON.stringify([x.log, y.log, x.label, x.tickLabels, this.inset]);
    const data: uPlot.AlignedData = [this.getScaleRange("x"), [null, null]];
    if (this.chart && layoutKey === this.layoutKey) {
      if (this.chart.width !== width || this.chart.height !== height) {
        this.chart.setSize({ width, height });
      }
      this.chart.setData(data);
    } else {
      this.destroy();
      this.layoutKey = layoutKey;
      this.chart = new uPlot(this.createOptions(width, height), data, this.host);
    }
  }

  destroy(): void {
    this.chart?.destroy();
  }

  /** CSS pixels around the plotting area. */
  get inset(): typeof INSET {
    const { zoom } = this.options;
    return {
      left: zoom * Math.max(INSET.left, getTickWidth(this.spec.y)),
      right: zoom * Math.max(INSET.right, this.gutterWidth),
      top: zoom * INSET.top,
      bottom: zoom * INSET.bottom,
    };
  }

  private get font(): string {
    return FONT.replace("12", String(Math.round(12 * this.options.zoom)));
  }

  get canvas(): HTMLCanvasElement | undefined {
    return this.chart?.ctx.canvas;
  }

  /** Converts `value` to CSS pixels from the plotting area's corner. */
  toPixel(value: number, scale: "x" | "y"): number {
    const pixel = this.chart?.valToPos(this.toScale(value, scale), scale) ?? 0;
    return Math.max(-MAX_PIXEL, Math.min(MAX_PIXEL, pixel));
  }

  toValue(pixel: number, scale: "x" | "y"): number {
    const value = this.chart?.posToVal(pixel, scale) ?? 0;
    return this.spec[scale].log ? 10 ** value : value;
  }

  /** uPlot gets exponents for a log axis, because a diverging loss overflows its log scale. */
  private toScale(value: number, scale: "x" | "y"): number {
    return this.spec[scale].log ? Math.log10(Math.max(value, Number.MIN_VALUE)) : value;
  }

  private getScaleRange(scale: "x" | "y"): [number, number] {
    const [low, high] = this.spec[scale].range;
    return [this.toScale(low, scale), this.toScale(high, scale)];
  }

  private createOptions(width: number, height: number): uPlot.Options {
    const { inset } = this;
    const { zoom } = this.options;
    const [label, labelSize] = [this.spec.x.label ?? "", 14 * zoom];
    const xLabel = { label, labelSize, labelGap: -2, labelFont: this.font };
    return {
      width,
      height,
      padding: [inset.top, inset.right, 0, 0],
      cursor: { show: false },
      legend: { show: false },
      series: [{}, {}],
      scales: {
        x: { time: false, range: () => this.getScaleRange("x") },
        y: { range: () => this.getScaleRange("y") },
      },
      axes: [
        { ...this.createAxis("x", 58 * zoom), ...xLabel, size: inset.bottom - labelSize },
        { ...this.createAxis("y", 26 * zoom), size: inset.left },
      ],
      hooks: { draw: [(chart) => this.drawMarks(chart)] },
    };
  }

  private createAxis(name: "x" | "y", space: number): uPlot.Axis {
    const { log, tickLabels } = this.spec[name];
    const getLogSplits = ({ width, height }: uPlot): number[] => {
      const length = name === "x" ? width - this.inset.left : height - this.inset.bottom;
      const maxCount = Math.max(2, length / (0.8 * space));
      return getLogTicks(this.spec[name].range, maxCount).map(Math.log10);
    };
    return {
      font: this.font,
      space,
      gap: 5,
      stroke: () => this.options.colour("muted"),
      grid: { show: !tickLabels, width: 1, stroke: () => this.options.colour("grid") },
      ticks: { show: false },
      values: (_, splits) =>
        splits.map((value) => tickLabels?.[value] ?? formatTick(log ? 10 ** value : value)),
      ...(log && { splits: getLogSplits }),
      ...(tickLabels && { splits: () => tickLabels.map((_, index) => index) }),
    };
  }

  private drawMarks({ ctx: context, bbox }: uPlot): void {
    const { zoom } = this.options;
    const ratio = uPlot.pxRatio * zoom;
    context.save();
    context.setTransform(ratio, 0, 0, ratio, bbox.left, bbox.top);
    const plot: PlotContext = {
      ...this.options,
      context,
      width: bbox.width / ratio,
      height: bbox.height / ratio,
      toPixel: (x, y) => [this.toPixel(x, "x") / zoom, this.toPixel(y, "y") / zoom],
    };
    Object.assign(context, { font: FONT, textAlign: "left", textBaseline: "middle" });
    for (const mark of this.spec.marks) drawMark(plot, mark);
    if (this.spec.showEndLabels) drawEndLabels(plot, this.spec.marks, this.gutterWidth);
    context.restore();
  }
}
