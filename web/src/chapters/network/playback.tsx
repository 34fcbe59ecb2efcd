// Training is too fast to watch, so playback moves a cursor over the checks that it has produced.
import { batch, signal } from "@preact/signals";
import type { JSX } from "preact";
import { formatCount } from "../../lib/format.ts";
import { reducedMotion } from "../../lib/frames.ts";
import { manifest } from "../../lib/manifest.ts";
import type { RunMetrics } from "../../lib/types.ts";
import { Button } from "../../ui/Button.tsx";
import { Scrubber } from "../../ui/controls.tsx";

export const { allowance: LAST_UPDATE, check_every: CHECK_INTERVAL } = manifest.models.network;

const DURATION_MS = 6000;
const MAX_FRAME_MS = 100; // a hidden tab gets no frames, and must not skip to the end

export class Playback {
  /** In updates. It lies between two checks only while playing. */
  readonly cursor = signal<number>(LAST_UPDATE);
  readonly isPlaying = signal(false);
  private frameId = 0;

  constructor(private readonly getMaxUpdate: () => number) {}

  /** Play from the start, or jump to the end if the learner prefers reduced motion. */
  autoplay(): void {
    this.seek(LAST_UPDATE);
    if (!reducedMotion.matches) this.play();
  }

  play(): void {
    batch(() => {
      this.seek(this.cursor.peek() % LAST_UPDATE);
      this.isPlaying.value = true;
    });
    let previousTime: number | undefined;
    const onFrame = (time: number): void => {
      const fraction = Math.min(time - (previousTime ?? time), MAX_FRAME_MS) / DURATION_MS;
      previousTime = time;
      const update = Math.min(this.cursor.peek() + fraction * LAST_UPDATE, this.getMaxUpdate());
      if (update >= LAST_UPDATE) this.seek(LAST_UPDATE);
      else {
        this.cursor.value = update;
        this.frameId = requestAnimationFrame(onFrame);
      }
    };
    this.frameId = requestAnimationFrame(onFrame);
  }

  pause(): void {
    this.seek(CHECK_INTERVAL * Math.floor(this.cursor.peek() / CHECK_INTERVAL));
  }

  seek(update: number): void {
    cancelAnimationFrame(this.frameId);
    batch(() => {
      this.isPlaying.value = false;
      this.cursor.value = update;
    });
  }
}

/** The index of the last check at or before `cursor`, and the fraction of the way to the next. */
export function locateCursor({ updates }: RunMetrics, cursor: number): [number, number] {
  const index = updates.findLastIndex((update) => update <= cursor);
  const [from = 0, to = Infinity] = updates.slice(index);
  return [index, (cursor - from) / (to - from)];
}

export function PlaybackControls(props: { playback: Playback; maxUpdate: number }): JSX.Element {
  const { playback, maxUpdate } = props;
  const cursor = Math.min(playback.cursor.value, maxUpdate);
  const isPlaying = playback.isPlaying.value;
  const checkIndex = Math.floor(cursor / CHECK_INTERVAL);
  return (
    <div class="field playback-controls">
      <Button repeatable onClick={() => (isPlaying ? playback.pause() : playback.play())}>
        {isPlaying ? "Pause" : cursor < LAST_UPDATE ? "Play" : "Replay"}
      </Button>
      <Scrubber
        label="Update"
        value={checkIndex}
        max={LAST_UPDATE / CHECK_INTERVAL}
        text={`${formatCount(checkIndex * CHECK_INTERVAL)} of ${formatCount(LAST_UPDATE)}`}
        onChange={(index) => playback.seek(index * CHECK_INTERVAL)}
      />
    </div>
  );
}
