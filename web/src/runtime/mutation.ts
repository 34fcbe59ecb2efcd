// The state of a request to Python, as signals: pending, progress, error and response.
import { batch, computed, signal } from "@preact/signals";
import { withLock } from "../lib/async.ts";
import { isDeepEqual } from "../lib/equality.ts";
import { runAfterPaint } from "../lib/frames.ts";
import type {
  Budget,
  PartialReply,
  Reply,
  Request,
  RequestName,
  UsageContext,
} from "../lib/types.ts";
import { InputError, MissingPackageError } from "./interpreter.ts";
import { getInterpreter, isPythonReady, sendRequest } from "./main-interpreter.ts";
import type { LazyPackage } from "./packages.ts";

const HISTORY_LOCK = "history";
const CANCEL_BUTTON_DELAY_MS = 1000; // applies even if the request reports no progress

export interface MutationOptions {
  /** The request reads and changes the history, so it runs under `HISTORY_LOCK`. */
  exclusive?: boolean;
  /** The request takes `usage_context` and returns the new budget. Implies `exclusive`. */
  chargesBudget?: boolean;
  /** The result is drawn, and sets the `schedlab:painted` performance mark. */
  marksPaint?: boolean;
}

export interface RequestOptions<Name extends RequestName> {
  /** Called once the lock is held, so that it sees the effects of every earlier request. */
  getRequest: () => Request<Name>;
  /** If this is true when the reply arrives, the reply is discarded and the request is repeated. */
  isStale?: (request: Request<Name>) => boolean;
  onSuccess?: (reply: Reply<Name>, request: Request<Name>) => void;
  /** The returned budget is not recorded. */
  isFree?: boolean;
  /** The first partial result is untrained, and would flash in place of a visible result. */
  skipsFirstPartial?: boolean;
}

interface BudgetStore {
  getUsageContext(): UsageContext;
  setBudget(budget: Budget): void;
}

let budgetStore: BudgetStore;

/** Sets the store that mutations with `chargesBudget` read the budget from and record it in. */
export function registerBudgetStore(store: BudgetStore): void {
  budgetStore = store;
}

/** Resolves once Python is ready and the runs that the user started during start-up are painted. */
export async function waitForQueuedRuns(): Promise<void> {
  await getInterpreter();
  await withLock(HISTORY_LOCK, async () => {});
  await new Promise<void>(runAfterPaint);
}

export class Mutation<Name extends RequestName> {
  readonly isPending = signal(false);
  readonly pendingPackage = signal<LazyPackage | null>(null);
  readonly progress = signal<number | null>(null);
  readonly error = signal<{ text: string; retry?: () => void } | null>(null);
  /** The latest reply, always paired with the request that produced it. */
  readonly response = signal<{ request: Request<Name>; reply: Reply<Name> } | null>(null);
  readonly result = computed(() => this.response.value?.reply ?? null);
  readonly partialResult = signal<{ request: Request<Name>; partial: PartialReply<Name> } | null>(
    null,
  );
  private controller?: AbortController;
  private queuedOptions?: RequestOptions<Name>;

  constructor(
    private readonly name: Name,
    private readonly config: MutationOptions = {},
  ) {}

  /** Resolves to whether the request succeeded. Ignored while pending, as on a repeated click. */
  async run(options: RequestOptions<Name>): Promise<boolean> {
    if (this.controller) return false;
    const controller = new AbortController();
    this.controller = controller;
    this.isPending.value = true;
    const timeoutId = setTimeout(() => {
      if (this.controller === controller) this.progress.value ??= 0;
    }, CANCEL_BUTTON_DELAY_MS);
    try {
      await this.schedule(options, controller.signal);
      return true;
    } catch (error) {
      const retry = error instanceof InputError ? undefined : () => void this.run(options);
      if (!controller.signal.aborted) this.error.value = { text: (error as Error).message, retry };
      return false;
    } finally {
      clearTimeout(timeoutId);
      if (this.controller === controller) this.runQueued();
    }
  }

  /** Runs `options` next, replacing any queued request. A pending one is aborted if it is slow. */
  runLatest(options: RequestOptions<Name>): void {
    const next = { ...options, skipsFirstPartial: true };
    if (this.controller) this.queuedOptions = next;
    else void this.run(next);
  }

  /** Returns the latest reply if it answers `request`, and otherwise null. */
  getResult(request: Request<Name>): Reply<Name> | null {
    const response = this.response.value;
    return response && isDeepEqual(response.request, request) ? response.reply : null;
  }

  cancel(): void {
    this.queuedOptions = undefined;
    this.controller?.abort();
    this.runQueued();
  }

  private runQueued(): void {
    const next = this.queuedOptions;
    this.controller = this.queuedOptions = undefined;
    batch(() => {
      this.isPending.value = false;
      this.pendingPackage.value = this.progress.value = null;
      if (next) void this.run(next);
      else this.partialResult.value = null;
    });
  }

  /** A missing package is installed outside the lock, so that other requests can run meanwhile. */
  private async schedule(options: RequestOptions<Name>, signal: AbortSignal): Promise<void> {
    const isExclusive = this.config.exclusive || this.config.chargesBudget;
    try {
      if (isExclusive) return await withLock(HISTORY_LOCK, () => this.execute(options, signal));
      if (!isPythonReady.peek()) await waitForQueuedRuns();
      await this.execute(options, signal);
    } catch (error) {
      if (!(error instanceof MissingPackageError) || signal.aborted) throw error;
      await this.installPackage(error.lazyPackage, signal);
      await this.schedule(options, signal);
    }
  }

  private async installPackage(lazyPackage: LazyPackage, signal: AbortSignal): Promise<void> {
    this.error.value = null;
    this.pendingPackage.value = lazyPackage;
    try {
      await (await getInterpreter()).installPackage(lazyPackage, signal);
    } catch (error) {
      throw new Error(`${lazyPackage.label} could not be loaded: ${(error as Error).message}.`);
    } finally {
      if (!signal.aborted) this.pendingPackage.value = null;
    }
  }

  private async execute(options: RequestOptions<Name>, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { chargesBudget, marksPaint } = this.config;
    const request = options.getRequest();
    let sliceCount = 0;
    const onProgress = (progress: number, partial?: unknown): void => {
      const isFirstSlice = ++sliceCount === 1;
      if (partial && !(isFirstSlice && options.skipsFirstPartial)) {
        this.partialResult.value = { request, partial: partial as PartialReply<Name> };
      }
      if (isFirstSlice) return; // too early to show progress or to abort
      if (this.queuedOptions) this.controller?.abort();
      else this.progress.value = progress;
    };
    const context = chargesBudget && { usage_context: budgetStore.getUsageContext() };
    const reply = await sendRequest(this.name, { ...request, ...context }, { signal, onProgress });
    signal.throwIfAborted();
    if (options.isStale?.(request)) return this.execute(options, signal);
    const { budget, limit_error }: { budget?: Budget; limit_error?: string } = Object(reply);
    batch(() => {
      this.error.value = null;
      this.response.value = { request, reply };
      if (chargesBudget && budget && !options.isFree) budgetStore.setBudget(budget);
      options.onSuccess?.(reply, request);
    });
    if (marksPaint && !limit_error) {
      runAfterPaint(() => performance.mark("schedlab:painted", { detail: this.name }));
    }
  }
}
