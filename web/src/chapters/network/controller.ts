// The state of a figure (controls, prediction, runs and seed sweep), and of a group of tabs.
import { batch, computed, effect, type Signal, signal, untracked } from "@preact/signals";
import { isDeepEqual } from "../../lib/equality.ts";
import { NumberSetting, validateSettings } from "../../lib/fields.ts";
import { runAfterPaint } from "../../lib/frames.ts";
import { manifest } from "../../lib/manifest.ts";
import { currentChapterId } from "../../lib/routes.ts";
import type { Request } from "../../lib/types.ts";
import { Mutation } from "../../runtime/mutation.ts";
import { Query } from "../../runtime/query.ts";
import { student, updateStudent } from "../../store/history.ts";
import { ComparisonRecorder } from "../../store/recording.ts";
import { guidedData, isIdMissing } from "../../store/settings.ts";
import { LAST_UPDATE, Playback } from "./playback.tsx";

type FigureSpec = (typeof manifest.figures)[number];
type FigureRequest = Request<"get_figure_setup">;

/** A seed sweep can occupy Python for a long time, so any newer work cancels it. */
let activeSweep: Mutation<"run_seed_sweep"> | undefined;
effect(() => {
  if (currentChapterId.value !== "network") untracked(() => activeSweep?.cancel());
});

export class FigureController {
  readonly spec: FigureSpec;
  readonly controls: NumberSetting[];
  readonly hasPlayback: boolean;
  readonly prediction = signal<string | null>(null);
  readonly setup: Query<"get_figure_setup">;
  readonly training = new Mutation("run_figure", { chargesBudget: true, marksPaint: true });
  readonly sweep = new Mutation("run_seed_sweep", { marksPaint: true });
  readonly recorder = new ComparisonRecorder("network");
  readonly playback: Playback = new Playback(() =>
    this.isManualRunPending.peek() ? this.trainedUpdates.peek() : LAST_UPDATE,
  );
  private readonly isManualRun = signal(false);
  private readonly isSweepSelected = signal(false);
  private lastRequest: FigureRequest | null = null;

  /** A run from the button is played back slowly. One from a control is drawn as it streams in. */
  readonly isManualRunPending = computed(
    () => this.isManualRun.value && this.training.isPending.value,
  );
  readonly params = computed((): Record<string, number> => {
    const entries = this.spec.controls.map(({ name }, k) => [name, this.controls[k]?.value]);
    return Object.fromEntries(entries);
  });
  private readonly sweepRequest = computed(() => ({ id: this.spec.id, params: this.params.value }));
  private readonly request = computed(() => ({
    ...this.sweepRequest.value,
    data: guidedData.value,
  }));
  readonly trainedUpdates = computed((): number => {
    const runs = this.training.partialResult.value?.partial.runs;
    if (!runs) return this.isManualRunPending.value ? 0 : LAST_UPDATE;
    return Math.max(0, ...runs.map(({ updates }) => updates.at(-1) ?? 0));
  });
  private readonly displayedRequest = computed(
    () => (this.training.partialResult.value ?? this.training.response.value)?.request,
  );
  /** Once any result is displayed, it is too late for a prediction. */
  readonly hasResult = computed(() => !!this.displayedRequest.value);
  readonly isOutdated = computed(() => {
    const { id, data, params } = this.displayedRequest.value ?? this.request.value;
    const isFollowing = !!this.training.partialResult.value && !this.isManualRunPending.value;
    return !isFollowing && !isDeepEqual({ id, data, params }, this.request.value);
  });
  /** The seed sweep to display, which is partial while it runs. */
  readonly displayedSweep = computed(() => {
    if (!this.isSweepSelected.value) return null;
    const [request, running] = [this.sweepRequest.value, this.sweep.partialResult.value];
    if (running && isDeepEqual(running.request, request)) return running.partial;
    return this.sweep.getResult(request);
  });
  /** The request that records the displayed runs. */
  readonly comparison = computed(() => {
    const response = this.training.response.value;
    return response && { ...response.reply.comparison, data: response.request.data };
  });

  constructor(id: string, isActive: () => boolean) {
    this.spec = manifest.figures.find((spec) => spec.id === id) as FigureSpec;
    this.controls = this.spec.controls.map((field) => new NumberSetting(field));
    this.hasPlayback = ["losses", "sharpness"].includes(this.spec.view);
    const isReady = (): boolean => isActive() && !isIdMissing.value;
    // If Train is pressed before the setup arrives, fetching that would only delay the training.
    const needsSetup = (): boolean =>
      !this.training.response.value &&
      (!this.isManualRunPending.value || !!this.setup.response.value);
    this.setup = new Query("get_figure_setup", () =>
      isReady() && needsSetup() ? this.request.value : null,
    );
    // After the first result, a visible figure trains again whenever its controls change.
    effect(() => {
      const isVisible = isReady() && this.setup.observerCount.value > 0;
      const canFollow = this.training.response.value && !this.isManualRunPending.value;
      if (!isVisible || !canFollow || isDeepEqual(this.request.value, this.lastRequest)) return;
      untracked(() => {
        const request = this.beginRequest();
        this.isManualRun.value = false;
        this.training.runLatest({ getRequest: () => request });
      });
    });
  }

  /** Train the runs with playback, and store any prediction in the history. */
  async train(): Promise<void> {
    if (this.isManualRunPending.peek() || isIdMissing.peek()) return;
    if (!validateSettings(...this.controls)) return;
    const prediction = this.hasResult.peek() ? null : this.prediction.peek();
    const [{ id }, request] = [this.spec, this.beginRequest()];
    if (this.hasPlayback) this.playback.autoplay();
    const hasFinished = await batch(() => {
      this.training.cancel();
      this.isManualRun.value = true;
      return this.training.run({
        getRequest: () => ({ ...request, prediction, answer_log: student.peek().scenes?.[id] }),
        onSuccess: ({ verdict, answer_log }) => {
          if (!verdict || !answer_log) return;
          updateStudent({ scenes: { ...student.peek().scenes, [id]: answer_log } });
        },
      });
    });
    if (!hasFinished && !this.isManualRunPending.peek()) this.playback.seek(LAST_UPDATE);
  }

  /** Switch between the learner's runs and the seed sweep, which starts if it has no result. */
  toggleSweep(): void {
    if (!this.displayedSweep.peek() && !validateSettings(...this.controls)) return;
    const request = this.sweepRequest.peek();
    this.isSweepSelected.value = !this.displayedSweep.peek();
    this.playback.seek(LAST_UPDATE);
    if (this.sweep.isPending.peek() || this.sweep.getResult(request)) return;
    activeSweep?.cancel();
    activeSweep = this.sweep;
    const charge = new Mutation("record_usage", { chargesBudget: true });
    void this.sweep.run({
      getRequest: () => request,
      // The budget is charged afterwards, so that recording does not queue behind the sweep.
      onSuccess: ({ cost }) => void charge.run({ getRequest: () => ({ cost }) }),
    });
  }

  /** Record the displayed runs in the history. */
  recordRuns(): void {
    const comparison = this.comparison.peek();
    if (comparison && validateSettings(...this.controls)) this.recorder.record(comparison);
  }

  private beginRequest(): FigureRequest {
    activeSweep?.cancel();
    this.isSweepSelected.value = false;
    this.lastRequest = this.request.peek();
    return this.lastRequest;
  }
}

export class FigureGroup {
  readonly slot: string;
  readonly activeId: Signal<string>;
  readonly figures: FigureController[];
  readonly activeFigure = computed(
    () => this.figures.find(({ spec }) => spec.id === this.activeId.value) as FigureController,
  );

  /** `tabs` maps each figure's id to the label of its tab. */
  constructor(
    name: string,
    readonly title: string,
    readonly tabs: Record<string, string>,
  ) {
    const ids = Object.keys(tabs);
    this.slot = `network-${name}`;
    this.activeId = signal(ids[0] ?? "");
    this.figures = ids.map((id) => new FigureController(id, () => this.activeId.value === id));
  }

  /** Show the figure `id`, and scroll to the panel. */
  openTab(id: string): void {
    this.activeId.value = id;
    this.scrollIntoView();
  }

  /** Train the active figure. The panel scrolls into view at once, so that the training is seen. */
  train(): void {
    void this.activeFigure.peek().train();
    this.scrollIntoView();
  }

  private scrollIntoView(): void {
    runAfterPaint(() => {
      if (document.activeElement?.matches("[aria-invalid=true]")) return;
      const panel = document.querySelector(`[data-slot="${this.slot}"] .panel`);
      panel?.scrollIntoView({ block: panel.clientHeight < innerHeight ? "nearest" : "start" });
    });
  }
}
