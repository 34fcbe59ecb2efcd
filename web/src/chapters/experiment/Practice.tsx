// The coding exercises. A report is shown only while the code is unchanged.
import { computed, signal } from "@preact/signals";
import type { JSX } from "preact";
import { isDeepEqual } from "../../lib/equality.ts";
import { manifest } from "../../lib/manifest.ts";
import type { CodeReport } from "../../lib/types.ts";
import { Sandbox } from "../../runtime/sandbox.ts";
import { Controls, Select } from "../../ui/controls.tsx";
import { CodeRunner, getDraftCode } from "./CodeRunner.tsx";

const options = Object.entries(manifest.editor)
  .filter(([name]) => name !== "rate")
  .map(([name, { label }]) => [name, label] as const);

const sandbox = new Sandbox();
const exercise = signal(options[0]?.[0] ?? "");
const currentRequest = computed(() => ({
  exercise: exercise.value,
  code: getDraftCode(exercise.value),
}));
const response = signal<{ request: typeof currentRequest.value; report: CodeReport } | null>(null);

async function checkSolution(): Promise<void> {
  const request = currentRequest.peek();
  response.value = null;
  const report = await sandbox.run("check_solution", { ...request, seed: Date.now() });
  response.value = { request, report };
}

export function Practice(): JSX.Element {
  const { request, report = null } = response.value ?? {};
  const currentReport = isDeepEqual(request, currentRequest.value) ? report : null;
  return (
    <section class="panel" aria-label="Exercises">
      <Controls>
        <Select
          label="Exercise"
          value={exercise.value}
          options={options}
          onChange={(name) => (exercise.value = name)}
        />
      </Controls>
      <CodeRunner
        file={exercise.value}
        sandbox={sandbox}
        runLabel="Check my code"
        onRun={() => void checkSolution()}
        report={currentReport}
        successMessage={currentReport?.success}
      />
    </section>
  );
}
