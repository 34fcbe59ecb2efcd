// Each schedule's loss at 256 peak rates.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { Chart, type DataPoint } from "../../charts/Chart.tsx";
import { formatScaledTitle, getLossAxis, ScalePicker } from "../../charts/LossChart.tsx";
import { createLine, createRule, createText } from "../../charts/mark-factories.ts";
import type { Mark, TableData } from "../../charts/marks.ts";
import { getSeriesStyle } from "../../charts/series-style.ts";
import { Figure, FigureLayout } from "../../figures/Figure.tsx";
import { GuidedFields, ResetSeedButton } from "../../figures/GuidedSettings.tsx";
import { formatCount, formatNumber } from "../../lib/format.ts";
import { getMethodLabel } from "../../lib/manifest.ts";
import { showToast } from "../../lib/notifications.ts";
import type { RateMapResult } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { guidedControls, guidedData, isIdMissing } from "../../store/settings.ts";
import { Controls } from "../../ui/controls.tsx";
import { QueryResult } from "../../ui/QueryResult.tsx";

type Metric = "final" | "best";

const TITLES = { final: "Final development loss", best: "Best development loss" };
const { peak, allowance, patience } = guidedControls;

const scale = signal("zoom");
const mapQuery = new Query(
  "get_rate_map",
  () => {
    if (isIdMissing.value) return null;
    return { allowance: allowance.value, patience: patience.value, data: guidedData.value };
  },
  { chargesBudget: true, marksPaint: true },
);

/** Select the `hovered` point's peak, or else the one of `peaks` that is nearest to `x`. */
function selectPeak(peaks: number[], x: number, hovered?: DataPoint): void {
  const getDistance = (rate: number): number => Math.abs(Math.log(rate / x));
  const rate = hovered?.x ?? peaks.reduce((a, b) => (getDistance(b) < getDistance(a) ? b : a));
  peak.trySetValue(rate);
  showToast(`The peak rate in Schedules is now ${rate}.`);
}

function RateMapChart({ map, metric }: { map: RateMapResult; metric: Metric }): JSX.Element {
  const { rounding_bands, curves, peaks, limit } = map;
  const bands = rounding_bands.map(([from, to], index): Mark => {
    const hasLabel = index === rounding_bands.length - 1 && metric === "final";
    const label = hasLabel ? "rounding decides" : undefined;
    return { kind: "band", from, to, colour: "bad", label };
  });
  const lines = curves.map((curve) => {
    const options = { name: getMethodLabel(curve.method), showMarkers: true };
    return createLine(peaks, curve[metric], getSeriesStyle(curve.method), options);
  });
  const annotations = [
    createRule("x", limit ?? 0, "bad", `limit ${formatNumber(limit)}`),
    createRule("x", peak.value, "ink"),
    createText(peak.value, 0, `your peak ${peak.value} `, { align: "right" }),
  ];
  const formatCells = (k: number): string[] =>
    curves.map(({ [metric]: losses, unstable, rounding_sensitive }) => {
      const note = rounding_sensitive[k] ? ", rounding decides" : "";
      return `${losses[k] ?? ""}${unstable[k] ? ", unstable" : ""}${note}`;
    });
  const getTable = (): TableData => ({
    header: ["peak", ...curves.map((curve) => getMethodLabel(curve.method))],
    rows: peaks.map((rate, k) => [rate, ...formatCells(k)]),
  });
  const bestLosses = curves.map((curve) => curve.best);
  return (
    <Chart
      title={formatScaledTitle(TITLES[metric], scale.value)}
      caption={map.settings}
      size={metric === "final" ? "main" : "medium"}
      showLegend={metric === "final"}
      tools={<ScalePicker scale={scale} />}
      x={{ label: "peak rate", range: [peak.spec.low, peak.spec.high], log: true }}
      y={getLossAxis(map.data, bestLosses, scale.value)}
      marks={[...bands, ...lines, ...annotations]}
      getTable={getTable}
      onPick={(x, _, hovered) => selectPeak(peaks, x, hovered)}
    />
  );
}

const formatCaption = ({ peaks, curves, settings }: RateMapResult): string =>
  `${formatCount(peaks.length * curves.length)} runs with ${settings}. Click the map to set the peak rate.`;

export const RateMap = (): JSX.Element => (
  <Figure title="The rate map" requests={[mapQuery]} needsId>
    <Controls>
      <GuidedFields />
      <ResetSeedButton />
    </Controls>
    <QueryResult query={mapQuery} caption={formatCaption}>
      {(map) => (
        <FigureLayout aside={<RateMapChart map={map} metric="best" />}>
          <RateMapChart map={map} metric="final" />
        </FigureLayout>
      )}
    </QueryResult>
  </Figure>
);
