// Installs packages into a running Python.
import { unzipSync } from "fflate";
import type { PyodideAPI } from "pyodide";
import wheels from "../../../generated/wheels.json";
import { getFileName } from "../download.ts";

const STDLIB_ZIP_PATH = "/lib/python314.zip";
const EXTENSION_DIRECTORY = "/lib/extension";
const EXTENDED_PACKAGES = [
  "schedlab",
  "schedlab/course",
  "schedlab/formatting",
  "schedlab/handlers",
];

/** Replaces Pyodide's `unpackArchive`, which needs the full standard library and is far slower. */
function extractZip(
  pyodide: PyodideAPI,
  zip: ArrayBuffer,
  directory: string = pyodide.pyimport("site").getsitepackages()[0],
): void {
  for (const [name, bytes] of Object.entries(unzipSync(new Uint8Array(zip)))) {
    const path = `${directory}/${name}`;
    pyodide.FS.mkdirTree(pyodide.PATH.dirname(path));
    if (!name.endsWith("/")) pyodide.FS.writeFile(path, bytes, { canOwn: true });
  }
  pyodide.pyimport("sys").path_importer_cache.pop(directory, null); // it has the old listing
}

/** Installs `zip`, which holds libraries and further modules of `EXTENDED_PACKAGES`. */
export function installExtension(pyodide: PyodideAPI, zip: ArrayBuffer): void {
  extractZip(pyodide, zip, EXTENSION_DIRECTORY);
  pyodide.pyimport("sys").path.append(EXTENSION_DIRECTORY);
  for (const path of EXTENDED_PACKAGES) {
    pyodide.pyimport(path.replace("/", ".")).__path__.append(`${EXTENSION_DIRECTORY}/${path}`);
  }
}

export const installers = {
  /** Only the modules that the lab uses, as bytecode. */
  numpy(pyodide: PyodideAPI, [zip]: ArrayBuffer[]): void {
    extractZip(pyodide, zip as ArrayBuffer);
    pyodide.pyimport("numpy");
  },

  stdlib(pyodide: PyodideAPI, [zip]: ArrayBuffer[]): void {
    pyodide.FS.writeFile(STDLIB_ZIP_PATH, new Uint8Array(zip as ArrayBuffer));
    pyodide.pyimport("importlib").invalidate_caches();
    pyodide.pyimport("sitecustomize").finish_starting();
  },

  /** For a learner's code. Requires `stdlib`. */
  async fullNumpy(pyodide: PyodideAPI, [micropip, numpy]: ArrayBuffer[]): Promise<void> {
    extractZip(pyodide, micropip as ArrayBuffer);
    const path = `/tmp/${getFileName(wheels.numpy.path)}`;
    pyodide.FS.writeFile(path, new Uint8Array(numpy as ArrayBuffer));
    await pyodide.runPythonAsync(
      `import micropip\nawait micropip.install("emfs:${path}", deps=False)\nimport numpy`,
    );
    pyodide.FS.unlink(path);
  },
};

export type PackageName = keyof typeof installers;
