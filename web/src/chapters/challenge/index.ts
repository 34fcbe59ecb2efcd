import type { Views } from "../../figures/slots.tsx";
import { Diagnosis } from "./Diagnosis.tsx";
import { Score } from "./Score.tsx";
import { Tuning } from "./Tuning.tsx";
import "./challenge.css";

export const views: Views = { diagnosis: Diagnosis, tuning: Tuning, score: Score };
