import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { MultiChoiceSetting, NumberSetting } from "../lib/fields.ts";
import { formatNumber } from "../lib/format.ts";
import { getMethodLabel } from "../lib/manifest.ts";
import { Field, useSyncedText } from "./TextField.tsx";
import { useId } from "./useId.ts";

const LOG_SLIDER_STEPS = 400;

interface ControlsProps {
  /** Called by the button that has no `onClick`, which Enter in an input clicks, as in a form. */
  onSubmit?: () => void;
  children: ComponentChildren;
}

/** A row of controls. It is not a <form>, which a sandboxed frame may not submit. */
export function Controls({ onSubmit, children }: ControlsProps): JSX.Element {
  const onClick = ({ target }: MouseEvent): void => {
    if ((target as Element).closest("[type=submit]:not([aria-disabled=true])")) onSubmit?.();
  };
  const onKeyDown = ({ key, target, currentTarget }: KeyboardEvent): void => {
    if (key !== "Enter" || !(target instanceof HTMLInputElement)) return;
    (currentTarget as Element).querySelector<HTMLElement>("[type=submit]")?.click();
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only handles its children's events
    <div class="controls" onClick={onClick} onKeyDown={onKeyDown}>
      {children}
    </div>
  );
}

interface NumberFieldProps {
  setting: NumberSetting;
  /** `limit` is a value to mark on the track. */
  slider?: { low: number; high: number; log?: boolean; limit?: number };
  hint?: string;
}

/** Uses a text input, since a number input would hide invalid text and reject a decimal comma. */
export function NumberField({ setting, slider, hint }: NumberFieldProps): JSX.Element {
  const id = useId();
  const { label, low, is_integer, requirement } = setting.spec;
  const isValid = setting.isValid.value;
  const input = useSyncedText<HTMLInputElement>(() => setting.text.value, setting);
  useLayoutEffect(() => {
    const element = input.current as HTMLElement;
    setting.inputElements.add(element);
    // On a touch screen a tap on a button leaves the focus in the input, so there is no blur.
    const onClick = ({ target }: MouseEvent): void => {
      if (document.activeElement === element && target !== element) setting.commitText();
    };
    addEventListener("click", onClick, true);
    return () => {
      removeEventListener("click", onClick, true);
      setting.inputElements.delete(element);
    };
  }, [setting]);
  // Text that arrives without a keystroke, such as a drop or autofill, is complete.
  const isAfterKeystroke = useRef(false);
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    isAfterKeystroke.current = true;
    if (key === "Enter") setting.commitText();
  };
  const onInput = (event: Event): void => {
    const { value } = event.currentTarget as HTMLInputElement;
    if (isAfterKeystroke.current || (event as InputEvent).isComposing) setting.previewText(value);
    else setting.setText(value);
    isAfterKeystroke.current = false;
  };
  const onBlur = (): void => {
    isAfterKeystroke.current = false;
    if (document.activeElement !== input.current) setting.commitText(); // not on a window switch
  };
  return (
    <Field id={id} label={label} hint={hint} variant={slider && "with-slider"}>
      <div class="inputs">
        <input
          id={id}
          type="text"
          inputMode={low < 0 ? "text" : is_integer ? "numeric" : "decimal"}
          autoComplete="off"
          ref={input}
          aria-invalid={!isValid}
          aria-describedby={isValid ? hint && `${id}-hint` : `${id}-error`}
          onKeyDown={onKeyDown}
          onInput={onInput}
          onBlur={onBlur}
        />
        {slider && <Slider setting={setting} slider={slider} />}
      </div>
      {!isValid && (
        <p class="field-error" id={`${id}-error`} role="alert">
          {requirement}.
        </p>
      )}
    </Field>
  );
}

function Slider({ setting, slider }: Required<Omit<NumberFieldProps, "hint">>): JSX.Element {
  const { low, high, log, limit } = slider;
  const { label, is_integer } = setting.spec;
  // Few enough steps that each arrow key press reaches a different integer.
  const integerSteps = log ? Math.floor(Math.log(high / low) / Math.log(1 + 1 / low)) : high - low;
  const stepCount = is_integer ? integerSteps : log ? LOG_SLIDER_STEPS : 100;
  const toFraction = (value: number): number =>
    log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
  const setFraction = (fraction: number): void => {
    const value = log ? low * (high / low) ** fraction : low + fraction * (high - low);
    setting.setText(String(Number((is_integer ? Math.round(value) : value).toPrecision(3))));
  };
  return (
    <span class="slider">
      <input
        type="range"
        min={0}
        max={stepCount}
        value={Math.round(stepCount * toFraction(setting.value))}
        aria-label={`${label} slider`}
        aria-valuetext={String(setting.value)}
        onInput={(event) => setFraction(event.currentTarget.valueAsNumber / stepCount)}
      />
      {limit !== undefined && limit < high && (
        <span class="limit" style={{ "--fraction": toFraction(limit) }}>
          limit {formatNumber(limit)}
        </span>
      )}
    </span>
  );
}

interface SelectProps {
  label: string;
  value: string | number;
  options: (readonly [value: string | number, text: string])[];
  onChange: (value: string) => void;
}

export function Select({ label, value, options, onChange }: SelectProps): JSX.Element {
  const id = useId();
  return (
    <Field id={id} label={label}>
      <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

/** Returns `methods` as the options of a `Select`. */
export const getMethodOptions = (methods: string[]): [string, string][] =>
  methods.map((method) => [method, getMethodLabel(method)]);

export function SegmentedControl({ label, value, options, onChange }: SelectProps): JSX.Element {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={option}>
          <input
            type="radio"
            name={name}
            checked={option === value}
            onChange={() => onChange(String(option))}
          />
          {text}
        </label>
      ))}
    </div>
  );
}

interface CheckboxProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
}

export const Checkbox = ({ checked, onChange, children }: CheckboxProps): JSX.Element => (
  <label class="checkbox">
    <input
      type="checkbox"
      checked={checked}
      onChange={(event) => onChange(event.currentTarget.checked)}
    />
    {children}
  </label>
);

interface MethodCheckboxesProps {
  label: string;
  setting: MultiChoiceSetting;
}

export function MethodCheckboxes({ label, setting }: MethodCheckboxesProps): JSX.Element {
  const toggle = (method: string) => (checked: boolean) => {
    const others = setting.value.filter((each) => each !== method);
    setting.trySetValue(checked ? [...others, method] : others);
  };
  return (
    <fieldset class="choices actions">
      <legend>{label}</legend>
      {setting.options.map((method) => (
        <Checkbox key={method} checked={setting.value.includes(method)} onChange={toggle(method)}>
          {getMethodLabel(method)}
        </Checkbox>
      ))}
    </fieldset>
  );
}

interface ScrubberProps {
  label: string;
  value: number;
  min?: number;
  max: number;
  text: string;
  onChange: (value: number) => void;
}

export function Scrubber({ label, text, onChange, ...range }: ScrubberProps): JSX.Element {
  const id = useId();
  return (
    <Field id={id} label={label} hint={text} variant="with-slider">
      <input
        id={id}
        type="range"
        min={range.min ?? 0}
        max={range.max}
        value={range.value}
        aria-valuetext={text}
        onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
      />
    </Field>
  );
}
