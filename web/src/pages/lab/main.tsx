import "../../app/redirect-guard.ts";
import { effect } from "@preact/signals";
import { Banners } from "../../app/Banners.tsx";
import { isStartingUp, startChapterLoader } from "../../app/chapters.ts";
import { suppressDuplicateClicks } from "../../app/gestures.ts";
import { ChapterPager, MenuButton, PageTools, WorkTools } from "../../app/Header.tsx";
import { Overlays } from "../../app/Overlays.tsx";
import { LeaderPrediction, PeakPresets } from "../../chapters/guided/prompts.tsx";
import { ScheduleComparison } from "../../chapters/guided/ScheduleComparison.tsx";
import { mountViews } from "../../figures/slots.tsx";
import { manifest } from "../../lib/manifest.ts";
import { startRouter } from "../../lib/routes.ts";
import { palette } from "../../lib/theme.ts";
import { cacheRuntime } from "../../runtime/main-interpreter.ts";
import { waitForQueuedRuns } from "../../runtime/mutation.ts";
import { watchStoredAttempts } from "../../store/attempts.ts";
import { startAutosave } from "../../store/autosave.ts";
import { syncSettingsWithUrl } from "../../store/link.ts";
import { enableFileDrop } from "../../store/opening.ts";
import { isSeedPerStudent, seedSetting } from "../../store/settings.ts";
import { watchStoredWork } from "../../store/stored-work.ts";

startRouter();
syncSettingsWithUrl();
suppressDuplicateClicks();
startAutosave();
watchStoredWork();
watchStoredAttempts();
enableFileDrop();
effect(() => void palette.value);
effect(() => {
  // Hides the lesson's sentences that are true only of the default seed's data.
  const hasOtherSeed = isSeedPerStudent || seedSetting.value !== manifest.fields.seed.default;
  document.body.classList.toggle("other-seed", hasOtherSeed);
});
mountViews({
  menu: MenuButton,
  "page-tools": PageTools,
  tools: WorkTools,
  banners: Banners,
  overlays: Overlays,
  onward: ChapterPager,
  predict: LeaderPrediction,
  "try-peaks": PeakPresets,
  comparison: ScheduleComparison,
});
void waitForQueuedRuns().then(() => {
  isStartingUp.value = false;
  cacheRuntime().catch(() => {}); // whatever is not cached is downloaded again
});
effect(() => void document.documentElement.classList.toggle("starting", isStartingUp.value));
startChapterLoader();
