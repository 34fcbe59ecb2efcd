import type { JSX } from "preact";
import { formatCount } from "../lib/format.ts";
import { budget } from "../store/history.ts";
import { Table } from "../ui/Table.tsx";

const COLUMNS = ["runs", "fitting_visits", "dev_evaluations"] as const;

export function BudgetTable(): JSX.Element {
  const usage = budget.value;
  return (
    <div class="budget">
      <Table
        caption="Budget"
        header={["Every attempt so far", "Runs", "Fitting visits", "Development evaluations"]}
        rows={[
          ["Run, kept or not", ...COLUMNS.map((key) => formatCount(usage[key]))],
          ["Only looked at", ...COLUMNS.map((key) => formatCount(usage[`looked_at_${key}`]))],
        ]}
      />
      <p class="note">
        {usage.value_evaluations > 0 &&
          `Line-search trials: ${formatCount(usage.value_evaluations)} values and ${formatCount(usage.slope_evaluations)} slopes. `}
        Cancelled work may be missing: these counters are not total compute.
      </p>
    </div>
  );
}
