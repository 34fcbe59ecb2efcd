// Grades a class's files on several cores. The main interpreter coordinates, and grades too.
import type { OpenedClass } from "../../lib/types.ts";
import { Interpreter, type RequestObserver } from "../../runtime/interpreter.ts";
import { installGrading } from "./python.ts";

/** Each worker has its own Python and numpy, so memory sets the limit. */
export const CORE_COUNT = Math.min(navigator.hardwareConcurrency || 1, 4);

/** Runs every job that `coordinator` has opened, and resolves to their result payloads. */
export async function runJobs(
  coordinator: Interpreter,
  { job_count, worker_count }: OpenedClass,
  { signal, onProgress }: RequestObserver,
): Promise<string[]> {
  const results: string[] = [];
  const unfinished = new Set<string>();

  async function runJob(interpreter: Interpreter, payload: string): Promise<void> {
    unfinished.add(payload);
    results.push(await interpreter.sendRequest("grade_job", { payload }, { signal }));
    unfinished.delete(payload);
    if (!signal.aborted) onProgress(results.length / job_count);
  }

  async function drainQueue(interpreter: Interpreter): Promise<void> {
    for (;;) {
      signal.throwIfAborted();
      const payload = await coordinator.sendRequest("get_next_job", {}, { signal });
      if (payload === null) return;
      await runJob(interpreter, payload);
    }
  }

  // Nothing waits for a worker to start, and the coordinator retries the jobs of failed workers.
  const workers = Array.from({ length: worker_count - 1 }, () => new Interpreter());
  const running: Promise<void>[] = [];
  const startWorker = (worker: Interpreter) => running.push(drainQueue(worker).catch(() => {}));
  for (const worker of workers) installGrading(worker, "default").then(startWorker, () => {});
  try {
    onProgress(0);
    await drainQueue(coordinator);
    await Promise.all(running);
    for (const payload of [...unfinished]) await runJob(coordinator, payload);
    return results;
  } finally {
    for (const worker of workers) worker.stop();
  }
}
