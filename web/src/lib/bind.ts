import type { Signal } from "@preact/signals";

/** Returns the `value` and `onChange` props of a control that shows and sets `source`. */
export const bindSignal = <Value extends string | number>(source: Signal<Value>) => ({
  value: source.value,
  onChange: (value: string | number) => (source.value = value as Value),
});
