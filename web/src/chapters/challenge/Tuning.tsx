// Spend the update budget on range tests and training runs, and plot all attempts.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Disclosure, Figure, FigureLayout } from "../../figures/Figure.tsx";
import { OptimiserField, RecipeFields, RecipeOptions } from "../../figures/RecipeFields.tsx";
import { Findings } from "../../figures/Results.tsx";
import { StudentIdField, StudentIdPrompt } from "../../figures/StudentId.tsx";
import { formatCount } from "../../lib/format.ts";
import { manifest } from "../../lib/manifest.ts";
import type { ChallengeView } from "../../lib/types.ts";
import { isStorageDenied } from "../../store/attempts.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls, NumberField, SegmentedControl } from "../../ui/controls.tsx";
import { ResultFrame } from "../../ui/QueryResult.tsx";
import { RequestStatus } from "../../ui/RequestStatus.tsx";
import { AllAttemptsChart, AttemptChart, SpiralsChart } from "./charts.tsx";
import {
  isBusy,
  mutations,
  rangeTest,
  recipe,
  runUpdates,
  selectedAttemptIndex,
  startRangeTest,
  startRun,
} from "./mutations.ts";
import * as state from "./problem.ts";
import { PendingProblem } from "./QueryStatus.tsx";

const { budget } = manifest.challenge;
const STORAGE_WARNING =
  " This browser cannot store your attempts, so download your file before you leave.";

const attemptKind = signal("range");

const getSelectedIndex = ({ attempts }: ChallengeView): number =>
  Math.min(selectedAttemptIndex.value ?? Infinity, attempts.length - 1);

function BudgetBar({ view }: { view: ChallengeView }): JSX.Element {
  return (
    <div class="update-budget">
      <span>
        <strong>{formatCount(view.remaining_updates)}</strong> of {formatCount(budget)} updates left
      </span>
      <span class="update-budget-bar" aria-hidden="true">
        {view.attempts.map(({ updates }) => (
          <span style={{ width: `${(100 * updates) / budget}%` }} />
        ))}
      </span>
    </div>
  );
}

function AttemptControls(): JSX.Element {
  const isRun = attemptKind.value === "run";
  return (
    <>
      <SegmentedControl
        label="Kind of attempt"
        value={attemptKind.value}
        options={Object.entries({ range: "Range test", run: "Training run" })}
        onChange={(kind) => (attemptKind.value = kind)}
      />
      <Controls key={attemptKind.value} onSubmit={isRun ? startRun : startRangeTest}>
        {isRun ? <RecipeFields recipe={recipe} /> : <OptimiserField setting={recipe.optimiser} />}
        {(isRun ? [runUpdates] : Object.values(rangeTest)).map((setting) => (
          <NumberField setting={setting} />
        ))}
        <Button variant="primary" disabled={isBusy.value}>
          {isRun ? "Train this run" : "Run the range test"}
        </Button>
      </Controls>
      {isRun && <RecipeOptions recipe={recipe} />}
    </>
  );
}

function AttemptResults({ view }: { view: ChallengeView }): JSX.Element {
  const selectedIndex = getSelectedIndex(view);
  const selected = view.attempts[selectedIndex];
  if (!selected) {
    return (
      <FigureLayout>
        <SpiralsChart spirals={view.spirals} />
      </FigureLayout>
    );
  }
  const aside = (
    <div class="stack">
      <AttemptChart view={view} index={selectedIndex} />
      <p class="note">
        {selected.label}. <strong>{selected.result}</strong>
      </p>
    </div>
  );
  return (
    <>
      <FigureLayout horizontal aside={aside}>
        <AllAttemptsChart view={view} />
      </FigureLayout>
      <Findings findings={view.findings.slice(1)} />
      <ol class="attempt-log" aria-label="Your attempts">
        {view.attempts.map(({ label, result }, index) => (
          <li>
            <Button
              ariaLabel={`Show attempt ${index + 1}`}
              pressed={index === selectedIndex}
              onClick={() => (selectedAttemptIndex.value = index)}
            >
              {index + 1}
            </Button>
            <span>{label}</span>
            <span>{result}</span>
          </li>
        ))}
      </ol>
    </>
  );
}

function TuningContent(): JSX.Element {
  const [problem, view] = [state.problem.value, state.currentView.value];
  if (!problem) return <StudentIdPrompt />;
  if (!view) return <PendingProblem />;
  const warning = isStorageDenied.value && view.is_own ? STORAGE_WARNING : "";
  const status = [mutations.rangeTest, mutations.run].map((each) => (
    <RequestStatus request={each} />
  ));
  return (
    <>
      {view.score ? (
        <p>
          You have handed in a recipe for this problem: <a href="#score">see its score</a>. To try
          again, choose a {view.is_own ? "" : "new "}practice problem.
        </p>
      ) : (
        <AttemptControls />
      )}
      <ResultFrame caption={`${state.formatProblem(problem)}.${warning}`} status={status}>
        <AttemptResults view={view} />
      </ResultFrame>
    </>
  );
}

export function Tuning(): JSX.Element {
  const [view, isPractice] = [state.currentView.value, state.isPractice.value];
  // The ID field must stay mounted while it is emptied to type another ID.
  const hadId = useRef(false);
  hadId.current ||= state.problem.value?.student !== undefined;
  const result = view?.attempts[getSelectedIndex(view)]?.result ?? "";
  return (
    <Figure
      title="Tune on a budget"
      requests={[state.keyQuery, state.viewQuery, mutations.rangeTest, mutations.run]}
      announcements={view ? [result, ...view.findings] : []}
    >
      <div class="problem-toolbar">
        <SegmentedControl
          label="Problem"
          value={isPractice ? "practice" : "own"}
          options={Object.entries({ own: "My problem", practice: "Practice" })}
          onChange={(value) => (state.isPractice.value = value === "practice")}
        />
        {isPractice && <NumberField setting={state.practiceNumber} />}
        {view && <BudgetBar view={view} />}
      </div>
      <TuningContent />
      {hadId.current && !isPractice && (
        <Disclosure title="Not your ID?">
          <Controls>
            <StudentIdField />
          </Controls>
        </Disclosure>
      )}
    </Figure>
  );
}
