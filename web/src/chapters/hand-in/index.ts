import "../../../styles/tasks.css";
import type { Views } from "../../figures/slots.tsx";
import { Checklist } from "./Checklist.tsx";
import { HandIn } from "./HandIn.tsx";
import { Selection } from "./Selection.tsx";

export const views: Views = { checklist: Checklist, selection: Selection, "hand-in": HandIn };
