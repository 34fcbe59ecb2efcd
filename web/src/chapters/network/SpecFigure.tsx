// The panel of one figure, or of several as tabs: its controls, its question and its result.
import type { JSX } from "preact";
import { Figure } from "../../figures/Figure.tsx";
import { ResetSeedButton } from "../../figures/GuidedSettings.tsx";
import { presentedPanel } from "../../figures/present.ts";
import { RecordingStatus } from "../../figures/RecordingStatus.tsx";
import { bindSignal } from "../../lib/bind.ts";
import { student } from "../../store/history.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls, NumberField, SegmentedControl } from "../../ui/controls.tsx";
import { QueryResult, ResultFrame } from "../../ui/QueryResult.tsx";
import { RequestStatus } from "../../ui/RequestStatus.tsx";
import { useId } from "../../ui/useId.ts";
import type { FigureController, FigureGroup } from "./controller.ts";
import { PlaybackControls } from "./playback.tsx";
import { PlaybackView, SeedSweepView, VIEWS } from "./views.tsx";

type Props = { figure: FigureController };

function FigureSetup({ figure }: Props): JSX.Element {
  const status = <RequestStatus request={figure.training} />;
  if (figure.isManualRunPending.value && !figure.setup.response.value) {
    return <div class="placeholder">{status}</div>;
  }
  return (
    <>
      {status}
      <QueryResult query={figure.setup} caption={({ caption }) => `${caption}.`}>
        {(setup) => <PlaybackView {...setup} figure={figure} />}
      </QueryResult>
    </>
  );
}

function FigureFindings({ figure }: Props): JSX.Element {
  const { training, playback, isManualRunPending } = figure;
  const { verdict, findings = [] } = training.result.value ?? {};
  // The findings would reveal the outcome, so during playback they only reserve their space.
  const isHidden =
    playback.isPlaying.value || isManualRunPending.value || training.partialResult.value;
  const verdictClass = verdict?.is_correct ? "verdict good" : "verdict";
  return (
    <p class={isHidden ? "findings invisible" : "findings"}>
      {verdict && <span class={verdictClass}>{verdict.text} </span>}
      {findings.join(" ")}
    </p>
  );
}

function FigureActions({ figure }: Props): JSX.Element {
  const { recorder, comparison, displayedSweep } = figure;
  const disabled = figure.isOutdated.value || figure.training.isPending.value;
  const isRecorded = recorder.hasRecorded(comparison.value) && !!recorder.comparisonNumber.value;
  return (
    <div class="actions">
      <Button disabled={disabled} onClick={() => figure.toggleSweep()}>
        {displayedSweep.value ? "Back to your run" : "Was it luck?"}
      </Button>
      <RequestStatus request={figure.sweep} />
      {!displayedSweep.value && (
        <div class="nested-result contents">
          <Button disabled={disabled || isRecorded} onClick={() => figure.recordRuns()}>
            Record these runs
          </Button>
          <RecordingStatus recorder={recorder} current={isRecorded} />
        </div>
      )}
    </div>
  );
}

function formatParams(prefix: string, params: Record<string, number>): string {
  const settings = Object.entries(params).map(([name, value]) => `${name} ${value}`);
  return settings.length > 0 ? `${prefix} ${settings.join(", ")}` : "";
}

function formatCaption({ training, displayedSweep, params }: FigureController): string {
  const [sweep, running] = [displayedSweep.value, training.partialResult.value];
  if (sweep) {
    const progress = sweep.seeds.length < sweep.seed_count ? `${sweep.seeds.length} of ` : "";
    return `The same scene on ${progress}${sweep.seed_count} seeds${formatParams(", with", params.value)}. Each seed has its own data and start.`;
  }
  if (running) return `Training${formatParams(" at", running.request.params)}…`;
  return training.result.value?.caption ?? "";
}

function FigureResult({ figure }: Props): JSX.Element {
  const { training, displayedSweep, spec } = figure;
  const data = training.partialResult.value?.partial ?? training.result.value;
  const [sweep, caption] = [displayedSweep.value, formatCaption(figure)];
  const retrainButton = <Button onClick={() => figure.train()}>Train again</Button>;
  const View = VIEWS[spec.view as keyof typeof VIEWS];
  return (
    <ResultFrame
      caption={caption}
      outdated={figure.isOutdated.value && (training.isPending.value ? " " : retrainButton)}
      status={<RequestStatus request={training} />}
    >
      {sweep && <SeedSweepView sweep={sweep} caption={caption} />}
      {!sweep && data && <View {...data} figure={figure} caption={caption} />}
      <div class="result-footer">
        {!sweep && <FigureFindings figure={figure} />}
        <FigureActions figure={figure} />
      </div>
    </ResultFrame>
  );
}

export function PredictionPrompt(props: { group: FigureGroup; action: string }): JSX.Element {
  const name = useId();
  const { spec, prediction, hasResult, isManualRunPending } = props.group.activeFigure.value;
  const selectedId = prediction.value ?? student.value.scenes?.[spec.id]?.last;
  return (
    <fieldset class="prompt prediction">
      <legend>
        <b>Predict</b> {spec.question}
      </legend>
      <div class="prediction-choices">
        {spec.choices.map(({ id, label }) => (
          <label key={id}>
            <input
              type="radio"
              name={name}
              checked={id === selectedId}
              disabled={hasResult.value || isManualRunPending.value}
              onChange={() => (prediction.value = id)}
            />
            {label}
          </label>
        ))}
        <Button variant="primary" onClick={() => props.group.train()}>
          {props.action}
        </Button>
      </div>
    </fieldset>
  );
}

function getAnnouncements(figure: FigureController): string[] {
  const { training, playback, isManualRunPending, sweep, displayedSweep } = figure;
  if (playback.isPlaying.value || isManualRunPending.value || sweep.partialResult.value) return [];
  const { verdict, findings = [] } = training.result.value ?? {};
  return displayedSweep.value?.findings ?? [verdict?.text ?? "", ...findings];
}

/** With `hasPromptInText`, the question is in the lesson, and the panel has it only in Present. */
export function SpecFigure(props: { group: FigureGroup; hasPromptInText: boolean }): JSX.Element {
  const { title, tabs, activeId, activeFigure, figures } = props.group;
  const figure = activeFigure.value;
  const hasResult = figure.hasResult.value;
  const showPrompt = !hasResult && (!props.hasPromptInText || presentedPanel.value !== null);
  const requests = figures.flatMap(({ setup, training, sweep }) => [setup, training, sweep]);
  const options = Object.entries(tabs);
  const Body = hasResult ? FigureResult : FigureSetup;
  return (
    <Figure title={title} requests={requests} needsId announcements={getAnnouncements(figure)}>
      <Controls>
        {figures.length > 1 && (
          <SegmentedControl label={`Scene: ${title}`} options={options} {...bindSignal(activeId)} />
        )}
        {figure.controls.map((setting) => (
          <NumberField
            key={`${figure.spec.id} ${setting.spec.label}`}
            setting={setting}
            slider={{ ...setting.spec, log: setting.spec.low > 0 }}
          />
        ))}
        {hasResult && figure.hasPlayback && !figure.displayedSweep.value && (
          <PlaybackControls playback={figure.playback} maxUpdate={figure.trainedUpdates.value} />
        )}
        <ResetSeedButton />
      </Controls>
      {showPrompt && <PredictionPrompt group={props.group} action="Train" />}
      <Body key={figure.spec.id} figure={figure} />
    </Figure>
  );
}
