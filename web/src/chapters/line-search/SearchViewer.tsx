// One line search, one trial at a time.
import { computed, signal } from "@preact/signals";
import type { JSX } from "preact";
import { Chart } from "../../charts/Chart.tsx";
import { createDots, createLine, createRule, createText } from "../../charts/mark-factories.ts";
import type { Mark, TableData } from "../../charts/marks.ts";
import { getSeriesStyle, REFERENCE_STYLE, type SeriesStyle } from "../../charts/series-style.ts";
import { Figure, FigureLayout } from "../../figures/Figure.tsx";
import { Findings } from "../../figures/Results.tsx";
import { bindSignal } from "../../lib/bind.ts";
import { formatNumber } from "../../lib/format.ts";
import { getMethodLabel, manifest } from "../../lib/manifest.ts";
import type { Reply, Request, SearchTrace, TrialStep } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { guidedData, isIdMissing, searchControls } from "../../store/settings.ts";
import { surfaceOptions } from "../../store/surfaces.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls, getMethodOptions, Scrubber, Select } from "../../ui/controls.tsx";
import { QueryResult } from "../../ui/QueryResult.tsx";
import { ArmijoControls, StartRateField, searchSettings, usesArmijo } from "./controls.tsx";

type SearchReply = Reply<"get_search_trials">;

const LABELLED_TRIAL_COUNT = 4;
const LOSS_OPTIONS = [["lab", "The lab's training loss"] as const, ...surfaceOptions];

const surfaces: Record<string, typeof manifest.surfaces.bowl> = manifest.surfaces;
const surfaceName = signal("lab");
const selectedMethod = signal("backtracking");
const update = signal(1);
const visibleTrialCount = signal(1);

const methods = computed(() => surfaces[surfaceName.value]?.methods ?? manifest.searches);
const method = computed(() =>
  methods.value.includes(selectedMethod.value) ? selectedMethod.value : "bisection",
);

function getRequest(): Request<"get_search_trials"> | null {
  if (isIdMissing.value) return null;
  const [surface, peak] = [surfaces[surfaceName.value], searchControls.start.value];
  return {
    surface: surfaceName.value,
    start: surface ? [surface.a.default, surface.b.default] : [],
    data: guidedData.value,
    method: method.value,
    // Only the visible controls affect the search.
    settings: usesArmijo(method.value) ? searchSettings.value : { peak },
    update: update.value,
  };
}

const searchQuery = new Query("get_search_trials", getRequest, { marksPaint: true });

/** High enough for the trials near the minimum, but low enough that the curve is not flattened. */
const getAxisTop = ({ changes, depth }: SearchTrace): number =>
  Math.min(Math.max(changes.at(-1) ?? 0, depth), 3 * depth);

function getCurveMarks(search: SearchTrace, method: string, trial: TrialStep): Mark[] {
  const marks: Mark[] = (usesArmijo(method) ? search.armijo_ranges : []).map(([from, to]) => {
    return { kind: "band", from, to, colour: "good", label: "Armijo accepts" };
  });
  const addLine = (name: string, x: number[], y: (number | null)[], style: SeriesStyle): void => {
    marks.push(createLine(x, y, style, { name, unbounded: true }));
  };
  const [{ colour }, ends] = [getSeriesStyle(method), [0, search.max_rate]];
  marks.push(createRule("y", 0, undefined, "h(0)"));
  addLine("h(α)", search.rates, search.changes, { colour: "ink", width: 2.4 });
  addLine("Tangent at 0", ends, [0, search.tangent_end], { ...REFERENCE_STYLE, dash: [2, 3] });
  if (usesArmijo(method)) {
    const style = { colour: "good", width: 1.8, dash: [8, 4] };
    addLine("Armijo line", ends, [0, search.armijo_end], style);
  }
  if (trial.bracket) {
    const y = 0.45 * search.depth;
    addLine("Bracket", trial.bracket, [y, y], { colour, width: 5 });
    for (const rate of trial.bracket) marks.push(createRule("x", rate, colour));
  }
  if (trial.parabola && trial.parabola_minimum) {
    const [x, y] = trial.parabola_minimum;
    addLine("Parabola", search.rates, trial.parabola, { colour, width: 4, dash: [5, 7] });
    marks.push(createRule("x", x, colour, "parabola's minimum"));
    marks.push(createDots([x], [y], { colour, width: 0, shape: "diamond" }, { radius: 6 }));
  }
  return marks;
}

function getTrialMarks(search: SearchTrace, method: string, trials: TrialStep[]): Mark[] {
  const { max_rate } = search;
  const style = { colour: getSeriesStyle(method).colour, width: 0, shape: "circle" } as const;
  // A trial beyond the axis, or without a finite loss, gets an overflow marker at the top.
  const x = trials.map(({ rate }) => Math.min(rate, max_rate));
  const y = trials.map(({ rate, change }) => (rate > max_rate ? Infinity : (change ?? Infinity)));
  const labels = x.flatMap((rate, index) => {
    const laterRates = x.slice(index + 1);
    const overlaps = laterRates.some((later) => Math.abs(later - rate) <= 0.025 * max_rate);
    if (overlaps || laterRates.length >= LABELLED_TRIAL_COUNT) return [];
    return createText(rate, Math.min(y[index] ?? 0, 0.8 * getAxisTop(search)), String(index + 1));
  });
  return [
    createDots(x, y, style, { name: "Trials", radius: 4.5, opacity: 0.55 }),
    createDots(x.slice(-1), y.slice(-1), style, { radius: 6.5 }),
    ...labels,
  ];
}

const getTable = ({ trials, rates, changes }: SearchTrace): TableData => ({
  header: ["point", "rate α", "h(α) − h(0)", "h′(α)"],
  rows: [
    ...trials.map(({ rate, change, slope }, index) => [`trial ${index + 1}`, rate, change, slope]),
    ...rates.map((rate, index) => ["curve", rate, changes[index], null]),
  ],
});

function TrialStepper({ search, method }: { search: SearchReply; method: string }): JSX.Element {
  if (!("trials" in search)) return <Findings findings={[search.conclusion]} />;
  const trials = search.trials.slice(0, visibleTrialCount.value);
  const [trial, total] = [trials.at(-1) as TrialStep, search.trials.length];
  const isLast = trials.length === total;
  const stepBy = (offset: number): void => {
    visibleTrialCount.value = Math.max(1, Math.min(visibleTrialCount.peek(), total) + offset);
  };
  const note = trial.rate > search.max_rate ? " (off the chart)" : "";
  const finding = `Trial ${trials.length} of ${total}. ${trial.action}: at α = ${formatNumber(trial.rate, 5)}${note}, ${trial.finding}.`;
  return (
    <FigureLayout>
      <Chart
        title="Change in loss along the line, h(α) − h(0)"
        caption={`${getMethodLabel(method)}, update ${search.update}: h(0) = ${search.value}, h′(0) = ${search.slope}`}
        size="main"
        showLegend
        x={{ label: "rate α", range: [0, search.max_rate] }}
        y={{ range: [-1.45 * search.depth, getAxisTop(search)] }}
        marks={[...getCurveMarks(search, method, trial), ...getTrialMarks(search, method, trials)]}
        getTable={() => getTable(search)}
      />
      <div class="actions">
        <Button variant="primary" repeatable disabled={isLast} onClick={() => stepBy(1)}>
          Next trial
        </Button>
        <Button repeatable disabled={trials.length === 1} onClick={() => stepBy(-1)}>
          Previous trial
        </Button>
        <Button onClick={() => (visibleTrialCount.value = isLast ? 1 : Infinity)}>
          {isLast ? "First trial" : "All trials"}
        </Button>
      </div>
      <div role="status">
        <Findings findings={isLast ? [finding, search.conclusion] : [finding]} />
      </div>
    </FigureLayout>
  );
}

const formatCaption = (method: string): string =>
  method === "exact"
    ? "The exact search needs no starting rate."
    : "The starting rate is for update 1. Each later search starts from the rate last accepted.";

function selectMethod(name: string): void {
  selectedMethod.value = name;
  visibleTrialCount.value = 1;
}

export function SearchViewer(): JSX.Element {
  const reply = searchQuery.result.value;
  const search = reply && "trials" in reply ? reply : { update: 1, search_count: 1 };
  return (
    <Figure title="One search" requests={[searchQuery]} needsId>
      <Controls>
        <Select
          label="Search"
          value={method.value}
          options={getMethodOptions(methods.value)}
          onChange={selectMethod}
        />
        <Select label="Loss to search" options={LOSS_OPTIONS} {...bindSignal(surfaceName)} />
        <Scrubber
          label="Update"
          min={1}
          max={search.search_count}
          text={`${search.update} of ${search.search_count}`}
          {...bindSignal(update)}
        />
      </Controls>
      {method.value !== "exact" && (
        <Controls>
          <StartRateField />
          {usesArmijo(method.value) && <ArmijoControls slider />}
        </Controls>
      )}
      <QueryResult query={searchQuery} caption={(_, request) => formatCaption(request.method)}>
        {(result, request) => <TrialStepper search={result} method={request.method} />}
      </QueryResult>
    </Figure>
  );
}
