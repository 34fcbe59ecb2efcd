// The individual run, one update at a time.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { JSX } from "preact";
import { Chart } from "../../charts/Chart.tsx";
import { getSharedLossAxis, getUpdateAxis } from "../../charts/LossChart.tsx";
import { createDots, createLine, createRule, createText } from "../../charts/mark-factories.ts";
import type { Mark } from "../../charts/marks.ts";
import { ComparisonRateChart } from "../../charts/RateChart.tsx";
import { getSeriesStyle } from "../../charts/series-style.ts";
import { Figure, FigureLayout } from "../../figures/Figure.tsx";
import { GuidedFields } from "../../figures/GuidedSettings.tsx";
import { StopReason } from "../../figures/Results.tsx";
import { validateSettings } from "../../lib/fields.ts";
import { formatNumber } from "../../lib/format.ts";
import { getMethodLabel, manifest } from "../../lib/manifest.ts";
import type { RunRecord, StepInspection } from "../../lib/types.ts";
import { Mutation, type RequestOptions } from "../../runtime/mutation.ts";
import { Query } from "../../runtime/query.ts";
import {
  comparisonRuns,
  getDatasetInput,
  individualRun,
  inspection,
  removeRuns,
  updateWork,
} from "../../store/history.ts";
import { openedHistory } from "../../store/opening.ts";
import { hasStaleStudentId, withCurrentStudentId } from "../../store/recording.ts";
import { confirmIndividualReset } from "../../store/removing.ts";
import {
  guidedControls,
  guidedData,
  guidedFields,
  guidedSettings,
  isIdMissing,
} from "../../store/settings.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls, getMethodOptions, Select } from "../../ui/controls.tsx";
import { QueryResult, ResultFrame } from "../../ui/QueryResult.tsx";
import { RequestStatus } from "../../ui/RequestStatus.tsx";
import { StatTiles, Table } from "../../ui/Table.tsx";
import { matchesControls } from "./comparison-state.ts";

const PLAY_INTERVAL_MS = 45;

const newRunRequest = computed(() => ({
  method: guidedControls.method.value,
  settings: guidedSettings.value,
  data: guidedData.value,
}));

const initialQuery = new Query("get_initial_step", () =>
  individualRun.value || isIdMissing.value ? null : newRunRequest.value,
);
const stepMutation = new Mutation("advance_run", { chargesBudget: true, marksPaint: true });
const isPlaying = signal(false);
const isCancelled = signal(false);

const hasEnded = computed(
  () => isCancelled.value || (individualRun.value?.stop_reason ?? "unfinished") !== "unfinished",
);

let stepQueue = Promise.resolve(false);
let generation = 0; // incremented to drop the steps queued before a pause, cancel or reset

/** Queue a step, so that five quick clicks make five updates. Resolves to whether it was made. */
function queueStep(untilCheck: boolean): Promise<boolean> {
  if (!individualRun.peek() && !validateSettings(...guidedFields)) return Promise.resolve(false);
  const [initial, startGeneration] = [newRunRequest.peek(), generation];
  const options: RequestOptions<"advance_run"> = {
    getRequest: () => {
      const run = individualRun.peek() ?? null;
      const data = run ? getDatasetInput(run) : withCurrentStudentId(initial.data);
      return { ...initial, run, data, until_check: untilCheck };
    },
    isStale: hasStaleStudentId,
    onSuccess: (reply) => {
      updateWork({ runs: [...comparisonRuns.peek(), reply.run], datasets: reply.datasets });
      inspection.value = reply.inspection;
    },
  };
  stepQueue = stepQueue.then(
    () => startGeneration === generation && !hasEnded.peek() && stepMutation.run(options),
  );
  return stepQueue;
}

async function play(): Promise<void> {
  const startGeneration = generation;
  isPlaying.value = true;
  while (startGeneration === generation && (await queueStep(false)) && !hasEnded.peek()) {
    await new Promise((resolve) => setTimeout(resolve, PLAY_INTERVAL_MS));
  }
  if (startGeneration === generation) isPlaying.value = false;
}

function pause(): void {
  generation++;
  isPlaying.value = false;
  stepMutation.cancel();
}

/** End the run, and keep it in the history. */
function cancelRun(): void {
  pause();
  isCancelled.value = individualRun.peek() !== undefined;
}

function resetRun(): void {
  pause();
  confirmIndividualReset(() =>
    batch(() => {
      isCancelled.value = false;
      if (individualRun.peek()) removeRuns(null);
    }),
  );
}

effect(() => {
  openedHistory.value;
  untracked(pause);
  isCancelled.value = false;
});

function StepButtons(): JSX.Element {
  const hasStarted = individualRun.value !== undefined || isPlaying.value;
  const disabled = hasEnded.value;
  return (
    <div class="actions">
      <Button variant="primary" repeatable disabled={disabled} onClick={() => queueStep(false)}>
        One update
      </Button>
      <Button repeatable disabled={disabled} onClick={() => queueStep(true)}>
        To next check
      </Button>
      <Button disabled={disabled} onClick={isPlaying.value ? pause : play}>
        {isPlaying.value ? "Pause" : "Play"}
      </Button>
      <Button variant="quiet" disabled={!hasStarted || disabled} onClick={cancelRun}>
        Cancel run
      </Button>
      <Button variant="quiet" disabled={!hasStarted} onClick={resetRun}>
        Reset
      </Button>
    </div>
  );
}

function getLossMarks({ summary, best_loss }: StepInspection, patience: number): Mark[] {
  const [curve, row] = [summary.curves[0], summary.rows[0]];
  if (!curve || !row) return [];
  const trainStyle = { colour: "muted", width: 1.4, dash: [3, 3] };
  const devStyle = { ...getSeriesStyle(curve.id), width: 2, dash: [] };
  return [
    ...(patience ? [createRule("y", best_loss)] : []),
    createLine(curve.updates, curve.train, trainStyle, { name: "Training", showMarkers: true }),
    createLine(curve.updates, curve.dev, devStyle, { name: "Development", showMarkers: true }),
    createDots([row.best_update], [row.best], { colour: "ink", width: 0, shape: "diamond" }),
    createText(row.best_update, row.best, "best"),
  ];
}

type StepDetailsProps = { step: StepInspection; patience: number; run?: RunRecord };

function StepDetails({ step, patience, run }: StepDetailsProps): JSX.Element {
  const { summary, update, best_loss, bad_check_count } = step;
  const rateChart = <ComparisonRateChart summary={summary} title="This run's rate" size="medium" />;
  const bestHeading = `Best (update ${run?.best.update ?? 0})`;
  return (
    <>
      <FigureLayout horizontal aside={summary.curves[0]?.rates.length ? rateChart : undefined}>
        <Chart
          title="This run's losses"
          caption={summary.settings}
          size="medium"
          showLegend
          x={getUpdateAxis(summary)}
          y={getSharedLossAxis(summary, "full")}
          marks={getLossMarks(step, patience)}
        />
      </FigureLayout>
      <StatTiles
        tiles={[
          ["Update", `${run?.updates ?? 0} of ${summary.curves[0]?.allowance}`],
          ["Rate", formatNumber(update?.rate)],
          ["Patience reference", patience ? formatNumber(best_loss) : "–"],
          ["Patience count", patience ? `${bad_check_count} of ${patience}` : "stopping is off"],
          ["Stopped by", run ? <StopReason run={run} /> : "–"],
        ]}
      />
      <Table
        caption="The eight weights"
        header={["Feature", "Before", "Gradient", "Change", "Last weights", bestHeading]}
        rows={manifest.features.map((feature, j) => [
          feature,
          formatNumber(update?.before[j]),
          formatNumber(update?.gradient[j]),
          formatNumber(update?.change[j]),
          <strong>{formatNumber(run?.last_weights[j] ?? 0)}</strong>,
          formatNumber(run?.best.weights[j] ?? 0),
        ])}
      />
    </>
  );
}

function formatStatus(run: RunRecord): string {
  const ending = isCancelled.value ? "Cancelled, and kept as it stood." : "Finished.";
  return isPlaying.value ? "" : `At update ${run.updates}. ${hasEnded.value ? ending : ""}`;
}

export function Stepper(): JSX.Element {
  const [run, step] = [individualRun.value, inspection.value];
  const { method } = guidedControls;
  const isOutdated = run && (run.method !== method.value || !matchesControls(run));
  return (
    <Figure
      title="One run, step by step"
      requests={[stepMutation, initialQuery]}
      needsId
      announcements={run && [formatStatus(run)]}
    >
      <Controls>
        <Select
          label="Plan"
          value={method.value}
          options={getMethodOptions(method.options)}
          onChange={(name) => method.setText(name)}
        />
        <GuidedFields />
      </Controls>
      <StepButtons />
      {run && step ? (
        <ResultFrame
          caption={`${getMethodLabel(run.method)}: ${step.summary.settings}. ${formatStatus(run)}`}
          outdated={isOutdated && "This run keeps its own settings. Reset to use the new ones."}
          status={<RequestStatus request={stepMutation} />}
        >
          <StepDetails step={step} patience={run.patience} run={run} />
        </ResultFrame>
      ) : (
        <>
          <RequestStatus request={stepMutation} />
          <QueryResult query={initialQuery} caption={() => "Every weight starts at zero."}>
            {(initial, { settings }) => (
              <StepDetails step={initial} patience={settings.patience ?? 0} />
            )}
          </QueryResult>
        </>
      )}
    </Figure>
  );
}
