// Each line search's trajectory on a test function, from a draggable start.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { Disclosure, Figure, FigureLayout } from "../../figures/Figure.tsx";
import { RunName, StopReason } from "../../figures/Results.tsx";
import { SurfaceMap, TrajectoryLossChart } from "../../figures/SurfaceMap.tsx";
import { bindSignal } from "../../lib/bind.ts";
import { NumberSetting } from "../../lib/fields.ts";
import { formatCount, formatNumber } from "../../lib/format.ts";
import { manifest } from "../../lib/manifest.ts";
import type { Request, Trajectory } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { createSurfaces, type SurfaceName, surfaceOptions } from "../../store/surfaces.ts";
import { Controls, NumberField, Select } from "../../ui/controls.tsx";
import { QueryResult } from "../../ui/QueryResult.tsx";
import { Table } from "../../ui/Table.tsx";
import { ArmijoControls, StartRateField, searchSettings } from "./controls.tsx";

const COST_UNITS = ["updates", "evaluations"] as const;

const surfaces = createSurfaces();
const surfaceName = signal<SurfaceName>("bowl");
const fixedRates = {
  bowl: new NumberSetting(manifest.fields.fixed_rate, surfaces.bowl.fixed_rate),
  rosenbrock: new NumberSetting(manifest.fields.fixed_rate, surfaces.rosenbrock.fixed_rate),
};

const pathQuery = new Query(
  "get_descent_paths",
  () => ({
    surface: surfaceName.value,
    start: [surfaces[surfaceName.value].startA.value, surfaces[surfaceName.value].startB.value],
    fixed_rate: fixedRates[surfaceName.value].value,
    settings: searchSettings.value,
  }),
  { marksPaint: true },
);

function renderPaths(paths: Trajectory[], { surface }: Request<"get_descent_paths">): JSX.Element {
  const aside = COST_UNITS.map((unit) => <TrajectoryLossChart paths={paths} against={unit} />);
  const limit = `At most ${manifest.surface_updates} updates`;
  return (
    <>
      <FigureLayout horizontal aside={aside}>
        <SurfaceMap surface={surfaces[surface as SurfaceName]} paths={paths} />
      </FigureLayout>
      <Table
        caption="Where each path ends"
        header={[limit, "Final loss", "Updates", "Evaluations", "Stopped by"]}
        rows={paths.map((path) => [
          <RunName id={path.id} text={path.label} />,
          path.losses.at(-1) === null ? "too large" : formatNumber(path.losses.at(-1), 3),
          formatCount(path.losses.length - 1),
          formatCount(path.evaluations.at(-1) ?? 0),
          <StopReason run={path} />,
        ])}
      />
    </>
  );
}

const formatCaption = ({ peak, c1, doubling }: Request<"get_descent_paths">["settings"]): string =>
  `Searches start from ${peak}, with c1 ${c1} and ${doubling ? "" : "no "}doubling.`;

export function SearchTrajectories(): JSX.Element {
  const { name, startA, startB } = surfaces[surfaceName.value];
  return (
    <Figure title="Paths on a surface" requests={[pathQuery]}>
      <Controls>
        <Select label="Surface" options={surfaceOptions} {...bindSignal(surfaceName)} />
        <NumberField setting={fixedRates[name]} slider={{ low: 1e-4, high: 1, log: true }} />
        <NumberField setting={startA} />
        <NumberField setting={startB} />
      </Controls>
      <QueryResult query={pathQuery} caption={(_, { settings }) => formatCaption(settings)}>
        {renderPaths}
      </QueryResult>
      <Disclosure title="The searches' settings">
        <Controls>
          <StartRateField />
          <ArmijoControls />
        </Controls>
      </Disclosure>
    </Figure>
  );
}
