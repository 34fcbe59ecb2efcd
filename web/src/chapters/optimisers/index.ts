import type { Views } from "../../figures/slots.tsx";
import "./optimisers.css";
import { MomentumMapFigure } from "./MomentumMap.tsx";
import { createPresetButton, OptimiserComparison } from "./OptimiserComparison.tsx";

const HIGH_RATES = { sgd: 0.25, momentum: 0.25 };

export const views: Views = {
  "optimiser-comparison": OptimiserComparison,
  "optimisers-over-the-limit": createPresetButton("Give both rate 0.25", "bowl", HIGH_RATES),
  "optimisers-bowl": createPresetButton("Reset the bowl", "bowl"),
  "optimisers-valley": createPresetButton("Race in the valley", "rosenbrock"),
  "speed-map": MomentumMapFigure,
};
