import { useState } from "preact/hooks";

let idCount = 0;

/** Returns a page-unique ID. Those of Preact repeat across render roots, and each slot is one. */
export const useId = (): string => useState(() => `control-${++idCount}`)[0];
