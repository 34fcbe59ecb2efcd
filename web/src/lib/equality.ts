/** Whether two JSON values are equal, ignoring key order and keys whose value is undefined. */
export function isDeepEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true; // also skips shared subtrees, such as a large dataset
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  const [left, right] = [a, b] as Record<string, unknown>[];
  return Object.keys({ ...a, ...b }).every((key) => isDeepEqual(left?.[key], right?.[key]));
}
