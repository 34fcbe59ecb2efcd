// Select a checkpoint and evaluate it on the sealed split, confirming first if that costs points.
import type { JSX } from "preact";
import { Chart } from "../../charts/Chart.tsx";
import { getSharedLossAxis, getUpdateAxis } from "../../charts/LossChart.tsx";
import { getSeriesStyle } from "../../charts/series-style.ts";
import {
  CheckCursor,
  CheckPicker,
  formatCheckpoint,
  formatRunName,
} from "../../figures/CheckPicker.tsx";
import { Figure } from "../../figures/Figure.tsx";
import { formatNumber, pluralise } from "../../lib/format.ts";
import { course } from "../../lib/manifest.ts";
import { confirmAction } from "../../lib/notifications.ts";
import type { Checkpoint, CheckRecord, History, Request, RunRecord } from "../../lib/types.ts";
import { Mutation } from "../../runtime/mutation.ts";
import { Query } from "../../runtime/query.ts";
import {
  datasets,
  getDatasetInput,
  inspection,
  sessionId,
  student,
  summaries,
  updateStudent,
  updateWork,
} from "../../store/history.ts";
import { isSeedPerStudent } from "../../store/settings.ts";
import { Button } from "../../ui/Button.tsx";
import { RequestStatus } from "../../ui/RequestStatus.tsx";
import { StatTiles } from "../../ui/Table.tsx";
import { isChapterOpen } from "./status.ts";

type Datasets = History["datasets"];

const cursor = new CheckCursor();
const selectMutation = new Mutation("select_checkpoint", { exclusive: true });
const evaluateMutation = new Mutation("evaluate_sealed_split", { exclusive: true });
const sealMutation = new Mutation("check_seal", { exclusive: true });

function buildSealRequest(selection: Checkpoint | null, added?: Datasets): Request<"check_seal"> {
  const sources = Object.entries({ ...datasets.value, ...added }).map(([id, { source }]) => [
    id,
    source,
  ]);
  return {
    selection,
    looks: student.value.frozen_looks,
    sources: Object.fromEntries(sources),
    student_id: student.value.id,
    seed: course.seed,
  };
}

const sealQuery = new Query("check_seal", () =>
  isChapterOpen.value && student.value.frozen_looks.length > 0
    ? buildSealRequest(student.value.selection)
    : null,
);
sealQuery.observerCount.value = 1;

/** Returns a warning for each sealed-look task of the course. */
const formatForfeit = (condition: string): string =>
  course.tasks
    .filter(({ kind }) => kind === "sealed-look")
    .map(
      ({ label, points }) => ` “${label}” will get 0 of ${pluralise(points, "point")}${condition}.`,
    )
    .join("");

function confirmSelection(selection: Checkpoint, added: Datasets): void {
  const onSelect = (): void => {
    updateWork({ datasets: added, student: { ...student.peek(), selection } });
    evaluateMutation.error.value = null;
  };
  void sealMutation.run({
    getRequest: () => buildSealRequest(selection, added),
    onSuccess: ({ abandoned_look }) => {
      if (!abandoned_look) return onSelect();
      confirmAction({
        title: "Select another checkpoint?",
        text: `Your sealed look belongs to ${formatCheckpoint(abandoned_look)}, and does not move to the new one.${formatForfeit(" while your selection has no look")}`,
        action: { label: "Select it anyway", onSelect },
      });
    },
  });
}

function selectCheckpoint(run: RunRecord, update: number): void {
  const data = getDatasetInput(run).record;
  void selectMutation.run({
    getRequest: () => ({ run, data, update, student: isSeedPerStudent ? student.peek().id : null }),
    onSuccess: (selection) => confirmSelection(selection, { [selection.dataset]: data }),
  });
}

function evaluateSelection(): void {
  void evaluateMutation.run({
    getRequest: () => {
      const { selection } = student.peek();
      if (!selection) throw new Error("Select a checkpoint first.");
      return { selection, data: getDatasetInput(selection).record, session_id: sessionId };
    },
    onSuccess: (look) => updateStudent({ frozen_looks: [...student.peek().frozen_looks, look] }),
  });
}

/** Evaluates the selection on the sealed split, after a confirmation if this is a second look. */
function confirmEvaluation(): void {
  if (evaluateMutation.isPending.peek()) return;
  void sealMutation.run({
    getRequest: () => buildSealRequest(student.peek().selection),
    onSuccess: ({ would_repeat, would_forfeit }) => {
      if (!would_repeat && !would_forfeit) return evaluateSelection();
      confirmAction({
        title: "Look at the sealed split again?",
        text: `Your file will record a second look, for good.${would_forfeit ? formatForfeit("") : ""}${would_repeat ? " That score will not be independent." : ""}`,
        action: { label: "Look a second time", onSelect: evaluateSelection },
      });
    },
  });
}

function DevChart({ run, check }: { run: RunRecord; check: CheckRecord }): JSX.Element | null {
  const summary = run.comparison ? summaries.value[run.comparison] : inspection.value?.summary;
  if (!summary) return null;
  const x = run.checks.map(({ update }) => update);
  const y = run.checks.map(({ dev_loss }) => dev_loss);
  const { update, dev_loss: loss } = check;
  const style = { ...getSeriesStyle(run.id), width: 2 };
  return (
    <Chart
      title="Development loss at each check"
      caption={summary.settings}
      size="medium"
      tools={<span class="note">{summary.settings}</span>}
      x={getUpdateAxis(summary)}
      y={getSharedLossAxis(summary, loss < summary.data.zoom_ceiling ? "zoom" : "full")}
      marks={[
        { kind: "line", name: formatRunName(run), style, x, y, showMarkers: true },
        { kind: "dots", style: { colour: "ink", width: 0 }, radius: 5.5, x: [update], y: [loss] },
        { kind: "text", text: formatNumber(loss), x: update, y: loss, below: true },
      ]}
      onPick={(position) => (cursor.position.value = Math.max(0, position + (x[1] ?? 0) / 2))}
    />
  );
}

function SealedEvaluations(): JSX.Element {
  const { selection, frozen_looks: looks } = student.value;
  const report = looks.length > 0 ? sealQuery.result.value : null;
  const hasSeenScore = report?.would_repeat;
  return (
    <div class="figure-main stack">
      <p class="findings" role="status">
        {selection &&
          `Selected: ${formatCheckpoint(selection)}, development loss ${formatNumber(selection.dev_loss)}.`}
      </p>
      <div class="actions">
        <Button
          variant={hasSeenScore ? undefined : "primary"}
          disabled={!selection}
          onClick={confirmEvaluation}
        >
          {hasSeenScore ? "Look again" : "Score on the sealed split"}
        </Button>
        <span class="note">
          {hasSeenScore
            ? "You have seen the sealed score, so a second look is no longer independent."
            : "Your file records every look."}
        </span>
      </div>
      <RequestStatus request={sealMutation} />
      <RequestStatus request={evaluateMutation} />
      <div class="looks" role="status">
        {looks.map((look, index) => (
          <StatTiles
            tiles={[
              ["Sealed loss", formatNumber(look.sealed_loss)],
              ["Development loss", formatNumber(look.dev_loss)],
              [
                `Look ${index + 1}${report?.repeat_flags[index] ? ", not independent" : ""}`,
                formatCheckpoint(look),
              ],
            ]}
          />
        ))}
      </div>
    </div>
  );
}

export function Selection(): JSX.Element {
  const [run, check] = [cursor.run.value, cursor.check.value];
  return (
    <Figure
      title="Select, then break the seal"
      requests={[selectMutation, sealMutation, evaluateMutation]}
    >
      {run && check ? (
        <>
          <CheckPicker cursor={cursor} />
          <DevChart run={run} check={check} />
          <div class="actions">
            <Button variant="primary" onClick={() => selectCheckpoint(run, check.update)}>
              Select this checkpoint
            </Button>
          </div>
        </>
      ) : (
        <p>
          There is no run to choose from yet. <a href="#guided">Run a comparison</a> first.
        </p>
      )}
      <RequestStatus request={selectMutation} />
      <SealedEvaluations />
    </Figure>
  );
}
