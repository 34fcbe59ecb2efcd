// A third of Pyodide's script gives JavaScript names to C symbols that nothing reads.
// Libraries such as numpy link through a separate table, which is left whole.

const BINDINGS = /var ([\w,]+);function assignWasmExports\(wasmExports\)\{([^}]+)\}/;

/**
 * An assignment may set several names at once: `_a=Module["_a"]=b=wasmExports["a"]`.
 * @param {string} assignment
 * @returns {string[]}
 */
const getTargets = (assignment) => assignment.match(/\w+(?==)/g) ?? [];

/**
 * @param {string} script
 * @param {string} readers all other code that may use the names
 */
export function removeUnusedBindings(script, readers) {
  const [bindings, variables = "", assignments = ""] = script.match(BINDINGS) ?? [];
  if (!bindings) throw new Error(`Pyodide's script no longer matches ${BINDINGS}`);
  const mentioned = new Set(`${script.replace(bindings, "")} ${readers}`.match(/\w+/g));
  const kept = assignments
    .split(";")
    .filter((each) => getTargets(each).some((name) => mentioned.has(name)));
  const assigned = new Set(kept.flatMap(getTargets));
  const names = variables.split(",").filter((name) => assigned.has(name) || mentioned.has(name));
  const trimmed = `var ${names};function assignWasmExports(wasmExports){${kept.join(";")}}`;
  return script.replace(bindings, () => trimmed);
}
