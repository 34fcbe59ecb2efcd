// Labels each line at its end, and separates labels that would overlap.
import { drawLabel, drawLine, FONT, isDimmed, type PlotContext } from "./draw.ts";
import { getNamedSeries, type Mark, type NamedSeries } from "./marks.ts";

const LINE_HEIGHT = 14;
const CHARACTER_WIDTH = 6.4;
const LEADER_LENGTH = 14;
const MAX_LABEL_LENGTH = 24;

const getNamedLines = (marks: Mark[]): NamedSeries[] =>
  getNamedSeries(marks).filter(({ kind, x }) => kind === "line" && x.length > 0);

const truncateName = ({ name }: NamedSeries): string =>
  name.length > MAX_LABEL_LENGTH ? `${name.slice(0, MAX_LABEL_LENGTH - 1)}…` : name;

/** The width in pixels that the labels of `marks` need to the right of the plot. */
export function getGutterWidth(marks: Mark[]): number {
  const lengths = getNamedLines(marks).map((line) => truncateName(line).length);
  return LEADER_LENGTH + 10 + CHARACTER_WIDTH * Math.max(0, ...lengths);
}

/** Non-overlapping positions near the sorted `targets`, with `fractionAbove` of a tie above it. */
function separateLabels(targets: number[], maxY: number, fractionAbove: number): number[] {
  const clusters: { sum: number; count: number }[] = [];
  const getTop = ({ sum, count }: (typeof clusters)[number]): number => {
    const span = (count - 1) * LINE_HEIGHT;
    return Math.max(4, Math.min(sum / count - fractionAbove * span, maxY - span));
  };
  for (const target of targets) {
    let cluster = { sum: target, count: 1 };
    for (let last = clusters.at(-1); last; last = clusters.at(-1)) {
      if (getTop(last) + last.count * LINE_HEIGHT <= getTop(cluster)) break;
      clusters.pop();
      cluster = { sum: last.sum + cluster.sum, count: last.count + cluster.count };
    }
    clusters.push(cluster);
  }
  return clusters.flatMap((cluster) =>
    Array.from({ length: cluster.count }, (_, index) => getTop(cluster) + index * LINE_HEIGHT),
  );
}

/** Labels the lines in `marks`. With a `gutterWidth` of 0, labels are inside, above their lines. */
export function drawEndLabels(plot: PlotContext, marks: Mark[], gutterWidth: number): void {
  const { context, width, height } = plot;
  const ends = getNamedLines(marks)
    .map((line) => {
      const [x, y] = plot.toPixel(line.x.at(-1) ?? 0, line.y.at(-1) ?? Infinity);
      const text = truncateName(line) + (y < -0.5 ? " ↑" : "");
      return { line, text, x: Math.min(x, width), y: Math.max(0, Math.min(y, height)) };
    })
    .sort((a, b) => a.y - b.y);
  const offset = gutterWidth ? 0 : 10;
  const targets = ends.map(({ y }) => y - offset);
  const positions = separateLabels(targets, height - 4 - offset, gutterWidth ? 0.5 : 1);
  context.font = `600 ${FONT}`;
  for (const [index, { line, text, x, y }] of ends.entries()) {
    const [{ colour }, labelY] = [line.style, positions[index] ?? y];
    context.globalAlpha = isDimmed(plot, line) ? 0.25 : 1;
    // A long leader would look like part of the line, so a line that stops early is labelled there.
    if (x < width - LEADER_LENGTH) drawLabel(plot, text, [x + 8, labelY], colour, "left");
    else if (!gutterWidth) drawLabel(plot, text, [width, labelY], colour, "right");
    else {
      const leader = { colour, width: 0.8, dash: [1, 2] };
      drawLine(plot, leader, [x + 3, y], [width + 4, y], [width + LEADER_LENGTH - 2, labelY]);
      context.fillStyle = plot.colour(colour);
      context.fillText(text, width + LEADER_LENGTH, labelY);
    }
  }
}
