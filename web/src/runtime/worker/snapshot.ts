// Takes and restores a snapshot of Python's memory just after start-up.
//
// Pyodide's own snapshots copy all 31 MB each way. These hold only the static data, which lie below
// the stack, and the used part of the heap, which lies above it.
import type { PyodideAPI } from "pyodide";

export interface Snapshot {
  memory: ArrayBuffer;
  /** Pyodide's table of the JavaScript objects that `memory` refers to. */
  references: object;
}

/** The private members of Pyodide's Emscripten module that are used here. */
interface ModuleInternals {
  HEAPU8: Uint8Array;
  _emscripten_stack_get_end(): number;
  _emscripten_stack_get_base(): number;
  _sbrk(increment: number): number;
  API: { serializeHiwireState(): object; restoreSnapshot(): object };
}

/** Copies the used memory of `pyodide`. */
export function takeSnapshot(pyodide: PyodideAPI): Snapshot {
  const module = (pyodide as unknown as { _module: ModuleInternals })._module;
  const references = module.API.serializeHiwireState();
  const statics = module.HEAPU8.subarray(0, module._emscripten_stack_get_end());
  const heap = module.HEAPU8.subarray(module._emscripten_stack_get_base(), module._sbrk(0));
  const memory = new Uint8Array(statics.length + heap.length);
  memory.set(statics);
  memory.set(heap, statics.length);
  return { memory: memory.buffer, references };
}

/** Returns `newModule`, patched to restore this snapshot in place of one in Pyodide's format. */
export function injectSnapshot<Module>(
  newModule: Module,
  { memory, references }: Snapshot,
): Module {
  const module = newModule as ModuleInternals;
  module.API.restoreSnapshot = () => {
    const statics = new Uint8Array(memory, 0, module._emscripten_stack_get_end());
    module.HEAPU8.set(statics);
    module.HEAPU8.set(new Uint8Array(memory, statics.length), module._emscripten_stack_get_base());
    return references;
  };
  return newModule;
}
