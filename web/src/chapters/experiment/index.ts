import type { Views } from "../../figures/slots.tsx";
import { CustomSchedule } from "./CustomSchedule.tsx";
import { ModelControls, NoiseControls, ScheduleControls } from "./controls.tsx";
import { LiveFigure } from "./LiveFigure.tsx";
import { OwnData } from "./OwnData.tsx";
import { Practice } from "./Practice.tsx";

export const views: Views = {
  live: LiveFigure,
  model: ModelControls,
  "more-plans": ScheduleControls,
  noise: NoiseControls,
  "custom-schedule": CustomSchedule,
  practice: Practice,
  "own-data": OwnData,
};
