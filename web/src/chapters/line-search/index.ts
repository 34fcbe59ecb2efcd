import type { Views } from "../../figures/slots.tsx";
import { SearchComparison } from "./SearchComparison.tsx";
import { SearchTrajectories } from "./SearchTrajectories.tsx";
import { SearchViewer } from "./SearchViewer.tsx";

export const views: Views = {
  "search-viewer": SearchViewer,
  surfaces: SearchTrajectories,
  "search-comparison": SearchComparison,
};
