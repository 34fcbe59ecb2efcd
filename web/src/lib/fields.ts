// The text and the last valid value of each control. Python defines the limits, in the manifest.
import { batch, computed, type Signal, signal } from "@preact/signals";
import type { manifest } from "./manifest.ts";
import { showWarning } from "./notifications.ts";

const TYPING_DEBOUNCE_MS = 600;

export type FieldSpec = Omit<typeof manifest.fields.peak, "choices"> & { choices: number[] };

function parseNumber(spec: FieldSpec, text: string): number | undefined {
  if (!new RegExp(spec.pattern).test(text.trim())) return undefined;
  const value = Number(text.replace(",", "."));
  const isAllowed =
    (spec.open_low ? value > spec.low : value >= spec.low) &&
    (spec.open_high ? value < spec.high : value <= spec.high) &&
    (spec.choices.length === 0 || spec.choices.includes(value));
  return isAllowed ? value : undefined;
}

export class Setting<T> {
  readonly text: Signal<string>;
  readonly isValid = computed(() => this.parse(this.text.value) !== undefined);
  /** The mounted text inputs that show this setting. */
  readonly inputElements = new Set<HTMLElement>();
  private readonly current: Signal<T>;
  /** The value before the uncommitted keystrokes. `current` may be a preview of them. */
  private committed: T;
  private debounceId?: ReturnType<typeof setTimeout>;

  constructor(
    readonly defaultValue: T,
    private readonly parse: (text: string) => T | undefined,
  ) {
    this.text = signal(String(defaultValue));
    this.current = signal(defaultValue);
    this.committed = defaultValue;
  }

  get value(): T {
    return this.current.value;
  }

  /** Commits `text`. Invalid text stays in the field and leaves the value unchanged. */
  setText(text: string): void {
    this.committed = this.parse(text) ?? this.committed;
    this.publish(text, this.committed);
  }

  /**
   * Takes `text` after a keystroke, when it may be a prefix such as the 1 of 10. Its value is
   * previewed after a pause, and rolled back if the text becomes invalid before `commitText`.
   */
  previewText(text: string): void {
    const parsed = this.parse(text);
    this.publish(text, parsed === undefined ? this.committed : this.current.peek());
    if (parsed === undefined) return;
    this.debounceId = setTimeout(() => this.publish(text, parsed), TYPING_DEBOUNCE_MS);
  }

  commitText(): void {
    this.setText(this.text.peek());
  }

  /** Sets `value` if it is valid, and returns whether it is. */
  trySetValue(value: unknown): boolean {
    const parsed = this.parse(String(value));
    if (parsed !== undefined) this.setText(String(parsed));
    return parsed !== undefined;
  }

  private publish(text: string, value: T): void {
    clearTimeout(this.debounceId);
    batch(() => {
      this.text.value = text;
      this.current.value = value;
    });
  }
}

export class NumberSetting extends Setting<number> {
  constructor(
    readonly spec: FieldSpec,
    defaultValue = spec.default,
  ) {
    super(defaultValue, (text) => parseNumber(spec, text));
  }
}

export class ChoiceSetting extends Setting<string> {
  constructor(
    readonly options: string[],
    defaultValue: string,
  ) {
    super(defaultValue, (text) => (options.includes(text) ? text : undefined));
  }
}

export class MultiChoiceSetting extends Setting<string[]> {
  constructor(
    readonly options: string[],
    defaultValue: string[],
  ) {
    super(defaultValue, (text) => {
      const names = text ? text.split(",") : [];
      const areKnown = names.every((name) => options.includes(name));
      return areKnown ? options.filter((name) => names.includes(name)) : undefined;
    });
  }
}

const getVisibleInputs = ({ inputElements }: Setting<unknown>): HTMLElement[] =>
  [...inputElements].filter((input) => input.closest(".chapter.current"));

/** Returns whether all `settings` are valid. If not, focuses the input of the first invalid one. */
export function validateSettings(...settings: Setting<unknown>[]): boolean {
  const invalid = settings.find((setting) => !setting.isValid.value) as NumberSetting | undefined;
  if (!invalid) return true;
  const inputs = getVisibleInputs(invalid);
  const activeRow = document.activeElement?.closest(".row");
  const input = inputs.find((each) => activeRow?.contains(each)) ?? inputs[0];
  input?.closest("details")?.setAttribute("open", "");
  input?.focus();
  if (!input) showWarning("A setting needs correcting", `${invalid.spec.requirement}.`);
  return false;
}

/** Returns the `settings` that have an input in the current chapter. */
export const filterVisibleSettings = (settings: Iterable<Setting<unknown>>): Setting<unknown>[] =>
  [...settings].filter((setting) => getVisibleInputs(setting).length > 0);
