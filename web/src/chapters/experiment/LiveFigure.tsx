// The live figure: curves that follow the controls.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { LossChart, ScalePicker } from "../../charts/LossChart.tsx";
import { ComparisonRateChart } from "../../charts/RateChart.tsx";
import { Disclosure, Figure, FigureLayout } from "../../figures/Figure.tsx";
import { PeakRateField } from "../../figures/GuidedSettings.tsx";
import { RecordRunsButton } from "../../figures/RecordingStatus.tsx";
import { Findings, ResultsTable } from "../../figures/Results.tsx";
import type { ComparisonSummary } from "../../lib/types.ts";
import { liveControls } from "../../store/settings.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls, NumberField } from "../../ui/controls.tsx";
import { QueryResult } from "../../ui/QueryResult.tsx";
import { previewQuery, recorder, recordLiveRuns } from "./state.ts";

export const liveScale = signal("log");
/** The loss that the large chart shows. */
export const liveSplit = signal<"train" | "dev">("dev");

type SummaryProps = { summary: ComparisonSummary };

/** The caption that names the settings of a preview. */
export const formatCaption = ({ summary }: SummaryProps): string => `Showing ${summary.settings}.`;

export const DevLossChart = ({ summary }: SummaryProps): JSX.Element => (
  <LossChart summary={summary} split="dev" scale={liveScale.value} size="medium" showEndLabels />
);

export function RecordLiveRuns(): JSX.Element {
  return (
    <RecordRunsButton
      recorder={recorder}
      comparison={previewQuery.currentRequest.value}
      onClick={recordLiveRuns}
    />
  );
}

function Curves({ summary }: SummaryProps): JSX.Element {
  const split = liveSplit.value;
  const otherSplit = split === "dev" ? "train" : "dev";
  const shared = { summary, scale: liveScale.value };
  const aside = (
    <>
      <ComparisonRateChart summary={summary} />
      <LossChart {...shared} split={otherSplit} size="short" />
    </>
  );
  const tools = (
    <div class="actions">
      <Button variant="quiet" onClick={() => (liveSplit.value = otherSplit)}>
        {split === "dev" ? "Show training" : "Show development"}
      </Button>
      <ScalePicker scale={liveScale} />
    </div>
  );
  return (
    <FigureLayout aside={aside}>
      <LossChart {...shared} split={split} size="main" showEndLabels tools={tools} />
    </FigureLayout>
  );
}

export function LiveFigure(): JSX.Element {
  const { low, high } = liveControls.allowance.spec;
  return (
    <Figure title="Live mode" requests={[previewQuery, recorder]} needsId pinned>
      <Controls>
        <PeakRateField setting={liveControls.peak} />
        <NumberField setting={liveControls.allowance} slider={{ low, high, log: true }} />
        <NumberField setting={liveControls.patience} hint="0 = off" slider={{ low: 0, high: 40 }} />
      </Controls>
      <QueryResult query={previewQuery} caption={formatCaption}>
        {({ summary }) => (
          <>
            <Curves summary={summary} />
            <RecordLiveRuns />
            <Findings findings={summary.findings} />
            <Disclosure title="Every number">
              <ResultsTable summary={summary} caption="Live results" />
            </Disclosure>
          </>
        )}
      </QueryResult>
    </Figure>
  );
}
