// Submit one recipe, then show its score, random search's score and the sweep over peaks.
import { computed, effect, untracked } from "@preact/signals";
import type { JSX } from "preact";
import { Figure, FigureLayout } from "../../figures/Figure.tsx";
import { RecipeFields, RecipeOptions } from "../../figures/RecipeFields.tsx";
import { Findings } from "../../figures/Results.tsx";
import { formatNumber } from "../../lib/format.ts";
import { manifest } from "../../lib/manifest.ts";
import type { ChallengeView, ScoreView } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls, Select } from "../../ui/controls.tsx";
import { ResultFrame } from "../../ui/QueryResult.tsx";
import { RequestStatus } from "../../ui/RequestStatus.tsx";
import { StatTiles } from "../../ui/Table.tsx";
import { AllAttemptsChart, SweepChart } from "./charts.tsx";
import { confirmSubmission, isBusy, mutations, recipe } from "./mutations.ts";
import { currentView, formatProblem, getRuns, keyQuery, problem, viewQuery } from "./problem.ts";
import { PendingProblem, QueryStatus } from "./QueryStatus.tsx";

const { bands, default_recipe } = manifest.challenge;
const OPTIONS = { chargesBudget: true, marksPaint: true };

const reviewRequest = computed(() => {
  const handed_in = currentView.value?.record.handed_in;
  if (!problem.value || !handed_in) return null;
  return { problem: problem.value, record: { attempts: [], handed_in } };
});

const searchQuery = new Query("run_random_search", () => reviewRequest.value, OPTIONS);
const search = computed(() => (searchQuery.isOutdated.value ? null : searchQuery.result.value));
const sweepQuery = new Query(
  "get_challenge_map",
  () => search.value && reviewRequest.value,
  OPTIONS,
);
const sweep = computed(() => (sweepQuery.isOutdated.value ? null : sweepQuery.result.value));

// A reload resets the fields to the default recipe, so restore them from the best attempt.
let restoredKey: string | undefined;
effect(() => {
  const view = currentView.value;
  const bestRecipe = view?.attempts[view.best_index ?? -1]?.run;
  if (!bestRecipe || view.key === restoredKey) return;
  restoredKey = view.key;
  untracked(() => {
    const isAttempted = getRuns(view).some((run) => recipe.matches(run.recipe));
    if (!isAttempted && recipe.matches(default_recipe)) recipe.setValue(bestRecipe);
  });
});

/** Shows which attempt the fields match, and fills them from another. */
function AttemptPicker({ view }: { view: ChallengeView }): JSX.Element {
  const runs = getRuns(view);
  const selected = runs.find((run) => recipe.matches(run.recipe));
  const options = runs.map(
    ({ number, loss }) => [number, `Attempt ${number}, loss ${formatNumber(loss, 3)}`] as const,
  );
  return (
    <Select
      label="Recipe from"
      value={selected?.number ?? ""}
      options={selected ? options : [["", "No attempt: untried"], ...options]}
      onChange={(value) => {
        const run = runs.find(({ number }) => number === Number(value));
        if (run) recipe.setValue(run.recipe);
      }}
    />
  );
}

function BandTiles(): JSX.Element {
  const formatLimit = (limit: number | null): string =>
    limit ? `score up to ${limit}` : `above ${bands.at(-2)?.max_score}`;
  return <StatTiles tiles={bands.map(({ label, max_score }) => [formatLimit(max_score), label])} />;
}

function SubmissionForm({ view, title }: { view: ChallengeView; title: string }): JSX.Element {
  const hasRuns = view.best_index !== null;
  const hint = hasRuns
    ? "Click a dot to take its whole recipe."
    : "You have made no training run yet.";
  return (
    <>
      <Controls onSubmit={confirmSubmission}>
        {hasRuns && <AttemptPicker view={view} />}
        <RecipeFields recipe={recipe} />
        <Button variant="primary" disabled={isBusy.value}>
          Hand in this recipe
        </Button>
      </Controls>
      <RecipeOptions recipe={recipe} />
      <ResultFrame
        caption={`${title}. ${hint}`}
        status={<RequestStatus request={mutations.submit} />}
      >
        {hasRuns && (
          <FigureLayout>
            <AllAttemptsChart view={view} peak={recipe.peak.value} />
          </FigureLayout>
        )}
        <BandTiles />
      </ResultFrame>
    </>
  );
}

const renderScore = ({ score, label }: { score: number; label?: string }): JSX.Element => (
  <>
    <span class="score-number">{formatNumber(score, 3)}</span> {label}
  </>
);

function ScoreReview({ score, title }: { score: ScoreView; title: string }): JSX.Element {
  const searchTile = search.value ? renderScore(search.value) : <QueryStatus query={searchQuery} />;
  return (
    <ResultFrame caption={`${title}. A lower score is better.`}>
      <div class="scores">
        <StatTiles
          tiles={[
            ["Your recipe", renderScore(score)],
            ["The reference", renderScore({ score: 1 })],
            ["Random search", searchTile],
          ]}
        />
      </div>
      <Findings findings={[score.comparison, ...(search.value ? [search.value.summary] : [])]} />
      {sweep.value && (
        <FigureLayout>
          <SweepChart sweeps={sweep.value.sweeps} score={score} />
          <Findings findings={[score.unit_explanation]} />
        </FigureLayout>
      )}
      {search.value && !sweep.value && (
        <div class="placeholder">
          <QueryStatus query={sweepQuery} />
        </div>
      )}
    </ResultFrame>
  );
}

function ScoreContent(): JSX.Element {
  if (!problem.value) {
    return (
      <>
        <p>
          First <a href="#tuning">enter your ID or choose a practice problem</a>. Your score will
          fall in one of these bands.
        </p>
        <BandTiles />
      </>
    );
  }
  const [view, title] = [currentView.value, formatProblem(problem.value)];
  if (!view) return <PendingProblem />;
  if (!view.score) return <SubmissionForm view={view} title={title} />;
  return <ScoreReview score={view.score} title={title} />;
}

export function Score(): JSX.Element {
  const summary = currentView.value?.score?.summary;
  const texts = [summary, search.value?.comparison, sweep.value?.findings];
  return (
    <Figure
      title="Your recipe and its score"
      requests={[keyQuery, viewQuery, mutations.submit, searchQuery, sweepQuery]}
      announcements={texts.flatMap((text) => text ?? [])}
    >
      <ScoreContent />
    </Figure>
  );
}
