// One run at the playback cursor: its decision surface, its loss and its dead units.
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Swatch } from "../../charts/Legend.tsx";
import { formatNumber } from "../../lib/format.ts";
import { palette } from "../../lib/theme.ts";
import type { RunMetrics, SpiralData } from "../../lib/types.ts";
import { getRunStyle } from "./MetricCharts.tsx";
import { locateCursor } from "./playback.tsx";

const ZERO_LEVEL = 127.5; // the byte value that encodes an output of 0
const MAX_ALPHA = 140; // of 255, at an output of ±1

type RunProps = { run: RunMetrics; spirals: SpiralData; cursor: number };

const parseRgb = (colour: string): number[] => (colour.match(/[\d.]+/g) ?? []).map(Number);

/** Each point is the cap of a zero-length segment, so that one class is a single SVG path. */
function getPointsPath({ a, b, targets }: SpiralData, sign: number): string {
  return targets.map((target, k) => (target * sign > 0 ? `M${a[k]} ${b[k]}h0` : "")).join("");
}

function DecisionSurface({ run, spirals, cursor }: RunProps): JSX.Element {
  const { size, extent } = spirals;
  // Between two checks, their surfaces are blended by `fraction`.
  const [index, fraction] = locateCursor(run, cursor);
  const [surface = "", nextSurface = surface] = run.surfaces.slice(index);
  const canvas = useRef<HTMLCanvasElement>(null);
  const getColour = palette.value;
  useLayoutEffect(() => {
    const [from, to] = [atob(surface), atob(nextSurface)];
    const negative = parseRgb(getColour("spiral-minus"));
    const positive = parseRgb(getColour("spiral-plus"));
    const image = new ImageData(size, size);
    const pixels = image.data;
    for (let cell = 0; cell < size * size; cell++) {
      const level = (1 - fraction) * from.charCodeAt(cell) + fraction * to.charCodeAt(cell);
      const output = level / ZERO_LEVEL - 1;
      const rgb = output < 0 ? negative : positive;
      for (let channel = 0; channel < 3; channel++) pixels[4 * cell + channel] = rgb[channel] ?? 0;
      pixels[4 * cell + 3] = MAX_ALPHA * Math.abs(output);
    }
    canvas.current?.getContext("2d")?.putImageData(image, 0, 0);
  }, [surface, nextSurface, fraction, getColour, size]);
  const points = useMemo(
    () => (
      <svg viewBox={`${-extent} ${-extent} ${2 * extent} ${2 * extent}`} aria-hidden="true">
        {["outline", "fill"].flatMap((layer) => [
          <path class={`negative ${layer}`} d={getPointsPath(spirals, -1)} />,
          <path class={`positive ${layer}`} d={getPointsPath(spirals, 1)} />,
        ])}
      </svg>
    ),
    [spirals],
  );
  const description = `${run.label}: the network's output over the spirals`;
  return (
    <div class="decision-surface" role="img" aria-label={description}>
      <canvas ref={canvas} width={size} height={size} />
      {points}
    </div>
  );
}

function DeadUnits({ layers }: { layers: boolean[][] }): JSX.Element {
  const units = layers.flat();
  return (
    <div class="units">
      <p>
        <b>{units.filter(Boolean).length}</b> of {units.length} units dead
      </p>
      {layers.map((layer, index) => (
        <div class="layer" aria-hidden="true">
          <span>layer {index + 1}</span>
          {layer.map((isDead) => (
            <i class={isDead ? "dead" : undefined} />
          ))}
        </div>
      ))}
    </div>
  );
}

export function NetworkCard({ run, spirals, cursor }: RunProps): JSX.Element {
  const [index] = locateCursor(run, cursor);
  const hasDiverged = run.diverged && index === run.updates.length - 1;
  return (
    <div class="network-card">
      <p class="network-label">
        <Swatch style={getRunStyle(run.id)} /> {run.label}
      </p>
      <div class="network-output">
        <DecisionSurface run={run} spirals={spirals} cursor={cursor} />
        <span class={hasDiverged ? "network-loss bad" : "network-loss"}>
          {hasDiverged ? "diverged" : `loss ${formatNumber(run.dev_loss[index], 3)}`}
        </span>
      </div>
      {run.dead_units[index] && <DeadUnits layers={run.dead_units[index]} />}
    </div>
  );
}
