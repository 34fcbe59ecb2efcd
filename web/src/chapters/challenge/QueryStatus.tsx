import type { JSX } from "preact";
import type { RequestName } from "../../lib/types.ts";
import type { Query } from "../../runtime/query.ts";
import { Button } from "../../ui/Button.tsx";
import { RequestStatus } from "../../ui/RequestStatus.tsx";
import { emptyView, keyQuery, viewQuery } from "./problem.ts";

/** A query's progress, or a button that restarts it after Cancel. */
export function QueryStatus<N extends RequestName>({ query }: { query: Query<N> }): JSX.Element {
  const isIdle = !query.isPending.value && !query.error.value && query.isOutdated.value;
  const isCancelled = isIdle && query.currentRequest.value && query.observerCount.value > 0;
  return (
    <>
      <RequestStatus request={query} />
      {isCancelled && <Button onClick={() => query.refetch()}>Draw it</Button>}
    </>
  );
}

/** Not `QueryResult`, which would show the previous result, possibly another student's. */
export const PendingProblem = (): JSX.Element => (
  <div class="placeholder">
    <QueryStatus query={emptyView.value ? viewQuery : keyQuery} />
  </div>
);
