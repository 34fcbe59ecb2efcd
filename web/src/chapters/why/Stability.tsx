// The stability limit and late overfitting, by the eigendirections of the Hessian.
import { batch, signal } from "@preact/signals";
import type { JSX } from "preact";
import { Chart } from "../../charts/Chart.tsx";
import { Legend } from "../../charts/Legend.tsx";
import { getLossSeries, getUpdateAxis, LossChart } from "../../charts/LossChart.tsx";
import { LossDetailChart } from "../../charts/LossDetailChart.tsx";
import { createDots, createLine, createRule, createText } from "../../charts/mark-factories.ts";
import { getLogRange, getNamedSeries, type Mark } from "../../charts/marks.ts";
import { ComparisonRateChart } from "../../charts/RateChart.tsx";
import type { SeriesStyle } from "../../charts/series-style.ts";
import { Disclosure, Figure, FigureLayout } from "../../figures/Figure.tsx";
import { AllowanceField, PeakRateField, ResetSeedButton } from "../../figures/GuidedSettings.tsx";
import { Findings } from "../../figures/Results.tsx";
import { scrollToResult } from "../../figures/scroll-to-result.ts";
import { bindSignal } from "../../lib/bind.ts";
import { NumberSetting } from "../../lib/fields.ts";
import { formatNumber } from "../../lib/format.ts";
import { getMethodLabel, manifest } from "../../lib/manifest.ts";
import type { Request, StabilityResult } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { guidedControls, guidedData, isIdMissing } from "../../store/settings.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls, getMethodOptions, Select } from "../../ui/controls.tsx";
import { QueryResult } from "../../ui/QueryResult.tsx";
import { Table } from "../../ui/Table.tsx";

const methodOptions = getMethodOptions(manifest.standard_schedules);
const peak = new NumberSetting(manifest.fields.guided_peak, 1.05);
const method = signal("cosine");
const stabilityQuery = new Query(
  "get_stability",
  () => {
    if (isIdMissing.value) return null;
    const allowance = guidedControls.allowance.value;
    return { peak: peak.value, method: method.value, allowance, data: guidedData.value };
  },
  { chargesBudget: true, marksPaint: true },
);

/** A button for the lesson's text that sets the figure to `presetPeak` and `presetMethod`. */
export function createPresetButton(label: string, presetPeak: number, presetMethod: string) {
  const applyPreset = (): void => {
    batch(() => {
      peak.trySetValue(presetPeak);
      method.value = presetMethod;
    });
    scrollToResult(document.querySelector('[data-slot="stability"]'), [stabilityQuery]);
  };
  return (): JSX.Element => (
    <Button
      pressed={peak.value === presetPeak && method.value === presetMethod}
      onClick={applyPreset}
    >
      {label}
    </Button>
  );
}

function getDirectionMarks(result: StabilityResult): Mark[] {
  const { updates, measured, predicted, deviation_update } = result;
  const extremeStyles: Record<number, SeriesStyle> = {
    0: { colour: "teal", width: 2, shape: "square" },
    [measured.length - 1]: { colour: "red", width: 2 },
  };
  const marks = measured.flatMap((losses, index): Mark[] => {
    const style = extremeStyles[index] ?? { colour: "slate", width: 1 };
    const [name, opacity] = [`Direction ${index + 1}`, index in extremeStyles ? 1 : 0.45];
    return [
      createLine(updates, predicted[index] ?? [], style, { name: `${name}, predicted`, opacity }),
      createDots(updates, losses, style, { name: `${name}, measured`, opacity, radius: 2.2 }),
    ];
  });
  const addLabel = (text: string, colour: string, fraction: number, y: number[] = []): void => {
    const index = Math.max(1, Math.round(fraction * (updates.length - 1)));
    marks.push(createText(updates[index] ?? 0, y[index] ?? 0, text, { colour, align: "left" }));
  };
  addLabel("slowest direction", "teal", 0.8, measured[0]);
  addLabel("fastest direction", "red", 0.05, measured.at(-1));
  if (deviation_update === null) return marks;
  return [...marks, createRule("x", deviation_update, "ink", "dots leave the lines")];
}

function EigenvalueTable({ eigenvalues, contraction_factors }: StabilityResult): JSX.Element {
  const notes: Record<number, string> = { 0: ", slowest", [eigenvalues.length - 1]: ", fastest" };
  const factors = contraction_factors.map((factor) => {
    const text = formatNumber(factor, 3);
    return Math.abs(factor) > 1 + 1e-9 ? <span class="tag bad">{text} grows</span> : text;
  });
  return (
    <Table
      caption="Eigenvalues of the curvature"
      header={["Direction", ...eigenvalues.map((_, k) => `${k + 1}${notes[k] ?? ""}`)]}
      rows={[
        ["Curvature λ", ...eigenvalues.map((value) => formatNumber(value))],
        ["1 − peak × λ", ...factors],
      ]}
    />
  );
}

function renderResult(result: StabilityResult, request: Request<"get_stability">): JSX.Element {
  const { summary, limit, is_stable, updates, dev_with_slowest_frozen } = result;
  const [name, style] = ["Slowest direction held", { colour: "ink", width: 2, dash: [6, 3] }];
  const frozen = is_stable ? [createLine(updates, dev_with_slowest_frozen, style, { name })] : [];
  const aside = (
    <>
      <ComparisonRateChart summary={summary} title="Rate against the limit" limit={limit} />
      {is_stable ? (
        <LossDetailChart summary={summary} size="short" extraMarks={frozen} />
      ) : (
        <LossChart summary={summary} split="dev" scale="full" size="short" />
      )}
    </>
  );
  return (
    <>
      <FigureLayout aside={aside}>
        <Chart
          title={`${getMethodLabel(request.method)}: loss left in each direction`}
          tools={<span class="note">Dots are measured; lines are predicted.</span>}
          caption={summary.settings}
          size="main"
          x={getUpdateAxis(summary)}
          y={{ range: [1e-16, getLogRange([[100], ...result.measured])[1]], log: true }}
          marks={getDirectionMarks(result)}
        />
        <Findings findings={result.findings} />
      </FigureLayout>
      <Legend entries={getNamedSeries([...getLossSeries(summary.curves, "dev"), ...frozen])} />
      <Disclosure title="The eight directions in numbers">
        <EigenvalueTable {...result} />
      </Disclosure>
    </>
  );
}

export const StabilityFigure = (): JSX.Element => (
  <Figure title="The speed limit" requests={[stabilityQuery]} needsId>
    <Controls>
      <PeakRateField setting={peak} limit={stabilityQuery.result.value?.limit} />
      <Select label="Plan" options={methodOptions} {...bindSignal(method)} />
      <AllowanceField />
      <ResetSeedButton />
    </Controls>
    <QueryResult query={stabilityQuery} caption={({ summary }) => `Shown for ${summary.settings}.`}>
      {renderResult}
    </QueryResult>
  </Figure>
);
