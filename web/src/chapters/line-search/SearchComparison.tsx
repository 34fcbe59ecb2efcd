// Line searches against schedules on the lab's data, by updates and by evaluations.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { LossChart, ScalePicker } from "../../charts/LossChart.tsx";
import { ComparisonRateChart } from "../../charts/RateChart.tsx";
import { Disclosure, Figure, FigureLayout } from "../../figures/Figure.tsx";
import { GuidedFields, ResetSeedButton } from "../../figures/GuidedSettings.tsx";
import { RecordRunsButton } from "../../figures/RecordingStatus.tsx";
import { Findings, ResultsTable } from "../../figures/Results.tsx";
import { MultiChoiceSetting, validateSettings } from "../../lib/fields.ts";
import { manifest } from "../../lib/manifest.ts";
import type { ComparisonPreview } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { ComparisonRecorder } from "../../store/recording.ts";
import {
  armijoSettings,
  guidedData,
  guidedFields,
  guidedSettings,
  isIdMissing,
  searchControls,
} from "../../store/settings.ts";
import { Controls, MethodCheckboxes } from "../../ui/controls.tsx";
import { QueryResult } from "../../ui/QueryResult.tsx";
import { ArmijoControls } from "./controls.tsx";

const methods = new MultiChoiceSetting(manifest.guided_methods, ["cosine", ...manifest.searches]);
const scale = signal("zoom");
const recorder = new ComparisonRecorder("line-search");
const previewQuery = new Query(
  "preview_comparison",
  () => {
    const settings = { ...guidedSettings.value, ...armijoSettings.value };
    return isIdMissing.value ? null : { methods: methods.value, settings, data: guidedData.value };
  },
  { chargesBudget: true, marksPaint: true },
);

function recordRuns(): void {
  const request = previewQuery.currentRequest.peek();
  if (request && validateSettings(...guidedFields, searchControls.c1)) recorder.record(request);
}

function renderResult({ summary }: ComparisonPreview): JSX.Element {
  const chartProps = { summary, scale: scale.value };
  const request = previewQuery.currentRequest.value;
  const aside = (
    <>
      <LossChart {...chartProps} size="short" split="train" title="Training, by updates" />
      <LossChart {...chartProps} size="short" split="dev" title="Development, by updates" />
      <ComparisonRateChart summary={summary} title="Chosen and planned rates" />
    </>
  );
  return (
    <>
      <FigureLayout aside={aside}>
        <LossChart
          {...chartProps}
          size="main"
          showEndLabels
          split="train"
          costUnit="evaluations"
          title="Training loss by evaluations"
          tools={<ScalePicker scale={scale} />}
        />
      </FigureLayout>
      <RecordRunsButton recorder={recorder} comparison={request} onClick={recordRuns} />
      <Findings findings={summary.findings} />
    </>
  );
}

const formatCaption = ({ summary }: ComparisonPreview): string =>
  `Showing ${summary.settings}. A search starts from the peak rate.`;

export function SearchComparison(): JSX.Element {
  const summary = previewQuery.result.value?.summary;
  return (
    <Figure title="Searches against a schedule" requests={[previewQuery, recorder]} needsId>
      <Controls>
        <GuidedFields />
        <ArmijoControls />
        <ResetSeedButton />
      </Controls>
      <QueryResult query={previewQuery} caption={formatCaption}>
        {renderResult}
      </QueryResult>
      <Disclosure title="Other methods, and every number">
        <MethodCheckboxes label="Methods to compare" setting={methods} />
        {summary && <ResultsTable summary={summary} caption="Results of the searches" />}
      </Disclosure>
    </Figure>
  );
}
