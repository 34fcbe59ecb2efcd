// Shared, because toLocaleString would construct one for every tick label of every frame.
const groupedFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 12 });

/** Formats `value` with thousands separators. */
export const formatCount = (value: number): string => groupedFormat.format(value);

/** Formats `value` to `digits` significant digits, or as a dash if it is missing. */
export function formatNumber(value: number | null | undefined, digits = 4): string {
  if (value === null || value === undefined) return "–";
  if (value === 0) return "0";
  const magnitude = Math.abs(value);
  const text =
    magnitude < 1e-4 || magnitude >= 10 ** digits
      ? value.toExponential(digits - 1).replace("+", "")
      : value.toPrecision(digits);
  return text.replaceAll("-", "−");
}

/** Formats an axis tick, with an exponent if `value` is tiny, or large and shorter that way. */
export function formatTick(value: number): string {
  const rounded = Number(value.toPrecision(12));
  const magnitude = Math.abs(rounded);
  const [decimal, exponential] = [formatCount(rounded), rounded.toExponential().replace("+", "")];
  const isTiny = magnitude !== 0 && magnitude < 1e-4;
  const isLarge = magnitude >= 1e6 && exponential.length < decimal.length;
  return (isTiny || isLarge ? exponential : decimal).replaceAll("-", "−");
}

/** Formats `bytes` in KB or MB. */
export const formatFileSize = (bytes: number): string =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;

/** Formats `timestamp`, in milliseconds, in the local time zone. */
export const formatDateTime = (timestamp: number): string =>
  new Date(timestamp).toLocaleString("en", { dateStyle: "medium", timeStyle: "medium" });

/** Returns `count` followed by `noun`, with an s unless `count` is 1. */
export const pluralise = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? "" : "s"}`;
