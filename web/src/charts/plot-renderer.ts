// Draws a chart immediately if it is in view, and otherwise after a delay.
import { effect } from "@preact/signals";
import { reducedMotion } from "../lib/frames.ts";
import { fontScale, palette } from "../lib/theme.ts";
import { highlightedSeries } from "./Legend.tsx";
import { type ChartSpec, getNamedSeries } from "./marks.ts";
import { Plot } from "./plot.ts";

const OUT_OF_VIEW_DELAY_MS = 700;
const ANIMATION_MS = 600;

export class PlotRenderer {
  readonly plot: Plot;
  private size = { width: 0, height: 0 };
  private isInView = false;
  /** Null until a new result is first drawn. */
  private animationStart: number | null = null;
  private frameId = 0;
  private timeoutId?: ReturnType<typeof setTimeout>;
  private readonly observers: (ResizeObserver | IntersectionObserver)[];
  private readonly disposeEffect: () => void;

  constructor(
    private readonly host: HTMLElement,
    private spec: ChartSpec,
  ) {
    this.plot = new Plot(host, spec);
    this.observers = [
      new ResizeObserver((entries) => {
        const { width = 0, height = 0 } = entries.at(-1)?.contentRect ?? {};
        if (width === 0) return; // a hidden chapter keeps its size, for printing
        this.size = { width: Math.round(width), height: Math.round(height) };
        this.update(this.spec);
      }),
      new IntersectionObserver(
        (entries) => {
          this.isInView = entries.at(-1)?.isIntersecting ?? false;
          if (this.isInView && this.timeoutId) this.draw();
        },
        { rootMargin: "200px" },
      ),
    ];
    for (const observer of this.observers) observer.observe(host);
    this.disposeEffect = effect(() => {
      palette.value;
      highlightedSeries.value;
      fontScale.value;
      // Printing changes the palette and cannot wait, so this redraw is never deferred.
      if (this.plot.canvas) this.draw();
    });
  }

  update(spec: ChartSpec): void {
    this.spec = spec;
    if (this.isInView) this.draw();
    else {
      clearTimeout(this.timeoutId);
      this.timeoutId = setTimeout(() => this.draw(), OUT_OF_VIEW_DELAY_MS);
    }
  }

  restartAnimation(): void {
    this.animationStart = null;
  }

  destroy(): void {
    cancelAnimationFrame(this.frameId);
    clearTimeout(this.timeoutId);
    this.disposeEffect();
    for (const observer of this.observers) observer.disconnect();
    this.plot.destroy();
  }

  private draw(): void {
    clearTimeout(this.timeoutId);
    this.timeoutId = undefined;
    const { width, height } = this.size;
    if (width === 0) return;
    const animationProgress = this.getAnimationProgress();
    const options = { colour: palette.peek(), zoom: fontScale.peek(), animationProgress };
    const name = highlightedSeries.peek();
    const highlighted = getNamedSeries(this.spec.marks).find((series) => series.name === name);
    this.plot.draw(this.spec, { ...options, highlightedSeries: highlighted?.name }, width, height);
    const { top, right, bottom, left } = this.plot.inset;
    const inset = `${top}px ${right}px ${bottom}px ${left}px`;
    this.host.parentElement?.style.setProperty("--inset", inset);
    cancelAnimationFrame(this.frameId);
    if (animationProgress < 1) this.frameId = requestAnimationFrame(() => this.draw());
  }

  private getAnimationProgress(): number {
    const skipsAnimation = !this.isInView || reducedMotion.matches;
    this.animationStart ??= skipsAnimation ? -ANIMATION_MS : performance.now();
    const fraction = Math.min((performance.now() - this.animationStart) / ANIMATION_MS, 1);
    return 1 - (1 - fraction) ** 2;
  }
}
