// The cost of the learner's runs so far.
import type { JSX } from "preact";
import { BudgetTable } from "../../figures/BudgetTable.tsx";
import { OpenMyWorkButton } from "../../figures/RecordingStatus.tsx";

export function BudgetPanel(): JSX.Element {
  return (
    <section class="panel" aria-label="Your budget">
      <div class="panel-head">
        <h3>Your budget</h3>
        <OpenMyWorkButton />
      </div>
      <BudgetTable />
    </section>
  );
}
