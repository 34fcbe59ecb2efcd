// The momentum map. A click sets the comparison's rate and β, whose trajectory is drawn beside it.
import { batch, signal } from "@preact/signals";
import { contours } from "d3-contour";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Chart } from "../../charts/Chart.tsx";
import { createDots, createLine, createText } from "../../charts/mark-factories.ts";
import { getExtent, type Mark, type TableData } from "../../charts/marks.ts";
import type { Point } from "../../charts/series-style.ts";
import { Figure, FigureLayout } from "../../figures/Figure.tsx";
import { Findings } from "../../figures/Results.tsx";
import { SurfaceMap, TrajectoryLossChart } from "../../figures/SurfaceMap.tsx";
import { bindSignal } from "../../lib/bind.ts";
import { formatCount } from "../../lib/format.ts";
import { manifest } from "../../lib/manifest.ts";
import type { MomentumMap, Request } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { Controls, Select } from "../../ui/controls.tsx";
import { QueryResult } from "../../ui/QueryResult.tsx";
import type { OptimiserName } from "./OptimiserComparison.tsx";
import * as controls from "./OptimiserComparison.tsx";

const { comparisonQuery, getSettings, surfaceName } = controls;
const MOMENTUM_OPTIMISERS = manifest.momentum_optimisers as OptimiserName[];
const DOT_STYLE = { colour: "ink", width: 0 };
const CONTOUR_MULTIPLES = [1.5, 3, 10, 30]; // of the fastest point's update count
const BAND_OPACITY = 0.2; // the bands overlap, so the fastest is the darkest

const selectedOptimiser = signal(MOMENTUM_OPTIMISERS[0] as OptimiserName);
const mapQuery = new Query(
  "get_momentum_map",
  () => ({ surface: surfaceName.value, optimiser: selectedOptimiser.value }),
  { marksPaint: true },
);

const getContourLevels = ({ best }: MomentumMap): number[] =>
  CONTOUR_MULTIPLES.map((multiple) => Number((multiple * best.updates).toPrecision(1)));

/** The speed 1/updates is 0 at the limit. Extrapolating it beyond keeps the contours smooth. */
function getSpeeds({ rates, updates, limits }: MomentumMap): number[] {
  return updates.flatMap((row, j) => {
    const last = row.filter((count) => count !== null).length - 1;
    const getGap = (column: number): number => (limits[j] ?? 0) - (rates[column] ?? 0);
    return row.map((count, i) => (count ? 1 / count : getGap(i) / getGap(last) / (row[last] ?? 1)));
  });
}

function getBackgroundMarks(map: MomentumMap): Mark[] {
  const { rates, betas, limits, best } = map;
  const [[low, high], maxBeta] = [getExtent([rates]), betas.at(-1) ?? 1];
  const toFraction = (cell: number, cellCount: number): number =>
    Math.min(Math.max((cell - 0.5) / (cellCount - 1), 0), 1);
  const toPoint = ([i = 0, j = 0]: number[]): Point => [
    low * (high / low) ** toFraction(i, rates.length),
    maxBeta * toFraction(j, betas.length),
  ];
  const bands = contours()
    .size([rates.length, betas.length])
    .thresholds(getContourLevels(map).map((count) => 1 / count))(getSpeeds(map))
    .map(({ coordinates }) => coordinates.flat().map((ring) => ring.map(toPoint)));
  const boundary = betas.map((beta, row): Point => [limits[row] ?? high, beta]);
  const closeAt = (rate: number): Point[][] => [[...boundary, [rate, maxBeta], [rate, 0]]];
  return [
    ...[closeAt(low), ...bands].map(
      (rings): Mark => ({ kind: "region", colour: "blue", opacity: BAND_OPACITY, rings }),
    ),
    { kind: "region", colour: "bad", opacity: 0.12, rings: closeAt(high) },
    createLine(limits, betas, { colour: "bad", width: 2 }, { unbounded: true }),
    createText(high, 0.02, "diverges", { colour: "bad", align: "right" }),
    createDots([best.rate], [best.beta], { ...DOT_STYLE, shape: "cross" }, { radius: 5 }),
    createText(best.rate, best.beta, "fastest", { below: true }),
  ];
}

function SpeedLegend({ map }: { map: MomentumMap }): JSX.Element {
  const labels = [...getContourLevels(map).map((count) => `≤ ${formatCount(count)}`), "more"];
  return (
    <span class="speed-legend">
      {labels.map((label, index) => (
        <span key={label} style={{ "--tint": 1 - (1 - BAND_OPACITY) ** (labels.length - index) }}>
          {label}
        </span>
      ))}
    </span>
  );
}

const SelectedTrajectory = (): JSX.Element => (
  <QueryResult query={comparisonQuery}>
    {({ trajectories }, request) => {
      const paths = trajectories.filter(({ id }) => id === selectedOptimiser.value);
      return (
        <>
          <SurfaceMap surface={getSettings(request.surface).surface} paths={paths} />
          <TrajectoryLossChart paths={paths} against="updates" />
        </>
      );
    }}
  </QueryResult>
);

type MomentumChartProps = { map: MomentumMap; request: Request<"get_momentum_map"> };

function MomentumChart({ map, request }: MomentumChartProps): JSX.Element {
  const optimiser = request.optimiser as OptimiserName;
  const { surface, rates, beta } = getSettings(request.surface);
  const selectPoint = (x: number, y: number): void =>
    batch(() => {
      rates[optimiser].trySetValue(Number(x.toPrecision(3)));
      beta.trySetValue(Math.min(Math.max(y, beta.spec.low), beta.spec.high).toFixed(2));
    });
  const background = useMemo(() => getBackgroundMarks(map), [map]);
  const [rate, [low, high]] = [rates[optimiser].value, getExtent([map.rates])];
  const selection = [
    createDots([rate], [beta.value], { ...DOT_STYLE, colour: "panel" }, { radius: 7.5 }),
    createDots([rate], [beta.value], DOT_STYLE, { radius: 5 }),
    createText(rate, beta.value + 0.015, "yours"),
  ];
  const getTable = (): TableData => ({
    header: ["β", "rate", "updates"],
    rows: map.updates.flatMap((row, j) =>
      row.map((count, i) => [map.betas[j], map.rates[i], count ?? "does not converge"]),
    ),
  });
  return (
    <>
      <FigureLayout horizontal aside={<SelectedTrajectory />}>
        <Chart
          title="Updates needed: β against rate"
          caption={`${manifest.optimisers[optimiser].label}, ${surface.label}`}
          size="main"
          tools={<SpeedLegend map={map} />}
          x={{ label: "rate", log: true, range: [low, high] }}
          y={{ range: [0, 1] }}
          marks={rate >= low && rate <= high ? [...background, ...selection] : background}
          getTable={getTable}
          onPick={selectPoint}
        />
      </FigureLayout>
      <Findings findings={map.findings} />
    </>
  );
}

const formatCaption = ({ distance_ratio }: MomentumMap): string =>
  `Updates needed to get ${distance_ratio} times closer to the minimum. Click a point to run it.`;

export const MomentumMapFigure = (): JSX.Element => (
  <Figure title="The momentum map" requests={[mapQuery, comparisonQuery]}>
    <Controls>
      <controls.SurfaceSelect />
      <Select
        label="Optimiser"
        options={MOMENTUM_OPTIMISERS.map((name) => [name, manifest.optimisers[name].label])}
        {...bindSignal(selectedOptimiser)}
      />
      <controls.RateField optimiser={selectedOptimiser.value} />
      <controls.BetaField />
    </Controls>
    <QueryResult query={mapQuery} caption={formatCaption}>
      {(map, request) => <MomentumChart map={map} request={request} />}
    </QueryResult>
  </Figure>
);
