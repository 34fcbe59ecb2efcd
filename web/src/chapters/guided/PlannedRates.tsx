// Each schedule's planned rates, and the quiz on warmup.
import type { JSX } from "preact";
import { RateChart } from "../../charts/RateChart.tsx";
import { Figure, FigureLayout } from "../../figures/Figure.tsx";
import { AllowanceField, PeakRateField } from "../../figures/GuidedSettings.tsx";
import { Findings } from "../../figures/Results.tsx";
import { Mutation } from "../../runtime/mutation.ts";
import { recordTry, setDraft, student } from "../../store/history.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls } from "../../ui/controls.tsx";
import { QueryResult } from "../../ui/QueryResult.tsx";
import { RequestStatus } from "../../ui/RequestStatus.tsx";
import { TextField } from "../../ui/TextField.tsx";
import { formatPlan, planQuery } from "./comparison-state.ts";

const quizMutation = new Mutation("check_warmup_answer");
const getAnswer = (): string => student.value.drafts["warmup-answer"] ?? "";

function checkAnswer(): void {
  const request = { answer: getAnswer() };
  recordTry("warmup-answer", request.answer);
  quizMutation.runLatest({ getRequest: () => request });
}

function setAnswer(text: string): void {
  setDraft("warmup-answer", text);
  quizMutation.error.value = null;
}

export function PlannedRates(): JSX.Element {
  return (
    <Figure title="The four plans" requests={[planQuery]}>
      <Controls>
        <PeakRateField />
        <AllowanceField />
      </Controls>
      <QueryResult
        query={planQuery}
        caption={(_, request) => `The rate at each update, for ${formatPlan(request)}.`}
      >
        {(plans, request) => (
          <FigureLayout>
            <div class="chart-grid">
              {plans.map((plan) => (
                <RateChart
                  key={plan.id}
                  title={`${plan.label} plan`}
                  caption={formatPlan(request)}
                  plans={[plan]}
                />
              ))}
            </div>
          </FigureLayout>
        )}
      </QueryResult>
    </Figure>
  );
}

export function WarmupQuiz(): JSX.Element {
  const verdict = quizMutation.getResult({ answer: getAnswer() });
  return (
    <fieldset class="prompt">
      <legend>Predict</legend>
      <p>At peak 0.05, what rate does warmup-cosine use for its fifth update?</p>
      <Controls onSubmit={checkAnswer}>
        <TextField label="Fifth warmup rate" numeric getText={getAnswer} onInput={setAnswer} />
        <Button>Check answer</Button>
      </Controls>
      <RequestStatus request={quizMutation} />
      <div role="status">
        <Findings verdicts={verdict ? [verdict] : []} />
      </div>
    </fieldset>
  );
}
