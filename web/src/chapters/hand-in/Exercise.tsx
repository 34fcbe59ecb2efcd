// An exercise as a task. Running it records its outputs on the student's test cases in the history.
import { computed, effect, signal } from "@preact/signals";
import type { JSX } from "preact";
import { isDeepEqual } from "../../lib/equality.ts";
import type { CodeReport, PublicTask, Request } from "../../lib/types.ts";
import { Sandbox } from "../../runtime/sandbox.ts";
import { recordTry, student, updateStudent } from "../../store/history.ts";
import { CodeRunner } from "../experiment/CodeRunner.tsx";
import type { AnswerProps } from "./Answers.tsx";
import { getExerciseStatus } from "./status.ts";
import { exercises, getTaskAnswer, hasOutputs, setTaskAnswer } from "./tasks.ts";

const DEBOUNCE_MS = 400;

type Execution = { request: Request<"record_outputs">; report: CodeReport; isComplete: boolean };

class ExerciseController {
  readonly sandbox = new Sandbox();
  private readonly lastExecution = signal<Execution | null>(null);
  private readonly currentRequest = computed(() => ({
    exercise: this.task.exercise ?? "",
    code: getTaskAnswer(this.task),
    student: student.value.id,
  }));
  readonly report = computed(() => {
    const last = this.lastExecution.value;
    const isCurrent = last && isDeepEqual(last.request, this.currentRequest.value);
    return isCurrent && (!last.isComplete || hasOutputs(this.task)) ? last.report : null;
  });

  constructor(private readonly task: PublicTask) {
    // Another ID has other test cases. Only code that the student has already run is rerun.
    effect(() => {
      const last = this.lastExecution.value;
      const { code, student } = this.currentRequest.value;
      if (!last?.isComplete || last.request.code !== code || this.sandbox.isRunning.value) return;
      if (last.request.student === student && hasOutputs(task)) return;
      const timeoutId = setTimeout(() => void this.recordOutputs(), DEBOUNCE_MS);
      return () => clearTimeout(timeoutId);
    });
  }

  submitCode(): void {
    const { code } = this.currentRequest.peek();
    setTaskAnswer(this.task, code);
    recordTry(this.task.id, code);
    void this.recordOutputs();
  }

  private async recordOutputs(): Promise<void> {
    const request = this.currentRequest.peek();
    this.lastExecution.value = null;
    const { outputs, ...report } = await this.sandbox.run("record_outputs", request);
    if (outputs && isDeepEqual(request, this.currentRequest.peek())) {
      updateStudent({ outputs: { ...student.peek().outputs, [this.task.id]: outputs } });
    }
    this.lastExecution.value = { request, report, isComplete: Boolean(outputs) };
  }
}

const controllers = new Map(exercises.map((task) => [task.id, new ExerciseController(task)]));

export function Exercise({ task, id }: AnswerProps): JSX.Element {
  const controller = controllers.get(task.id) as ExerciseController;
  const report = controller.report.value;
  return (
    <fieldset class="stack" aria-labelledby={`${id}-name`}>
      <CodeRunner
        file={task.exercise ?? ""}
        codeStore={{ read: () => getTaskAnswer(task), write: (code) => setTaskAnswer(task, code) }}
        sandbox={controller.sandbox}
        runLabel="Run and record"
        onRun={() => controller.submitCode()}
        report={report}
        successMessage={report?.success}
      />
      <p class="note">
        {hasOutputs(task) && getExerciseStatus(task.id).state !== "held"
          ? "Your file holds this code and its outputs, which are what is marked."
          : "It is marked from its outputs, so run it after your last change."}
      </p>
    </fieldset>
  );
}
