// Writes what the browser's Python is made of into generated/unpacked.
// Bytecode must come from the Python that will run it, so Pyodide itself makes it, under Node.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { loadPyodide } from "pyodide";
import { minifySync } from "vite";
import { removeUnusedBindings } from "./trim.mjs";

/** @param {string} path */
const resolvePath = (path) => new URL(path, import.meta.url);
/** @param {string} path */
const readText = (path) => readFileSync(resolvePath(path), "utf8");

const pyodide = await loadPyodide({
  fsInit: async (FS, { sitePackages }) =>
    FS.writeFile(`${sitePackages}/sitecustomize.py`, readText("sitecustomize.py")),
});
const { numpy } = JSON.parse(readText("../generated/wheels.json"));
const wheel = readFileSync(resolvePath(numpy.path.replace("assets", "../generated/wheels")));
pyodide.FS.writeFile("/tmp/numpy.whl", wheel);
pyodide.runPython(readText("bytecode.py"));
const sources = pyodide.toPy(JSON.parse(readText("../generated/sources.json")));
/** @type {Record<string, Uint8Array>} */
const zips = pyodide.globals.get("pack_bytecode")(sources, "/tmp/numpy.whl").toJs();

const script = removeUnusedBindings(
  readText("../../node_modules/pyodide/pyodide.asm.mjs"),
  ["../../node_modules/pyodide/pyodide.mjs", "../src/runtime/worker/snapshot.ts"]
    .map(readText)
    .join(),
);
const { code } = minifySync("pyodide.asm.mjs", script, { compress: { target: "es2022" } });
const files = { ...zips, "pyodide.js": code };
mkdirSync(resolvePath("../generated/unpacked"), { recursive: true });
for (const [name, content] of Object.entries(files)) {
  writeFileSync(resolvePath(`../generated/unpacked/${name}`), content);
}
const lock = { info: pyodide.lockfile.info, packages: {} };
writeFileSync(resolvePath("../generated/lock.json"), JSON.stringify(lock));
