// The challenge's charts: the data, one attempt, all attempts, and the sweep over peaks.
import type { JSX } from "preact";
import { Chart, type DataPoint } from "../../charts/Chart.tsx";
import { Legend } from "../../charts/Legend.tsx";
import { type Axis, getExtent, getNamedSeries, type Mark } from "../../charts/marks.ts";
import { getSeriesStyle, type SeriesStyle } from "../../charts/series-style.ts";
import { getOptimiserLabel } from "../../figures/RecipeFields.tsx";
import { formatNumber } from "../../lib/format.ts";
import { groupBy } from "../../lib/group-by.ts";
import { manifest } from "../../lib/manifest.ts";
import type {
  AttemptView,
  ChallengeView,
  PeakSweep,
  ScoreView,
  SpiralData,
} from "../../lib/types.ts";
import { recipe } from "./mutations.ts";
import { getRuns } from "./problem.ts";

const MAX_PLOTTED_LOSS = 5; // chance level is 1, so a run above this has failed anyway

type ViewProps = { view: ChallengeView };

function getLossAxis(losses: (number | null)[][]): Axis {
  const [low, high] = getExtent(losses, 0);
  return { log: true, range: [Math.min(low / 1.5, 0.5), Math.min(high * 2, MAX_PLOTTED_LOSS)] };
}

function getRateAxis(label: string, rates: number[][]): Axis {
  const [low, high] = getExtent(rates, 0);
  return { label, log: true, range: [low / 1.6, high * 1.6] };
}

const getLineStyle = (optimiser = ""): SeriesStyle => ({
  colour: getSeriesStyle(optimiser).colour,
  width: 1.6,
});

const YOUR_PEAK = { kind: "rule", axis: "x", colour: "ink", label: "your peak" } as const;

export function SpiralsChart({ spirals }: { spirals: SpiralData }): JSX.Element {
  const { a, b, targets, extent } = spirals;
  const getClassDots = (target: number, style: SeriesStyle): Mark => {
    const [x = [], y = []] = [a, b].map((column) =>
      column.filter((_, row) => targets[row] === target),
    );
    return { kind: "dots", name: `Target ${target}`, style, radius: 3, x, y };
  };
  return (
    <Chart
      title="The training points"
      size="main"
      x={{ label: "first input", range: [-1.5 * extent, 1.5 * extent] }}
      y={{ range: [-extent, extent] }}
      marks={[
        getClassDots(1, { colour: "blue", width: 0 }),
        getClassDots(-1, { colour: "orange", width: 0, shape: "square" }),
      ]}
      getTable={() => ({
        header: ["first input", "second input", "target"],
        rows: targets.map((target, row) => [a[row], b[row], target]),
      })}
    />
  );
}

export function AttemptChart({ view, index }: ViewProps & { index: number }): JSX.Element {
  const { run, range, updates, losses, label, x } = view.attempts[index] as AttemptView;
  const style = getLineStyle((run ?? range)?.optimiser);
  return (
    <Chart
      title={`Attempt ${index + 1}: ${run ? "development" : "training"} loss`}
      caption={label}
      size="medium"
      x={run ? { label: "update", range: [0, updates] } : getRateAxis("rate", [x])}
      y={getLossAxis(view.attempts.map((each) => each.losses))}
      marks={[{ kind: "line", name: "Loss", style, x, y: losses }]}
    />
  );
}

/** A dot for each run, labelled by number or loss, and fainter if not of the scored length. */
function getRunMarks(view: ChallengeView, showLosses: boolean): Mark[] {
  const runs = getRuns(view);
  const groups = groupBy(runs, ({ recipe, updates }) => {
    const suffix = updates === manifest.challenge.updates ? "" : " of another length";
    return `${getOptimiserLabel(recipe.optimiser)} runs${suffix}`;
  });
  const dots = [...groups].map(
    ([name, group]): Mark => ({
      kind: "dots",
      name,
      style: { ...getSeriesStyle(group[0]?.recipe.optimiser ?? ""), width: 0, marker_offset: 0 },
      radius: 5.5,
      opacity: group[0]?.updates === manifest.challenge.updates ? 1 : 0.45,
      x: group.map(({ recipe }) => recipe.peak),
      y: group.map(({ loss }) => loss),
    }),
  );
  const labels = runs.map(({ recipe, loss, number }, index): Mark => {
    const text = showLosses ? formatNumber(loss, 3) : String(number);
    return { kind: "text", x: recipe.peak, y: loss, text, below: showLosses && index % 2 === 1 };
  });
  return [...dots, ...labels];
}

function getRangeTestMarks({ attempts }: ChallengeView): Mark[] {
  const suggested = attempts.findLast((each) => each.suggested)?.suggested;
  const lines = attempts.flatMap(({ range, x, losses: y }, index): Mark[] => {
    const [name, style] = [`Range test ${index + 1}`, getLineStyle(range?.optimiser)];
    return range ? [{ kind: "line", name, style, opacity: 0.6, x, y }] : [];
  });
  if (!suggested) return lines;
  return [...lines, { kind: "rule", axis: "x", at: suggested, label: `suggested ${suggested}` }];
}

/** With the `peak` to submit, it shows only the training runs, and a click sets the recipe. */
export function AllAttemptsChart({ view, peak }: ViewProps & { peak?: number }): JSX.Element {
  const background = peak ? [{ ...YOUR_PEAK, at: peak }] : getRangeTestMarks(view);
  const marks = [...background, ...getRunMarks(view, !!peak)];
  const series = getNamedSeries(marks);
  const onPick = (x: number, _y: number, point?: DataPoint): void => {
    const run = getRuns(view).find(
      (each) => each.recipe.peak === point?.x && each.loss === point.y,
    );
    if (run) recipe.setValue(run.recipe);
    else recipe.peak.trySetValue(Number(x.toPrecision(2)));
  };
  return (
    <Chart
      title={peak ? "Final development loss of your runs" : "Loss against rate: all attempts"}
      size="main"
      tools={<Legend entries={series} />}
      x={getRateAxis("peak rate", [...series.map(({ x }) => x), peak ? [peak] : []])}
      y={getLossAxis(series.map(({ y }) => y))}
      marks={marks}
      getTable={() => ({
        header: ["attempt", "settings", "result"],
        rows: view.attempts.map(({ label, result }, index) => [index + 1, label, result]),
      })}
      onPick={peak ? onPick : undefined}
    />
  );
}

export function SweepChart(props: { sweeps: PeakSweep[]; score: ScoreView }): JSX.Element {
  const { peak, reference_peak: reference } = props.score;
  const lines = getNamedSeries(
    props.sweeps.map(({ id, label, peaks: x, losses: y }) => {
      return { kind: "line", name: label, style: getSeriesStyle(id), x, y, showMarkers: true };
    }),
  );
  return (
    <Chart
      title="The map: final development loss with warmup-cosine"
      size="main"
      tools={<Legend entries={lines} />}
      x={getRateAxis("peak rate", [...lines.map(({ x }) => x), [peak]])}
      y={getLossAxis(lines.map(({ y }) => y))}
      marks={[
        ...lines,
        { kind: "rule", axis: "x", at: reference },
        { kind: "text", x: reference, y: 0, text: " reference", colour: "muted", align: "left" },
        { ...YOUR_PEAK, at: peak },
      ]}
    />
  );
}
