// The learner's custom schedule, compared with those of live mode.
import type { JSX } from "preact";
import { ComparisonRateChart } from "../../charts/RateChart.tsx";
import { Figure, FigureLayout } from "../../figures/Figure.tsx";
import { Button } from "../../ui/Button.tsx";
import { QueryResult } from "../../ui/QueryResult.tsx";
import { CodeRunner } from "./CodeRunner.tsx";
import { enableCustomSchedule, isCustomEnabled, report, sandbox } from "./custom-schedule.ts";
import { DevLossChart, formatCaption, RecordLiveRuns } from "./LiveFigure.tsx";
import { previewQuery, recorder } from "./state.ts";

export function CustomSchedule(): JSX.Element {
  return (
    <Figure title="Your schedule" requests={[previewQuery, recorder]} needsId>
      <CodeRunner
        file="rate"
        sandbox={sandbox}
        runLabel="Race it"
        onRun={enableCustomSchedule}
        report={report.value}
        successMessage={
          isCustomEnabled.value && report.value?.rates && "Your schedule is in the race."
        }
      >
        {isCustomEnabled.value && (
          <Button onClick={() => (isCustomEnabled.value = false)}>Leave the race</Button>
        )}
      </CodeRunner>
      <QueryResult query={previewQuery} caption={formatCaption}>
        {({ summary }) => (
          <FigureLayout horizontal aside={<ComparisonRateChart summary={summary} size="medium" />}>
            <DevLossChart summary={summary} />
          </FigureLayout>
        )}
      </QueryResult>
      <RecordLiveRuns />
    </Figure>
  );
}
