import type { ComponentChildren, JSX } from "preact";
import { Icon, type IconName } from "./Icon.tsx";

interface ButtonProps {
  /** Without it, the button submits its `Controls`. */
  onClick?: () => void;
  icon?: IconName;
  children?: ComponentChildren;
  variant?: "primary" | "danger" | "quiet";
  /** Uses aria-disabled, so that the button keeps the keyboard focus. */
  disabled?: boolean;
  ariaLabel?: string;
  /** Every click counts, as in stepping. By default a double click acts once. */
  repeatable?: boolean;
  expanded?: boolean;
  pressed?: boolean;
}

export function Button(props: ButtonProps): JSX.Element {
  const { onClick, icon, variant, disabled, ariaLabel, repeatable, expanded, pressed } = props;
  return (
    <button
      type={onClick ? "button" : "submit"}
      class={variant}
      aria-disabled={disabled}
      aria-label={ariaLabel}
      aria-expanded={expanded}
      aria-pressed={pressed}
      title={ariaLabel}
      data-repeats={repeatable || expanded !== undefined || undefined}
      onClick={(event) => (disabled ? event.preventDefault() : onClick?.())}
    >
      {icon && <Icon name={icon} />}
      {props.children}
    </button>
  );
}

interface FileButtonProps {
  label: string;
  accept: string;
  onFile: (file: File) => void;
}

export function FileButton({ label, accept, onFile }: FileButtonProps): JSX.Element {
  const onChange = (input: HTMLInputElement): void => {
    if (input.files?.[0]) onFile(input.files[0]);
    input.value = ""; // so that the same file can be chosen again
  };
  return (
    <label class="button file-button">
      {label}
      <input type="file" accept={accept} onChange={(event) => onChange(event.currentTarget)} />
    </label>
  );
}
