// A chart registers with its figure, whose menu exports it as a table or an image.
import type { Signal } from "@preact/signals";
import { createContext } from "preact";
import type { ChartProps } from "./Chart.tsx";

export interface ChartRef {
  current: ChartProps;
}

export const FigureContext = createContext<{
  charts: Signal<ChartRef[]>;
  animationKey: unknown;
} | null>(null);
