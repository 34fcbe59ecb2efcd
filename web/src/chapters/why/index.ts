import type { Views } from "../../figures/slots.tsx";
import { NoiseSweepFigure } from "./NoiseSweep.tsx";
import { RateMap } from "./RateMap.tsx";
import { createPresetButton, StabilityFigure } from "./Stability.tsx";

export const views: Views = {
  stability: StabilityFigure,
  "over-the-limit": createPresetButton("Just over the limit", 1.05, "cosine"),
  "late-overfitting": createPresetButton("Late overfitting", 0.2, "constant"),
  rounding: createPresetButton("Rounding takes over", 2, "cosine"),
  "rate-map": RateMap,
  draws: NoiseSweepFigure,
};
