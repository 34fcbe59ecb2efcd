// Runs a comparison and records it in the history.
import { computed } from "@preact/signals";
import { isDeepEqual } from "../lib/equality.ts";
import type { DatasetInput, Request } from "../lib/types.ts";
import { Mutation } from "../runtime/mutation.ts";
import {
  comparisonRuns,
  getRunsSize,
  sessionId,
  student,
  summaries,
  updateStudent,
  updateWork,
  work,
} from "./history.ts";

export type ComparisonRequest = Omit<Request<"run_comparison">, "chapter" | "history_size">;

/** Updates the student ID in `data`, which may have been corrected while its request waited. */
export const withCurrentStudentId = (data: DatasetInput): DatasetInput =>
  "student" in data ? { ...data, student: student.peek().id } : data;

/** Whether the request's data are for an ID other than the current one. */
export const hasStaleStudentId = ({ data }: { data: DatasetInput }): boolean =>
  !isDeepEqual(data, withCurrentStudentId(data));

export class ComparisonRecorder extends Mutation<"run_comparison"> {
  /** The number of the last recorded comparison, or null once the history no longer holds it. */
  readonly comparisonNumber = computed(() => {
    const reply = this.result.value;
    const isInHistory =
      reply && "runs" in reply && comparisonRuns.value.some((run) => run === reply.runs[0]);
    return isInHistory ? reply.comparison : null;
  });

  /** The limit that the last request exceeded. It clears when a comparison is removed. */
  readonly capacityError = computed(() => {
    const { request, reply } = this.response.value ?? {};
    const isStillFull = comparisonRuns.value.length >= (request?.history_size.runs ?? 0);
    return reply && "limit_error" in reply && isStillFull ? reply.limit_error : null;
  });

  constructor(private readonly chapter: string) {
    super("run_comparison", { chargesBudget: true, marksPaint: true });
  }

  /** Whether the last request was for `comparison`. */
  hasRecorded(comparison: ComparisonRequest | null): boolean {
    const request = this.response.value?.request;
    const parts = ["methods", "settings", "overrides", "data"] as const;
    return !!request && parts.every((part) => isDeepEqual(comparison?.[part], request[part]));
  }

  record(comparison: ComparisonRequest, onRecorded?: (comparison: number) => void): void {
    void this.run({
      getRequest: () => ({
        ...comparison,
        data: withCurrentStudentId(comparison.data),
        chapter: this.chapter,
        history_size: {
          chapter_runs: comparisonRuns.peek().filter((run) => run.chapter === this.chapter).length,
          runs: comparisonRuns.peek().length,
          bytes: getRunsSize(work.peek()),
          last_comparison: work.peek().last_comparison,
        },
      }),
      isStale: hasStaleStudentId,
      onSuccess: (reply) => {
        if ("limit_error" in reply) return;
        const { datasets, summary, comparison: number } = reply;
        const { runs, comparison_ids: ids = [] } = work.peek();
        updateWork({
          runs: [...runs, ...reply.runs],
          datasets,
          last_comparison: number,
          comparison_ids: [...ids, { comparison: number, id: `${sessionId}-${number}` }],
        });
        summaries.value = { ...summaries.peek(), [number]: summary };
        if (summary.verdicts.length > 0) {
          const prediction = { comparison: number, ...comparison.prediction };
          updateStudent({ predictions: [...student.peek().predictions, prediction] });
        }
        onRecorded?.(number);
      },
    });
  }
}
