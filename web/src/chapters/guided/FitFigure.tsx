// The data, and the model's curve at any check.
import type { JSX } from "preact";
import { FitChart } from "../../charts/FitChart.tsx";
import { getSeriesStyle } from "../../charts/series-style.ts";
import { CheckCursor, CheckPicker, formatRunName } from "../../figures/CheckPicker.tsx";
import { Figure, FigureLayout } from "../../figures/Figure.tsx";
import { StopReason } from "../../figures/Results.tsx";
import { formatNumber } from "../../lib/format.ts";
import type { FitData, Request } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { getDatasetInput, runs } from "../../store/history.ts";
import { guidedData, isIdMissing } from "../../store/settings.ts";
import { QueryResult } from "../../ui/QueryResult.tsx";
import { StatTiles } from "../../ui/Table.tsx";

const cursor = new CheckCursor((run) => (run.model ?? "linear") === "linear");
const fitQuery = new Query("get_fit", () => {
  const [run, weights = null] = [cursor.run.value, cursor.check.value?.weights];
  if (isIdMissing.value) return null;
  return { data: run ? getDatasetInput(run) : guidedData.value, weights };
});
const ZERO_CAPTION =
  "With zero weights the curve is flat. Run a comparison above, then scrub here.";

function renderFit(fit: FitData, { weights }: Request<"get_fit">): JSX.Element {
  // Looked up by the requested weights, because the cursor may have moved since.
  const hasWeights = (check: { weights?: number[] }): boolean => check.weights === weights;
  const run = runs.value.find(({ checks }) => checks.some(hasWeights));
  const check = run?.checks.find(hasWeights);
  return (
    <FigureLayout>
      <FitChart
        title={`${fit.truth ? "Generated data" : "Your data"} and the fit at update ${check?.update ?? 0}`}
        caption={[run && formatRunName(run), fit.data.description].filter(Boolean).join(", ")}
        size="main"
        fit={fit}
        style={getSeriesStyle(run?.method ?? "constant")}
      />
      {run && check && (
        <StatTiles
          tiles={[
            ["Training loss", formatNumber(check.train_loss)],
            ["Development loss", formatNumber(check.dev_loss)],
            ["Best check", `update ${run.best.update}`],
            ["Stopped by", <StopReason run={run} />],
          ]}
        />
      )}
    </FigureLayout>
  );
}

export const FitFigure = (): JSX.Element => (
  <Figure title="The fit" requests={[fitQuery]} needsId>
    <CheckPicker cursor={cursor} />
    <QueryResult query={fitQuery} caption={(_, { weights }) => !weights && ZERO_CAPTION}>
      {renderFit}
    </QueryResult>
  </Figure>
);
