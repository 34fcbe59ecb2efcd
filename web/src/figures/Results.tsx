// A comparison's table and findings, the same in every chapter.
import type { JSX } from "preact";
import { Swatch } from "../charts/Legend.tsx";
import { getSeriesStyle } from "../charts/series-style.ts";
import { formatCount, formatNumber } from "../lib/format.ts";
import { getMethodLabel } from "../lib/manifest.ts";
import type { ComparisonRow, ComparisonSummary, Verdict } from "../lib/types.ts";
import { Table } from "../ui/Table.tsx";

export const RunName = (props: { id: string; text?: string; index?: number }): JSX.Element => (
  <span class="method">
    <Swatch style={getSeriesStyle(props.id, props.index)} />
    {props.text ?? getMethodLabel(props.id)}
  </span>
);

type StoppedRun = { stop_reason: string; unstable?: boolean };

export const StopReason = ({ run }: { run: StoppedRun }): JSX.Element => (
  <>
    {run.unstable && <span class="tag bad">unstable</span>} {run.stop_reason}
  </>
);

const renderRankedLoss = (loss: number | null, rank: ComparisonRow["final_rank"]): JSX.Element => (
  <>
    {rank && <span class={`tag ${rank}`}>{rank}</span>} {formatNumber(loss)}
  </>
);

export function ResultsTable(props: { summary: ComparisonSummary; caption: string }): JSX.Element {
  const { rows, early_update } = props.summary;
  const hasLineSearch = rows.some((row) => row.value_evaluations > 0);
  const formatEvaluations = (row: ComparisonRow): string =>
    `${formatCount(row.value_evaluations)} + ${formatCount(row.slope_evaluations)}`;
  return (
    <Table
      caption={props.caption}
      header={[
        "Method",
        `Dev at update ${early_update}`,
        "Dev at the end",
        "Best check",
        "Training loss",
        "Stopped by",
        "Fitting visits",
        ...(hasLineSearch ? ["Values + slopes"] : []),
      ]}
      rows={rows.map((row, index) => [
        <RunName id={row.id} text={row.label} index={index} />,
        renderRankedLoss(row.early, row.early_rank),
        renderRankedLoss(row.final, row.final_rank),
        `${formatNumber(row.best)} at ${formatCount(row.best_update)}`,
        formatNumber(row.final_train),
        <>
          <StopReason run={row} /> at {formatCount(row.updates)}
        </>,
        formatCount(row.fitting_visits),
        ...(hasLineSearch ? [formatEvaluations(row)] : []),
      ])}
    />
  );
}

export function Findings(props: { findings?: string[]; verdicts?: Verdict[] }): JSX.Element {
  const { findings = [], verdicts = [] } = props;
  return (
    <div class="findings">
      {verdicts.length > 0 && (
        <p>
          {verdicts.map(({ is_correct, text }) => (
            <span class={is_correct ? "verdict good" : "verdict"}>{text} </span>
          ))}
        </p>
      )}
      {findings.length > 0 && <p>{findings.join(" ")}</p>}
    </div>
  );
}
