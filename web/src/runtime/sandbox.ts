// Runs a learner's code in a dedicated worker, which can be terminated in an infinite loop.
import { signal } from "@preact/signals";
import type { CodeReport, Reply, Request } from "../lib/types.ts";
import { Interpreter } from "./interpreter.ts";
import { fullNumpyPackage, stdlibPackage } from "./packages.ts";

const EXECUTION_TIMEOUT_MS = 10_000;
const TIMEOUT_REASON = `it ran for ${EXECUTION_TIMEOUT_MS / 1000} seconds, so it may have an endless loop`;

type CodeRequestName = "evaluate_custom_schedule" | "check_solution" | "record_outputs";

/** Code that did not finish yields only the fields of `CodeReport`. */
type CodeResult<Name extends CodeRequestName> = CodeReport & Partial<Reply<Name>>;

/** Each editor has its own sandbox, so that a loop in one blocks nothing else. */
export class Sandbox {
  readonly isRunning = signal(false);
  private interpreter?: Interpreter;

  constructor() {
    // In the back/forward cache the page's timers pause, but a worker's loop keeps running.
    addEventListener("pagehide", () => this.stop("you left the page"));
  }

  stop(reason = "you stopped it"): void {
    this.interpreter?.stop(reason);
  }

  async run<Name extends CodeRequestName>(
    name: Name,
    request: Request<Name>,
  ): Promise<CodeResult<Name>> {
    if (!this.interpreter?.isAlive) this.interpreter = new Interpreter();
    const interpreter = this.interpreter;
    const execute = (): Promise<CodeReport> => {
      const timeoutId = setTimeout(() => this.stop(TIMEOUT_REASON), EXECUTION_TIMEOUT_MS);
      return interpreter.sendRequest(name, request).finally(() => clearTimeout(timeoutId));
    };
    this.isRunning.value = true;
    try {
      await interpreter.ready;
      let report = await execute();
      // The full packages are downloaded only for code that imports more than the lab does.
      if (/ModuleNotFoundError|ImportError/.test(report.error_message ?? "")) {
        const usesNumpy = /\bnumpy\b/.test(request.code);
        if (usesNumpy) fullNumpyPackage.prefetch();
        await interpreter.installPackage(stdlibPackage);
        if (usesNumpy) await interpreter.installPackage(fullNumpyPackage);
        report = await execute();
      }
      if (report.needs_restart) this.stop();
      return report as CodeResult<Name>;
    } catch (error) {
      const cause = ((interpreter.stopSignal.reason ?? error) as Error).message;
      const error_message = `The code did not finish: ${cause}. Your work is intact.`;
      return { stdout: "", error_message } as CodeResult<Name>;
    } finally {
      this.isRunning.value = false;
    }
  }
}
