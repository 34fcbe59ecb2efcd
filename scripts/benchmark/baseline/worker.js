// The stock recipe: loadPyodide, micropip, numpy, run.
const here = new URL(".", import.meta.url).href;
/** @type {typeof import("pyodide")} */
const { loadPyodide } = await import(`${here}pyodide.mjs`);
const [pyodide, wheels, program] = await Promise.all([
  loadPyodide(),
  fetch("wheels.json").then((response) => response.json()),
  fetch(`${self.name}.py`).then((response) => response.text()),
]);
await pyodide.loadPackage(here + wheels.micropip.path);
await pyodide.pyimport("micropip").install(here + wheels.numpy.path);
pyodide.runPython(program);
postMessage(pyodide.runPython("dev_losses()"));
