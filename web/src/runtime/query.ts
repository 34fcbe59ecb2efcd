// A mutation that reruns whenever its request changes, while a figure that uses it is visible.
import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { isDeepEqual } from "../lib/equality.ts";
import type { Request, RequestName } from "../lib/types.ts";
import { Mutation, type MutationOptions } from "./mutation.ts";

interface QueryOptions extends MutationOptions {
  /** By default the initial request is free, because the lesson chose it and not the learner. */
  chargesInitialRequest?: boolean;
}

export class Query<Name extends RequestName> extends Mutation<Name> {
  /** The number of visible figures that use this query. */
  readonly observerCount = signal(0);
  /** The request for the controls' current values, or null if there is none. */
  readonly currentRequest: ReadonlySignal<Request<Name> | null>;
  readonly isOutdated: ReadonlySignal<boolean> = computed(
    () => !isDeepEqual(this.response.value?.request, this.currentRequest.value),
  );
  private lastRequest: Request<Name> | null = null;
  private freeRequest?: Request<Name>;

  constructor(
    name: Name,
    getRequest: () => Request<Name> | null,
    private readonly options: QueryOptions = {},
  ) {
    super(name, options);
    this.currentRequest = computed(getRequest);
    effect(() => {
      if (this.observerCount.value <= 0) return;
      if (!isDeepEqual(this.currentRequest.value, this.lastRequest))
        untracked(() => this.refetch());
    });
  }

  refetch(): void {
    const request = this.currentRequest.peek();
    this.lastRequest = request;
    if (!request) return;
    if (!this.options.chargesInitialRequest) this.freeRequest ??= request;
    const isFree = !this.response.peek() && isDeepEqual(request, this.freeRequest);
    this.runLatest({ getRequest: () => request, isFree });
  }
}
