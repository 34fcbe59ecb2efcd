import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { formatNumber, formatTick } from "../lib/format.ts";
import { FigureContext } from "./figure-context.ts";
import { Legend } from "./Legend.tsx";
import { type ChartSpec, getNamedSeries, type TableData } from "./marks.ts";
import type { Plot } from "./plot.ts";
import { PlotRenderer } from "./plot-renderer.ts";
import type { Point } from "./series-style.ts";

const HOVER_RADIUS = 24; // pixels

export interface DataPoint {
  name: string;
  index: number;
  x: number;
  y: number;
  left: number;
  top: number;
}

export interface ChartProps extends ChartSpec {
  /** The settings behind the chart, for its table and its image. */
  caption?: string;
  size?: "short" | "medium" | "main" | "map";
  /** Beside the title: a legend, or a choice of scale. */
  tools?: ComponentChildren;
  /** Show a legend of the named series as the `tools`. */
  showLegend?: boolean;
  getTable?: () => TableData;
  formatReadout?: (point: DataPoint) => string;
  onPick?: (x: number, y: number, nearest?: DataPoint) => void;
  /** Overlaid on the plotting area. */
  children?: ComponentChildren;
}

function findNearestPoint(plot: Plot, spec: ChartSpec, [left, top]: Point): DataPoint | undefined {
  let nearest: DataPoint | undefined;
  let minDistance = HOVER_RADIUS;
  for (const { name, x: xs, y: ys } of getNamedSeries(spec.marks)) {
    for (const [index, y] of ys.entries()) {
      const x = xs[index];
      if (y === null || x === undefined) continue;
      const pixel = { left: plot.toPixel(x, "x"), top: Math.max(0, plot.toPixel(y, "y")) };
      const distance = Math.hypot(pixel.left - left, pixel.top - top);
      if (distance < minDistance)
        [nearest, minDistance] = [{ name, index, x, y, ...pixel }, distance];
    }
  }
  return nearest;
}

type ReadoutProps = { pointer: Signal<Point | null>; getPlot: () => Plot; chart: ChartProps };

const formatReadout = (point: DataPoint): string =>
  `${point.name}: ${formatNumber(point.y, 5)} at ${formatTick(Number(point.x.toPrecision(5)))}`;

/** Only the pointer's position is stored, so the readout always matches the current curves. */
function Readout({ pointer, getPlot, chart }: ReadoutProps): JSX.Element | null {
  const point = pointer.value && findNearestPoint(getPlot(), chart, pointer.value);
  if (!point) return null;
  return (
    <>
      <span class="readout-ring" style={{ left: `${point.left}px`, top: `${point.top}px` }} />
      <span class="readout">{(chart.formatReadout ?? formatReadout)(point)}</span>
    </>
  );
}

export function Chart(props: ChartProps): JSX.Element {
  const { title, size, tools, onPick, children } = props;
  const figure = useContext(FigureContext);
  const host = useRef<HTMLDivElement>(null);
  const renderer = useRef<PlotRenderer | null>(null);
  const getPlot = (): Plot => (renderer.current as PlotRenderer).plot;
  const pointer = useSignal<Point | null>(null);
  const chartRef = useRef(props);
  chartRef.current = props;
  useLayoutEffect(() => {
    const charts = figure?.charts;
    renderer.current = new PlotRenderer(host.current as HTMLElement, props);
    if (charts) charts.value = [...charts.peek(), chartRef];
    return () => {
      renderer.current?.destroy();
      if (charts) charts.value = charts.peek().filter((each) => each !== chartRef);
    };
  }, []);
  useLayoutEffect(() => renderer.current?.restartAnimation(), [figure?.animationKey]);
  useLayoutEffect(() => renderer.current?.update(props), [props]);

  const handlePointer = (event: MouseEvent, isClick: boolean): void => {
    if (event.target !== event.currentTarget) return;
    // Click coordinates are rounded, so reuse the position for which the ring was drawn.
    const { offsetX, offsetY } = event;
    const [lastLeft = Infinity, lastTop = 0] = pointer.peek() ?? [];
    const isUnmoved = isClick && Math.hypot(offsetX - lastLeft, offsetY - lastTop) < 2;
    const [left, top] = isUnmoved ? [lastLeft, lastTop] : [offsetX, offsetY];
    pointer.value = [left, top];
    if (!isClick || !onPick) return;
    const plot = getPlot();
    const nearest = findNearestPoint(plot, props, [left, top]);
    onPick(plot.toValue(left, "x"), plot.toValue(top, "y"), nearest);
  };

  return (
    <figure class={`chart ${size ?? ""}`}>
      <figcaption>
        <span class="chart-title">{title}</span>
        {props.showLegend ? <Legend entries={getNamedSeries(props.marks)} /> : tools}
      </figcaption>
      <div class="plot">
        <div
          class="canvas"
          ref={host}
          translate={false}
          role="img"
          aria-label={`Chart: ${title}. The figure's menu has its values as a table.`}
        />
        {/* biome-ignore lint/a11y: tables and fields give the keyboard all that the pointer has here */}
        <div
          class={onPick ? "plot-area pickable" : "plot-area"}
          onPointerMove={(event) => handlePointer(event, false)}
          onPointerLeave={() => (pointer.value = null)}
          onClick={(event) => handlePointer(event, true)}
        >
          <Readout pointer={pointer} getPlot={getPlot} chart={props} />
          {children}
        </div>
      </div>
    </figure>
  );
}
