// Runs a Python script in Pyodide, with numpy and schedlab: node pyodide.mjs SCRIPT NAME=DIRECTORY...
// Each directory is mounted at /NAME and put on the import path.
import { readdirSync, readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const [script, ...mounts] = process.argv.slice(2);
const wheels = new URL("../../web/generated/wheels/", import.meta.url);
const pyodide = await loadPyodide();
const numpy = readdirSync(wheels).find((name) => name.startsWith("numpy-"));
const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
pyodide.unpackArchive(new Uint8Array(readFileSync(new URL(numpy, wheels))), "zip", { extractDir });
pyodide.runPython("import sys; sys.dont_write_bytecode = True");
for (const mount of mounts) {
  const [, name, directory] = mount.match(/^(\w+)=(.*)$/);
  pyodide.mountNodeFS(`/${name}`, directory);
  pyodide.runPython(`sys.path.append("/${name}")`);
}
pyodide.runPython(readFileSync(script, "utf8"));
