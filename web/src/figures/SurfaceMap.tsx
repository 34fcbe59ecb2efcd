// Trajectories on the contour plot of a test function, with a draggable start, and their losses.
import { batch, signal } from "@preact/signals";
import { contours } from "d3-contour";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Chart } from "../charts/Chart.tsx";
import { Legend } from "../charts/Legend.tsx";
import type { CostUnit } from "../charts/LossChart.tsx";
import {
  type Axis,
  getExtent,
  getLogRange,
  getNamedSeries,
  type Mark,
  type Series,
  type TableData,
} from "../charts/marks.ts";
import { getSeriesStyle } from "../charts/series-style.ts";
import type { NumberSetting } from "../lib/fields.ts";
import type { ContourGrid, Trajectory } from "../lib/types.ts";
import { Mutation } from "../runtime/mutation.ts";
import type { Surface } from "../store/surfaces.ts";

const contourMarks = { bowl: signal<Mark[]>([]), rosenbrock: signal<Mark[]>([]) };

function createContourMarks({ size, heights, levels }: ContourGrid, { a, b }: Surface): Mark[] {
  const toCoordinates = ([i = 0, j = 0]: number[]): [number, number] => [
    a.low + ((a.high - a.low) * i) / size,
    b.low + ((b.high - b.low) * j) / size,
  ];
  return contours()
    .size([size, size])
    .thresholds(levels)(heights)
    .map(({ coordinates }) => ({
      kind: "region",
      colour: "slate",
      opacity: 0.055,
      rings: coordinates.flat().map((ring) => ring.map(toCoordinates)),
    }));
}

function loadContours(surface: Surface): void {
  if (contourMarks[surface.name].peek().length > 0) return;
  void new Mutation("get_contours").run({
    getRequest: () => ({ surface: surface.name }),
    onSuccess: (grid) => (contourMarks[surface.name].value = createContourMarks(grid, surface)),
  });
}

function moveStart({ startA, startB }: Surface, a: number, b: number): void {
  const setClamped = (setting: NumberSetting, value: number): boolean =>
    setting.trySetValue(Math.min(Math.max(value, setting.spec.low), setting.spec.high).toFixed(2));
  batch(() => setClamped(startA, a) && setClamped(startB, b));
}

function StartHandle({ surface }: { surface: Surface }): JSX.Element {
  const { a, b, startA, startB } = surface;
  const handleDrag = (event: PointerEvent): void => {
    const handle = event.currentTarget as HTMLElement;
    const area = handle.parentElement?.getBoundingClientRect();
    if (!area || !handle.hasPointerCapture(event.pointerId)) return;
    const fractionX = (event.clientX - area.left) / area.width;
    const fractionY = (area.bottom - event.clientY) / area.height;
    moveStart(surface, a.low + fractionX * (a.high - a.low), b.low + fractionY * (b.high - b.low));
  };
  const style = {
    left: `${(100 * (startA.value - a.low)) / (a.high - a.low)}%`,
    top: `${(100 * (b.high - startB.value)) / (b.high - b.low)}%`,
  };
  return (
    <span
      class="handle"
      style={style}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={handleDrag}
    >
      <span>start</span>
    </span>
  );
}

const getSeries = (path: Trajectory, x: number[], y: Series["y"]): Series => ({
  kind: "line",
  name: path.label,
  style: getSeriesStyle(path.id),
  x,
  y,
});

type SurfaceMapProps = { surface: Surface; paths: Trajectory[] };

export function SurfaceMap({ surface, paths }: SurfaceMapProps): JSX.Element {
  const { a, b } = surface;
  const [x = 0, y = 0] = surface.minimum;
  useEffect(() => loadContours(surface), [surface]);
  const lines = paths.map((path) => ({ ...getSeries(path, path.a, path.b), unbounded: true }));
  const marks: Mark[] = [
    ...contourMarks[surface.name].value,
    ...lines,
    { kind: "dots", style: { colour: "ink", width: 0, shape: "cross" }, x: [x], y: [y], radius: 5 },
    { kind: "text", text: "minimum", x: x + 0.02 * (a.high - a.low), y, align: "left" },
    ...lines.map(
      ({ name, x, y, ...line }): Mark => ({
        ...line,
        kind: "dots",
        x: x.slice(-1),
        y: y.slice(-1),
      }),
    ),
  ];
  const getTable = (): TableData => ({
    header: ["method", "update", "a", "b", "loss"],
    rows: paths.flatMap((path) =>
      path.losses.map((loss, k) => [path.label, k, path.a[k], path.b[k], loss]),
    ),
  });
  return (
    <Chart
      title={`${surface.label}: b against a`}
      size="map"
      tools={<Legend entries={getNamedSeries(lines)} />}
      x={{ label: "a", range: [a.low, a.high] }}
      y={{ range: [b.low, b.high] }}
      marks={marks}
      getTable={getTable}
      onPick={(x, y) => moveStart(surface, x, y)}
    >
      <StartHandle surface={surface} />
    </Chart>
  );
}

type TrajectoryLossChartProps = { paths: Trajectory[]; against: CostUnit };

export function TrajectoryLossChart({ paths, against }: TrajectoryLossChartProps): JSX.Element {
  const getCosts = (path: Trajectory): number[] =>
    against === "updates" ? [...path.losses.keys()] : path.evaluations;
  const lines = paths.map((path) => getSeries(path, getCosts(path), path.losses));
  const initialLoss = paths[0]?.losses[0] || 1;
  const losses = paths.map((path) => path.losses);
  const lowestLoss = Math.min(initialLoss, getExtent(losses, 0)[0]);
  const maxCost = Math.max(getExtent(lines.map((line) => line.x))[1], 1);
  const x: Axis = { label: against, range: [0, maxCost] };
  const y: Axis = { log: true, range: getLogRange([[initialLoss, lowestLoss]], 16) };
  return <Chart title={`Loss by ${against}`} size="short" x={x} y={y} marks={lines} />;
}
