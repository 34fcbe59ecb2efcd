// The first figure: the comparison of the four schedules.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { FitChart } from "../../charts/FitChart.tsx";
import { LossChart, ScalePicker } from "../../charts/LossChart.tsx";
import { LossDetailChart } from "../../charts/LossDetailChart.tsx";
import { ComparisonRateChart, RateChart } from "../../charts/RateChart.tsx";
import { Disclosure, Figure, FigureLayout } from "../../figures/Figure.tsx";
import { GuidedFields, ResetSeedButton } from "../../figures/GuidedSettings.tsx";
import { RecordingStatus } from "../../figures/RecordingStatus.tsx";
import { Findings, ResultsTable } from "../../figures/Results.tsx";
import { StudentIdField } from "../../figures/StudentId.tsx";
import type { ComparisonSummary } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { guidedData, isIdMissing, isSeedPerStudent } from "../../store/settings.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls } from "../../ui/controls.tsx";
import { QueryResult, ResultFrame } from "../../ui/QueryResult.tsx";
import * as state from "./comparison-state.ts";

const { recorder, planQuery, latestSummary, isOutdated, formatPlan } = state;
const scale = signal("full");
const dataQuery = new Query("get_fit", () =>
  isIdMissing.value || latestSummary.value ? null : { data: guidedData.value, weights: null },
);
const SETUP_CAPTION = "Nothing has been trained yet. Predict, then run.";

/** Until the first run the figure shows only its inputs, so that the learner can still predict. */
function ComparisonSetup(): JSX.Element {
  const fit = dataQuery.isOutdated.value ? null : dataQuery.result.value;
  const dataChart = fit && (
    <FitChart title="The data to learn" size="short" caption={fit.data.description} fit={fit} />
  );
  return (
    <QueryResult query={planQuery} caption={() => SETUP_CAPTION}>
      {(plans, request) => (
        <FigureLayout aside={dataChart}>
          <RateChart
            title="Planned rate"
            size="main"
            showEndLabels
            plans={plans}
            caption={formatPlan(request)}
          />
        </FigureLayout>
      )}
    </QueryResult>
  );
}

function RateAside({ summary }: { summary: ComparisonSummary }): JSX.Element {
  const next = isOutdated.value && planQuery.response.value;
  if (!next) return <ComparisonRateChart summary={summary} />;
  const caption = formatPlan(next.request);
  return (
    <div class="current">
      <RateChart title="Planned rate, next run" size="short" plans={next.reply} caption={caption} />
    </div>
  );
}

function ComparisonResult({ summary }: { summary: ComparisonSummary }): JSX.Element {
  const chartProps = { summary, scale: scale.value, size: "short" } as const;
  const aside = (
    <>
      <RateAside summary={summary} />
      <LossChart {...chartProps} split="train" />
      <LossChart {...chartProps} split="dev" />
    </>
  );
  return (
    <ResultFrame
      caption={`Comparison ${state.latestNumber.value}: ${summary.settings}.`}
      outdated={isOutdated.value && "The controls have moved: run again."}
      status={<RecordingStatus recorder={recorder} current={!isOutdated.value} />}
    >
      <FigureLayout aside={aside}>
        <Findings findings={summary.findings} verdicts={summary.verdicts} />
        <LossDetailChart summary={summary} size="main" showLegend />
      </FigureLayout>
      <Disclosure title="Every number, and other scales">
        <ResultsTable summary={summary} caption="Results of the comparison" />
        <ScalePicker scale={scale} />
      </Disclosure>
    </ResultFrame>
  );
}

export function ScheduleComparison(): JSX.Element {
  const summary = latestSummary.value;
  const messages = summary && [...summary.verdicts.map(({ text }) => text), ...summary.findings];
  return (
    <Figure
      title="Four plans, one race"
      requests={[recorder, planQuery, dataQuery]}
      animationKey={summary}
      announcements={messages}
    >
      <Controls onSubmit={state.runComparison}>
        {isSeedPerStudent && <StudentIdField />}
        <GuidedFields />
        <Button variant="primary">Run comparison</Button>
        <ResetSeedButton />
      </Controls>
      {!summary && <RecordingStatus recorder={recorder} current={false} />}
      {summary ? <ComparisonResult summary={summary} /> : <ComparisonSetup />}
    </Figure>
  );
}
