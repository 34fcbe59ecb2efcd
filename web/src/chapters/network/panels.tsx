// The chapter's slots. A figure fills the slot `network-ID`, unless it shares a panel with another.
import type { Views } from "../../figures/slots.tsx";
import { manifest } from "../../lib/manifest.ts";
import { Button } from "../../ui/Button.tsx";
import { FigureGroup } from "./controller.ts";
import { PredictionPrompt, SpecFigure } from "./SpecFigure.tsx";

const groups = [
  new FigureGroup("rescue", "Surviving a high peak", { warmup: "Warmup", clipping: "Clipping" }),
  new FigureGroup("decay", "When decay helps", {
    noise: "Small batches",
    "low-peak": "A low peak",
  }),
  new FigureGroup("peaks", "Where the best peak is", {
    optimisers: "By optimiser",
    batches: "By batch size",
  }),
];
for (const { id, title } of manifest.figures) {
  const isGrouped = groups.some(({ tabs }) => id in tabs);
  if (!isGrouped) groups.push(new FigureGroup(id, title, { [id]: title }));
}

export const views: Views = {};

for (const group of groups) {
  const hasPromptInText = group.slot === "network-plans";
  views[group.slot] = () => <SpecFigure group={group} hasPromptInText={hasPromptInText} />;
  if (hasPromptInText) {
    views["network-predict"] = () => <PredictionPrompt group={group} action="Train the network" />;
  }
  for (const [id, label] of Object.entries(group.tabs).slice(1)) {
    const text = `Open the scene “${label}”`;
    views[`open-${id}`] = () => <Button onClick={() => group.openTab(id)}>{text}</Button>;
  }
}
