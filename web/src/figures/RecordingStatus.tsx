import type { JSX } from "preact";
import { isMyWorkOpen } from "../store/drawer.ts";
import type { ComparisonRecorder, ComparisonRequest } from "../store/recording.ts";
import { Button } from "../ui/Button.tsx";
import { RequestStatus } from "../ui/RequestStatus.tsx";

export const OpenMyWorkButton = (): JSX.Element => (
  <Button variant="quiet" onClick={() => (isMyWorkOpen.value = true)}>
    Open My work
  </Button>
);

interface RecordingStatusProps {
  recorder: ComparisonRecorder;
  /** The recorded runs are the ones on screen. */
  current: boolean;
}

export function RecordingStatus({ recorder, current }: RecordingStatusProps): JSX.Element {
  const [comparison, error] = [recorder.comparisonNumber.value, recorder.capacityError.value];
  const text = error
    ? `${error} Remove a comparison that you no longer need.`
    : comparison && current && `Recorded as comparison ${comparison} in My work.`;
  return (
    <div class="recorded" role="status">
      <RequestStatus request={recorder} />
      {text && (
        <p class={error ? "status-line bad" : "status-line"}>
          {text} <OpenMyWorkButton />
        </p>
      )}
    </div>
  );
}

interface RecordRunsButtonProps {
  recorder: ComparisonRecorder;
  /** The request for the controls' current values. */
  comparison: ComparisonRequest | null;
  onClick: () => void;
}

export const RecordRunsButton = (props: RecordRunsButtonProps): JSX.Element => (
  <div class="actions">
    <Button variant="primary" onClick={props.onClick}>
      Record these runs
    </Button>
    <RecordingStatus
      recorder={props.recorder}
      current={props.recorder.hasRecorded(props.comparison)}
    />
  </div>
);
