// A quiz that matches freshly trained loss curves to their causes, and explains each answer.
import { batch, computed, signal } from "@preact/signals";
import type { JSX } from "preact";
import { Chart } from "../../charts/Chart.tsx";
import { Swatch } from "../../charts/Legend.tsx";
import { getExtent, type Mark } from "../../charts/marks.ts";
import type { SeriesStyle } from "../../charts/series-style.ts";
import { Figure, FigureLayout } from "../../figures/Figure.tsx";
import { Findings } from "../../figures/Results.tsx";
import { manifest } from "../../lib/manifest.ts";
import type { DiagnosisResult, LossCurve } from "../../lib/types.ts";
import { Mutation } from "../../runtime/mutation.ts";
import { Query } from "../../runtime/query.ts";
import { student, updateStudent } from "../../store/history.ts";
import { Button } from "../../ui/Button.tsx";
import { Select } from "../../ui/controls.tsx";
import { QueryResult } from "../../ui/QueryResult.tsx";
import { RequestStatus } from "../../ui/RequestStatus.tsx";

const CAUSES = Object.entries(manifest.challenge.causes);
const COLOURS = ["blue", "orange", "green", "purple", "slate"];
const MAX_PLOTTED_LOSS = 100;

const getCurveName = (index: number): string => `Curve ${String.fromCharCode(65 + index)}`;
const getStyle = (index: number): SeriesStyle => ({ colour: COLOURS[index] ?? "ink", width: 1.8 });
const generateSeed = (): number => crypto.getRandomValues(new Uint32Array(1))[0] ?? 0;

const seed = signal(generateSeed());
const answers = signal(CAUSES.map(() => ""));
const selectedIndex = signal<number | null>(null);

const questionQuery = new Query("get_diagnosis_question", () => ({ seed: seed.value }), {
  chargesBudget: true,
  marksPaint: true,
});
const checkMutation = new Mutation("explain_diagnosis", { exclusive: true, marksPaint: true });

const currentResult = computed(() => {
  const { request, reply } = checkMutation.response.value ?? {};
  return request?.seed === questionQuery.response.value?.request.seed ? reply : undefined;
});

function checkAnswers(): void {
  const request = { seed: seed.peek(), answers: answers.peek() };
  void checkMutation.run({
    getRequest: () => ({ ...request, diagnoses: student.peek().diagnoses ?? [] }),
    onSuccess: ({ diagnoses, explanations }) => {
      updateStudent({ diagnoses });
      const firstWrongIndex = explanations.findIndex(({ is_correct }) => !is_correct);
      selectedIndex.value = Math.max(firstWrongIndex, 0);
    },
  });
}

function resetQuiz(): void {
  batch(() => {
    checkMutation.cancel();
    seed.value = generateSeed();
    answers.value = CAUSES.map(() => "");
    selectedIndex.value = null;
  });
}

function CurveChart(props: { curves: LossCurve[]; fixed?: LossCurve | null }): JSX.Element {
  const { curves, fixed } = props;
  const marks = curves.map(({ updates: x, losses: y }, index): Mark => {
    const opacity = (selectedIndex.value ?? index) === index ? 1 : 0.25;
    return { kind: "line", name: getCurveName(index), style: getStyle(index), x, y, opacity };
  });
  if (fixed) {
    const style = { colour: "ink", width: 1.6, dash: [5, 3] };
    marks.push({ kind: "line", name: "Cured", style, x: fixed.updates, y: fixed.losses });
  }
  const [low, high] = getExtent([...curves, fixed].map((curve) => curve?.losses ?? []));
  return (
    <Chart
      title="Training loss of five runs"
      size="main"
      showEndLabels
      x={{ label: "update", range: getExtent(curves.map(({ updates }) => updates)) }}
      y={{ log: true, range: [low / 1.3, Math.min(high * 1.3, MAX_PLOTTED_LOSS)] }}
      marks={marks}
    />
  );
}

function AnswerForm(): JSX.Element {
  const missingCount = answers.value.filter((answer) => !answer).length;
  const isDisabled = missingCount > 0 || questionQuery.isOutdated.value;
  return (
    <div class="stack diagnosis-form">
      {answers.value.map((answer, index) => (
        <div
          onFocusIn={() => (selectedIndex.value = index)}
          onFocusOut={() =>
            (selectedIndex.value = currentResult.peek() ? selectedIndex.peek() : null)
          }
        >
          <Swatch style={getStyle(index)} />
          <Select
            label={getCurveName(index)}
            value={answer}
            options={[["", "Choose a cause"], ...CAUSES]}
            onChange={(cause) => (answers.value = answers.value.with(index, cause))}
          />
        </div>
      ))}
      <div class="actions">
        <Button variant="primary" disabled={isDisabled} onClick={checkAnswers}>
          Check my answers
        </Button>
        {missingCount > 0 && <span class="note">{missingCount} still to choose</span>}
      </div>
      <RequestStatus request={checkMutation} />
    </div>
  );
}

function AnswerResults({ result }: { result: DiagnosisResult }): JSX.Element {
  return (
    <div class="stack diagnosis-results">
      <p class="verdict">{result.summary}</p>
      {result.explanations.map(({ is_correct, cause_label }, index) => (
        <Button
          pressed={selectedIndex.value === index}
          onClick={() => (selectedIndex.value = index)}
        >
          <Swatch style={getStyle(index)} />
          <span>
            {getCurveName(index)}{" "}
            <span class={is_correct ? "tag leads" : "tag bad"}>
              {is_correct ? "Right" : "Wrong"}
            </span>
            <span class="note">Cause: {cause_label}</span>
          </span>
        </Button>
      ))}
      <div class="actions">
        <Button variant="primary" disabled={questionQuery.isPending.value} onClick={resetQuiz}>
          Train new curves
        </Button>
      </div>
    </div>
  );
}

export function Diagnosis(): JSX.Element {
  const [result, index] = [currentResult.value, selectedIndex.value ?? 0];
  const explanation = result?.explanations[index];
  const findings = explanation ? [`${getCurveName(index)}: ${explanation.text}`] : [];
  const caption = result
    ? "Choose a curve to read its explanation."
    : "Each cause belongs to exactly one curve.";
  return (
    <Figure
      title="Match curves to causes"
      requests={[questionQuery, checkMutation]}
      animationKey={questionQuery.result.value}
      announcements={result && [result.summary, ...findings]}
    >
      <QueryResult query={questionQuery} caption={() => caption}>
        {({ curves }) => (
          <FigureLayout
            horizontal
            aside={result ? <AnswerResults result={result} /> : <AnswerForm />}
          >
            <CurveChart curves={curves} fixed={explanation?.fixed_curve} />
            {explanation && <Findings findings={findings} />}
          </FigureLayout>
        )}
      </QueryResult>
    </Figure>
  );
}
