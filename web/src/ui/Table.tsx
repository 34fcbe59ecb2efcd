import type { ComponentChildren, JSX } from "preact";

interface TableProps {
  caption: string;
  header: ComponentChildren[];
  rows: ComponentChildren[][];
}

/** The first cell of each row is its header. A table wider than the screen scrolls. */
export function Table({ caption, header, rows }: TableProps): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling box must be reachable by keyboard
    <section class="table-box" tabIndex={0} aria-label={caption}>
      <table>
        <thead>
          <tr>
            {header.map((cell) => (
              <th scope="col">{cell}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, ...cells]) => (
            <tr>
              <th scope="row">{name}</th>
              {cells.map((cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function StatTiles({ tiles }: { tiles: [string, ComponentChildren][] }): JSX.Element {
  return (
    <dl class="tiles">
      {tiles.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
