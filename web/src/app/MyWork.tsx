// The drawer that lists the learner's comparisons, selection and budget.
import { useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { LossDetailChart } from "../charts/LossDetailChart.tsx";
import { BudgetTable } from "../figures/BudgetTable.tsx";
import { formatCheckpoint, formatRunName } from "../figures/CheckPicker.tsx";
import { Findings, ResultsTable } from "../figures/Results.tsx";
import { SaveControls } from "../figures/SaveControls.tsx";
import { formatNumber } from "../lib/format.ts";
import { manifest } from "../lib/manifest.ts";
import { getChapterTitle } from "../lib/routes.ts";
import { isMyWorkOpen } from "../store/drawer.ts";
import { comparisonRuns, individualRun, student, summaries } from "../store/history.ts";
import { containsSelection, removeComparison } from "../store/removing.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Conflicts } from "./Conflicts.tsx";
import { StoredWorkList } from "./StoredWork.tsx";

function ComparisonItem({ comparison }: { comparison: number }): JSX.Element | null {
  const isOpen = useSignal(false);
  const summary = summaries.value[comparison];
  if (!summary) return null;
  const name = `comparison ${comparison}`;
  const toggle = () => (isOpen.value = !isOpen.value);
  const remove = () => removeComparison(comparison);
  return (
    <li>
      <div class="entry">
        <p>
          <strong>{`Comparison ${comparison}`}</strong>{" "}
          {containsSelection(comparison) && <span class="tag leads">selected</span>}{" "}
          <span class="note">{summary.settings}</span>
        </p>
        <Button variant="quiet" ariaLabel={`Show ${name}`} expanded={isOpen.value} onClick={toggle}>
          Show
        </Button>
        <Button variant="quiet" ariaLabel={`Remove ${name}`} onClick={remove}>
          Remove
        </Button>
      </div>
      {isOpen.value && (
        <>
          <LossDetailChart summary={summary} size="medium" />
          <Findings findings={summary.findings} verdicts={summary.verdicts} />
          <ResultsTable summary={summary} caption={`Runs of ${name}`} />
        </>
      )}
    </li>
  );
}

function ChapterComparisons({ chapterId }: { chapterId: string }): JSX.Element {
  const runs = comparisonRuns.value.filter((run) => run.chapter === chapterId);
  return (
    <>
      <h4>
        {getChapterTitle(chapterId)}{" "}
        <span class="note">{`${runs.length} of ${manifest.chapter_runs} runs`}</span>
      </h4>
      <ul class="history">
        {[...new Set(runs.map((run) => run.comparison ?? 0))].map((comparison) => (
          <ComparisonItem key={comparison} comparison={comparison} />
        ))}
      </ul>
    </>
  );
}

function SelectionSummary(): JSX.Element {
  const { selection, frozen_looks } = student.value;
  const [firstLook] = frozen_looks;
  return (
    <p>
      {selection
        ? `${formatCheckpoint(selection)}, development loss ${formatNumber(selection.dev_loss)}. `
        : "No checkpoint is selected yet. "}
      {firstLook && `Your first sealed look scored ${formatNumber(firstLook.sealed_loss)}. `}
      <a href="#selection">{selection ? "Change it in Hand in" : "Select one in Hand in"}</a>
    </p>
  );
}

export function MyWork({ children }: { children: ComponentChildren }): JSX.Element {
  const chapterIds = [...new Set(comparisonRuns.value.map((run) => run.chapter))];
  const run = individualRun.value;
  return (
    <Dialog title="My work" drawer onClose={() => (isMyWorkOpen.value = false)}>
      <Conflicts />
      <StoredWorkList />
      <SaveControls label="Download JSON" />
      <h3>History</h3>
      {chapterIds.length === 0 && <p class="note">Each comparison that you record is kept here.</p>}
      {chapterIds.map((id) => (
        <ChapterComparisons key={id} chapterId={id} />
      ))}
      {run && <p class="note">{`${formatRunName(run)}, at update ${run.updates}.`}</p>}
      <h3>Selection</h3>
      <SelectionSummary />
      <h3>Budget</h3>
      <BudgetTable />
      {children}
    </Dialog>
  );
}
