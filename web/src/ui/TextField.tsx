import { effect } from "@preact/signals";
import type { ComponentChildren, JSX, RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { useId } from "./useId.ts";

/**
 * Returns a ref whose element's text follows `getText()` synchronously. A render comes a frame
 * later, when the user may have selected the old text, and setting it would clear that selection.
 */
export function useSyncedText<Input extends HTMLInputElement | HTMLTextAreaElement>(
  getText: () => string,
  dependency?: unknown,
): RefObject<Input | null> {
  const input = useRef<Input>(null);
  const syncText = (): void => {
    const text = getText();
    if (input.current && input.current.value !== text) input.current.value = text;
  };
  useLayoutEffect(() => effect(syncText), [dependency]);
  return input;
}

interface FieldProps {
  /** The ID of the input among `children`. */
  id: string;
  label: string;
  hint?: string;
  variant?: "wide" | "with-slider";
  children: ComponentChildren;
}

export const Field = ({ id, label, hint, variant, children }: FieldProps): JSX.Element => (
  <div class={variant ? `field ${variant}` : "field"}>
    <div class="caption">
      <label for={id}>{label}</label>
      {hint && <span id={`${id}-hint`}>{hint}</span>}
    </div>
    {children}
  </div>
);

interface TextFieldProps extends Pick<FieldProps, "label" | "hint"> {
  getText: () => string;
  onInput: (text: string) => void;
  numeric?: boolean;
  readOnly?: boolean;
  /** The input takes the focus whenever this becomes true. */
  focused?: boolean;
  /** Not called when the whole window loses the focus. */
  onBlur?: () => void;
}

export function TextField(props: TextFieldProps): JSX.Element {
  const { label, hint, getText, onInput, numeric, readOnly, focused, onBlur } = props;
  const input = useSyncedText<HTMLInputElement>(getText);
  const id = useId();
  useEffect(() => void (focused && input.current?.focus()), [focused]);
  return (
    <Field id={id} label={label} hint={hint} variant={numeric ? undefined : "wide"}>
      <input
        id={id}
        ref={input}
        type="text"
        inputMode={numeric ? "decimal" : undefined}
        autoComplete="off"
        maxLength={100}
        readOnly={readOnly}
        onBlur={() => document.activeElement !== input.current && onBlur?.()}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </Field>
  );
}
