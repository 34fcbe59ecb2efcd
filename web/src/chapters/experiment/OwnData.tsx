// Opens a learner's CSV. The worker parses it, and it never leaves the browser.
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { JSX } from "preact";
import { FitChart } from "../../charts/FitChart.tsx";
import { Figure } from "../../figures/Figure.tsx";
import { formatTick } from "../../lib/format.ts";
import { course, manifest } from "../../lib/manifest.ts";
import { showWarning } from "../../lib/notifications.ts";
import type { OwnData as OwnDataset } from "../../lib/types.ts";
import { fetchFile } from "../../runtime/download.ts";
import { Query } from "../../runtime/query.ts";
import { datasets } from "../../store/history.ts";
import { droppedTable } from "../../store/opening.ts";
import { liveControls } from "../../store/settings.ts";
import { Button, FileButton } from "../../ui/Button.tsx";
import { Controls, NumberField, Select } from "../../ui/controls.tsx";
import { QueryResult, ResultFrame } from "../../ui/QueryResult.tsx";
import { RequestStatus } from "../../ui/RequestStatus.tsx";
import { DevLossChart, formatCaption, RecordLiveRuns } from "./LiveFigure.tsx";
import {
  activeData,
  csvFile,
  csvQuery,
  models,
  ownData,
  previewQuery,
  recorder,
  selectModel,
} from "./state.ts";

const isFetchingClassData = signal(false);
const classData = signal<OwnDataset | null>(null);

const fitQuery = new Query(
  "get_fit",
  () => ownData.value && { data: ownData.value, weights: null },
);

/** The last result for the open file, kept while a request for other columns is pending. */
const csvResult = computed(() => {
  const { request, reply } = csvQuery.response.value ?? {};
  return request && request.text === csvFile.value?.text ? reply : undefined;
});

const recordedDatasets = computed(() =>
  Object.entries(datasets.value).filter(
    ([id, { source }]) =>
      source.kind === "own" && id !== ownData.value?.id && id !== classData.value?.id,
  ),
);

function setOwnData(data: OwnDataset | null): void {
  if (data && !models[liveControls.model.value]?.own_data)
    selectModel(liveControls.model.defaultValue);
  ownData.value = data;
}

// An unreadable file leaves the current dataset in place.
effect(() => {
  const data = !csvQuery.isOutdated.value && csvResult.value?.data;
  if (data) untracked(() => setOwnData(data));
});

async function openCsv(file: File): Promise<void> {
  const limit = manifest.file_limits.data;
  try {
    if (file.size > limit.bytes) throw new Error(limit.message);
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    csvFile.value = { name: file.name, text, x: null, y: null };
  } catch (error) {
    // A failed read is a DOMException; only the decoder throws a TypeError.
    const cause = error instanceof TypeError ? manifest.not_utf8 : (error as Error).message;
    showWarning(`${file.name} was not opened`, cause);
  }
}

effect(() => {
  const file = droppedTable.value;
  if (file) untracked(() => void openCsv(file));
});

function selectDataset(data: OwnDataset | null): void {
  batch(() => {
    csvFile.value = null;
    csvQuery.error.value = null;
    setOwnData(data);
  });
}

async function openClassData({ name, path }: NonNullable<typeof course.data>): Promise<void> {
  const [fileBefore, dataBefore] = [csvFile.peek(), ownData.peek()];
  isFetchingClassData.value = true;
  try {
    classData.value ??= await fetchFile(path, (response) => response.json(), { cache: "no-cache" });
    // A selection made during the fetch takes precedence.
    if (csvFile.peek() === fileBefore && ownData.peek() === dataBefore)
      selectDataset(classData.peek());
  } catch (error) {
    showWarning(`${name} was not opened`, `${(error as Error).message}.`);
  } finally {
    isFetchingClassData.value = false;
  }
}

function ClassDataButton(): JSX.Element | null {
  const { data } = course;
  if (!data || (classData.value && classData.value.id === ownData.value?.id)) return null;
  return (
    <Button disabled={isFetchingClassData.value} onClick={() => void openClassData(data)}>
      {`Use the class's data (${data.name})`}
    </Button>
  );
}

function handleDrop(event: DragEvent): void {
  const file = event.dataTransfer?.files[0];
  if (!file || file.name.endsWith(".json")) return;
  event.preventDefault();
  void openCsv(file);
}

function ColumnPicker(): JSX.Element | null {
  const [file, result] = [csvFile.value, csvResult.value];
  if (!file || !result) return null;
  const selection = { x: file.x ?? result.x, y: file.y ?? result.y };
  const options = result.columns.map((name) => [name, name] as const);
  const renderSelect = (axis: "x" | "y", label: string): JSX.Element => (
    <Select
      label={label}
      value={selection[axis] ?? ""}
      options={selection[axis] ? options : [["", "Choose…"], ...options]}
      onChange={(name) => (csvFile.value = { ...file, ...selection, [axis]: name || null })}
    />
  );
  return (
    <>
      <Controls>
        {renderSelect("x", "Column for x")}
        {renderSelect("y", "Column for y")}
        {result.data?.record.source.split_seed !== undefined && (
          <NumberField hint="draws the split" setting={liveControls.seed} />
        )}
      </Controls>
      {result.notes.map((note) => (
        <p class="status-line" role="status">
          {note}
        </p>
      ))}
      {!result.data && (
        <p class={result.cause ? "status-line bad" : "status-line"} role="alert">
          {result.cause ?? `Choose the two columns of ${file.name} to use.`}
        </p>
      )}
    </>
  );
}

function DatasetView(): JSX.Element {
  const isOutdated =
    csvFile.value && !csvQuery.isPending.value && csvResult.value?.data !== ownData.value;
  return (
    <ResultFrame outdated={isOutdated && "These are the data from before."}>
      <QueryResult
        query={fitQuery}
        caption={({ data }) =>
          `${data.description}: ${data.rows}. The loss scale is fixed at 0 to ${formatTick(data.ceiling)}, and the patience threshold at ${formatTick(data.tolerance)}.`
        }
      >
        {(fit) => (
          <div class="figure-main">
            <FitChart title="Your data" size="medium" caption={fit.data.description} fit={fit} />
          </div>
        )}
      </QueryResult>
      {activeData.value ? (
        <>
          <QueryResult query={previewQuery} caption={formatCaption}>
            {({ summary }) => <DevLossChart summary={summary} />}
          </QueryResult>
          <RecordLiveRuns />
        </>
      ) : (
        <div class="actions">
          <Button variant="primary" onClick={() => selectModel(liveControls.model.defaultValue)}>
            Train the linear model on these data
          </Button>
          <p class="note">The network takes two inputs, and these data have one.</p>
        </div>
      )}
    </ResultFrame>
  );
}

export function OwnData(): JSX.Element {
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the button does all that dropping does
    <div class="contents" onDrop={handleDrop}>
      <Figure title="Your own data" requests={[csvQuery, fitQuery, previewQuery, recorder]} needsId>
        <div class="actions">
          <FileButton
            label="Open a CSV"
            accept=".csv,.tsv,.txt,text/csv"
            onFile={(file) => void openCsv(file)}
          />
          <ClassDataButton />
          {(ownData.value || csvFile.value) && (
            <Button onClick={() => selectDataset(null)}>Back to generated data</Button>
          )}
          {recordedDatasets.value.map(([id, record]) => (
            <Button key={id} variant="quiet" onClick={() => selectDataset({ id, record })}>
              {`Use ${record.source.name ?? id} (${record.source.columns?.join(", ") ?? "x, y"})`}
            </Button>
          ))}
        </div>
        <RequestStatus request={csvQuery} />
        <ColumnPicker />
        {ownData.value ? (
          <DatasetView />
        ) : (
          !csvFile.value && <p class="placeholder drop-zone">Or drop a CSV file here.</p>
        )}
      </Figure>
    </div>
  );
}
