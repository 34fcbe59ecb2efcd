import type { JSX } from "preact";

const PATHS = {
  down: "M4 6l4 4 4-4",
  download: "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  link: "M6.5 9.5l3-3M7 4.5l1-1a2.8 2.8 0 014.5 4.5l-1 1M9 11.5l-1 1A2.8 2.8 0 013.5 8l1-1",
  theme: "M8 2a6 6 0 100 12A6 6 0 008 2zv12M8 4.5h3.5M8 7h5.5M8 9.5h5.5M8 12h3.5",
  present: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  more: "M3 7.6v.8M8 7.6v.8M13 7.6v.8",
  close: "M4 4l8 8M12 4l-8 8",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class={`icon ${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
