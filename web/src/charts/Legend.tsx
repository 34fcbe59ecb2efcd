import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { MARKER, type SeriesStyle } from "./series-style.ts";

/** The name of the highlighted series. Charts that contain it dim their other series. */
export const highlightedSeries = signal<string | null>(null);

/** An SVG, because the browser composites each canvas again in every frame of a drag. */
export function Swatch({ style }: { style: SeriesStyle }): JSX.Element {
  const { shape, width, dash } = style;
  const colour = `var(--${style.colour})`;
  const isHollow = width > 0;
  const marker = {
    fill: isHollow ? "var(--panel)" : colour,
    "stroke-width": isHollow || shape === "cross" ? MARKER.edgeWidth : 0,
  };
  const outline = shape && shape !== "circle" && MARKER.outlines[shape].flat();
  return (
    <svg
      class="swatch"
      viewBox="-15 -6 30 12"
      stroke={colour}
      stroke-linejoin="bevel"
      aria-hidden="true"
    >
      <path d="M-15 0H15" stroke-width={width} stroke-dasharray={dash?.join()} />
      {shape === "circle" && <circle r={MARKER.radius} {...marker} />}
      {outline && (
        <polygon points={outline.map((value) => MARKER.radius * value).join()} {...marker} />
      )}
    </svg>
  );
}

export function Legend({
  entries,
}: {
  entries: { name: string; style: SeriesStyle }[];
}): JSX.Element {
  return (
    <div class="legend">
      {entries.map(({ name, style }) => (
        <button
          key={name}
          type="button"
          data-repeats
          aria-label={`Pick out ${name}`}
          aria-pressed={highlightedSeries.value === name}
          onClick={() => (highlightedSeries.value = highlightedSeries.value === name ? null : name)}
        >
          <Swatch style={style} />
          {name}
        </button>
      ))}
    </div>
  );
}
