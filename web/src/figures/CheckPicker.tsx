// Controls that select one check of one run in the history.
import { computed, signal } from "@preact/signals";
import type { JSX } from "preact";
import { getMethodLabel, manifest } from "../lib/manifest.ts";
import type { Checkpoint, RunRecord } from "../lib/types.ts";
import { runs, summaries } from "../store/history.ts";
import { Button } from "../ui/Button.tsx";
import { Controls, Scrubber, Select } from "../ui/controls.tsx";

const getRunKey = (run: RunRecord): string => `${run.comparison} ${run.id}`;

const formatOrigin = (comparison: number | null): string =>
  comparison === null ? "individual run" : `comparison ${comparison}`;

/** Returns a run's label and its comparison. */
export function formatRunName({ comparison, id, method }: RunRecord): string {
  const row = summaries.value[String(comparison)]?.rows.find((each) => each.id === id);
  return `${row?.label ?? getMethodLabel(method)}, ${formatOrigin(comparison)}`;
}

/** Returns a checkpoint's name, as Python defines it, and where in the history its run is. */
export function formatCheckpoint({ method, update, peak, comparison }: Checkpoint): string {
  const name = manifest.checkpoint_name
    .replace("{method}", getMethodLabel(method))
    .replace("{update}", String(update));
  return `${name}, peak ${peak} (${formatOrigin(comparison)})`;
}

export class CheckCursor {
  readonly runKey = signal("");
  /** "best" and "last" follow a change of run. A number is an update. */
  readonly position = signal<"best" | "last" | number>("last");
  readonly availableRuns = computed(() => runs.value.filter(this.isAvailable));

  /** Defaults to the first run of the latest comparison. */
  readonly run = computed(() => {
    const available = this.availableRuns.value;
    const latest = available.findLast((run) => run.comparison !== null)?.comparison ?? null;
    const selected = available.find((run) => getRunKey(run) === this.runKey.value);
    return selected ?? available.find((run) => run.comparison === latest);
  });

  /** The checks whose weights the history holds. */
  readonly checks = computed(() => {
    const { checks = [], best, updates } = this.run.value ?? {};
    return checks.filter(
      ({ weights, update }) => weights || update === best?.update || update === updates,
    );
  });

  readonly check = computed(() => {
    const position = this.position.value;
    if (position === "last") return this.checks.value.at(-1);
    const update = position === "best" ? (this.run.value?.best.update ?? 0) : position;
    return this.checks.value.findLast((check) => check.update <= update);
  });

  constructor(private readonly isAvailable = (_run: RunRecord): boolean => true) {}
}

export function CheckPicker({ cursor }: { cursor: CheckCursor }): JSX.Element | null {
  const { position, runKey } = cursor;
  const [run, checks, check] = [cursor.run.value, cursor.checks.value, cursor.check.value];
  if (!run || !check) return null;
  const options = cursor.availableRuns.value.map(
    (each) =>
      [getRunKey(each), formatRunName(each) + (each.unstable ? " (unstable)" : "")] as const,
  );
  return (
    <Controls>
      <Select
        label="Run"
        value={getRunKey(run)}
        options={options}
        onChange={(key) => (runKey.value = key)}
      />
      <Scrubber
        label="Check"
        value={checks.indexOf(check)}
        max={checks.length - 1}
        text={`update ${check.update}`}
        onChange={(index) => (position.value = checks[index]?.update ?? 0)}
      />
      <div class="actions">
        <Button pressed={position.value === "best"} onClick={() => (position.value = "best")}>
          Best
        </Button>
        <Button pressed={position.value === "last"} onClick={() => (position.value = "last")}>
          Last
        </Button>
      </div>
    </Controls>
  );
}
