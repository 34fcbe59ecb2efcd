// A recipe's settings and their controls, for the Challenge and Recipe chapters.
import { batch } from "@preact/signals";
import type { JSX } from "preact";
import { isDeepEqual } from "../lib/equality.ts";
import { ChoiceSetting, type FieldSpec, NumberSetting } from "../lib/fields.ts";
import { getMethodLabel, manifest } from "../lib/manifest.ts";
import type { ChallengeRecipe } from "../lib/types.ts";
import { Controls, getMethodOptions, NumberField, Select } from "../ui/controls.tsx";
import { Disclosure } from "./Figure.tsx";

const { fields, challenge } = manifest;
const optimisers: Record<string, { label: string }> = manifest.optimisers;
const optionsByMethod: Record<string, string[]> = manifest.options;

/** Returns the label of optimiser `name`, or `name` itself if it is unknown. */
export const getOptimiserLabel = (name: string): string => optimisers[name]?.label ?? name;

export class RecipeSettings {
  readonly optimiser = new ChoiceSetting(challenge.optimisers, challenge.default_recipe.optimiser);
  readonly method: ChoiceSetting;
  readonly peak = new NumberSetting(fields.peak, challenge.default_recipe.peak);
  readonly warmup: NumberSetting;
  readonly floor = new NumberSetting(fields.floor);
  readonly clip = new NumberSetting(fields.clip);

  constructor(defaultMethod: string, warmupField: FieldSpec) {
    this.method = new ChoiceSetting(challenge.schedules, defaultMethod);
    this.warmup = new NumberSetting(warmupField);
  }

  /** The options that the selected schedule uses, and clipping. */
  get activeOptions(): [name: string, setting: NumberSetting][] {
    const { warmup, floor, clip } = this;
    const names = ["clip", ...(optionsByMethod[this.method.value] ?? [])];
    return Object.entries({ warmup, floor, clip }).filter(([name]) => names.includes(name));
  }

  get value(): ChallengeRecipe {
    return {
      optimiser: this.optimiser.value,
      method: this.method.value,
      peak: this.peak.value,
      ...Object.fromEntries(this.activeOptions.map(([name, { value }]) => [name, value])),
    };
  }

  /** Returns the active number settings in display order, with `extras` after the peak. */
  getNumberSettings(...extras: NumberSetting[]): NumberSetting[] {
    return [this.peak, ...extras, ...this.activeOptions.map(([, setting]) => setting)];
  }

  formatOptions(): string {
    return this.activeOptions
      .map(([name, { value }]) => `${name} ${name === "clip" && !value ? "off" : value}`)
      .join(", ");
  }

  toString(): string {
    const { optimiser, method, peak } = this.value;
    return `${getOptimiserLabel(optimiser)}, ${getMethodLabel(method)}, peak ${peak}, ${this.formatOptions()}`;
  }

  /** Compares with `recipe`, which may omit any option that has its default value. */
  matches(recipe: ChallengeRecipe): boolean {
    const defaults = this.activeOptions.map(([name, { defaultValue }]) => [name, defaultValue]);
    return isDeepEqual(this.value, { ...Object.fromEntries(defaults), ...recipe });
  }

  /** Copies each setting from `recipe`, and resets those that it omits. */
  setValue(recipe: Partial<ChallengeRecipe>): void {
    batch(() => {
      for (const name of ["optimiser", "method", "peak", "warmup", "floor", "clip"] as const) {
        this[name].trySetValue(recipe[name] ?? this[name].defaultValue);
      }
    });
  }
}

export function OptimiserField({ setting }: { setting: ChoiceSetting }): JSX.Element {
  return (
    <Select
      label="Optimiser"
      value={setting.value}
      options={setting.options.map((name) => [name, getOptimiserLabel(name)])}
      onChange={(name) => setting.trySetValue(name)}
    />
  );
}

export function RecipeFields({ recipe }: { recipe: RecipeSettings }): JSX.Element {
  return (
    <>
      <OptimiserField setting={recipe.optimiser} />
      <Select
        label="Plan"
        value={recipe.method.value}
        options={getMethodOptions(recipe.method.options)}
        onChange={(name) => recipe.method.trySetValue(name)}
      />
      <NumberField setting={recipe.peak} />
    </>
  );
}

export function RecipeOptions(props: { recipe: RecipeSettings; warmupHint?: string }): JSX.Element {
  const hints = { warmup: props.warmupHint, floor: "share of the peak", clip: "0 = off" };
  return (
    <Disclosure title={`More settings: ${props.recipe.formatOptions()}`}>
      <Controls>
        {props.recipe.activeOptions.map(([name, setting]) => (
          <NumberField key={name} setting={setting} hint={hints[name as keyof typeof hints]} />
        ))}
      </Controls>
    </Disclosure>
  );
}
