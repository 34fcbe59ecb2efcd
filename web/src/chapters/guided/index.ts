import type { Views } from "../../figures/slots.tsx";
import { BudgetPanel } from "./BudgetPanel.tsx";
import { FitFigure } from "./FitFigure.tsx";
import { PlannedRates, WarmupQuiz } from "./PlannedRates.tsx";
import { Stepper } from "./Stepper.tsx";

/** The figures below the first screen. */
export const views: Views = {
  fit: FitFigure,
  plans: PlannedRates,
  "warmup-quiz": WarmupQuiz,
  stepper: Stepper,
  budget: BudgetPanel,
};
