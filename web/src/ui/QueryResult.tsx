// Shows a result with a caption of its inputs, and marks it when the controls have changed since.
import { useSignal, useSignalEffect } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import type { Reply, Request, RequestName } from "../lib/types.ts";
import type { Query } from "../runtime/query.ts";
import { Button } from "./Button.tsx";
import { RequestStatus } from "./RequestStatus.tsx";

const OUTDATED_DELAY_MS = 250; // during a drag the result always lags by a frame

interface ResultFrameProps {
  caption?: ComponentChildren;
  /** If set, the result is marked as out of date, with this advice. */
  outdated?: ComponentChildren;
  status?: ComponentChildren;
  children: ComponentChildren;
}

export function ResultFrame(props: ResultFrameProps): JSX.Element {
  const { caption, outdated, status, children } = props;
  return (
    <div class={outdated ? "result outdated" : "result"}>
      <div class="toolbar result-header">
        <p class="note">{caption}</p>
        {outdated && (
          <p class="status-line">
            <span class="tag stale">Out of date</span> {outdated}
          </p>
        )}
        {status}
      </div>
      {children}
    </div>
  );
}

interface QueryResultProps<Name extends RequestName> {
  query: Query<Name>;
  caption?: (reply: Reply<Name>, request: Request<Name>) => ComponentChildren;
  children: (reply: Reply<Name>, request: Request<Name>) => ComponentChildren;
}

export function QueryResult<Name extends RequestName>(props: QueryResultProps<Name>): JSX.Element {
  const { query, caption, children } = props;
  const isLagging = useSignal(false);
  useSignalEffect(() => {
    query.response.value;
    isLagging.value = false;
    if (!query.isOutdated.value) return;
    const timeoutId = setTimeout(() => (isLagging.value = true), OUTDATED_DELAY_MS);
    return () => clearTimeout(timeoutId);
  });
  const response = query.response.value;
  const isStalled =
    !query.isPending.value && query.isOutdated.value && !!query.currentRequest.value;
  const wasCancelled = isStalled && !query.error.value && query.observerCount.value > 0;
  const refetchButton = wasCancelled && <Button onClick={() => query.refetch()}>Draw it</Button>;
  if (!response) {
    return (
      <div class="placeholder">
        <RequestStatus request={query} />
        {refetchButton}
      </div>
    );
  }
  return (
    <ResultFrame
      caption={caption?.(response.reply, response.request)}
      outdated={(isStalled || isLagging.value) && (refetchButton || " ")}
      status={<RequestStatus request={query} />}
    >
      {children(response.reply, response.request)}
    </ResultFrame>
  );
}
