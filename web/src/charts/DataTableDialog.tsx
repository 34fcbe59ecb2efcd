import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../lib/format.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Table } from "../ui/Table.tsx";
import type { TableData } from "./marks.ts";

const PAGE_SIZE = 256;

type Props = { title: string; caption: string; table: TableData; onClose: () => void };

/** A chart's values at full precision, in pages. */
export function DataTableDialog({ title, caption, table, onClose }: Props): JSX.Element {
  const [offset, setOffset] = useState(0);
  const rowCount = table.rows.length;
  const rows = table.rows.slice(offset, offset + PAGE_SIZE);
  const pager = rowCount > PAGE_SIZE && (
    <>
      <span>
        Rows {formatCount(offset + 1)} to {formatCount(offset + rows.length)} of{" "}
        {formatCount(rowCount)}
      </span>
      <Button repeatable disabled={offset === 0} onClick={() => setOffset(offset - PAGE_SIZE)}>
        Earlier
      </Button>
      <Button
        repeatable
        disabled={offset + PAGE_SIZE >= rowCount}
        onClick={() => setOffset(offset + PAGE_SIZE)}
      >
        Later
      </Button>
    </>
  );
  return (
    <Dialog title={title} actions={pager} onClose={onClose}>
      <p class="note">{caption}</p>
      <Table
        caption="Exact values"
        header={table.header}
        rows={rows.map((row) => row.map((cell) => cell ?? "–"))}
      />
    </Dialog>
  );
}
