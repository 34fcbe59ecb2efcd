// Keeps the settings in the URL's query string.
import { effect, signal } from "@preact/signals";
import { filterVisibleSettings, type Setting, validateSettings } from "../lib/fields.ts";
import { currentChapterId } from "../lib/routes.ts";
import {
  guidedControls,
  isSeedPerStudent,
  liveControls,
  searchControls,
  seedSetting,
} from "./settings.ts";

const URL_DEBOUNCE_MS = 150; // browsers rate-limit replaceState

const settingsByParameter = new Map<string, Setting<unknown>>([
  ...Object.entries({ ...guidedControls, seed: seedSetting, ...searchControls }),
  ...Object.entries(liveControls).map(([name, setting]) => [`live_${name}`, setting] as const),
]);
if (isSeedPerStudent) for (const name of ["seed", "live_seed"]) settingsByParameter.delete(name);

/** The parameters of the opening URL that were invalid or repeated, as `name=value`. */
export const ignoredParameters = signal<string[]>([]);

/** Returns the page's URL with each setting that differs from its default. */
export function getCurrentUrl(): URL {
  const parameters = [...settingsByParameter]
    .filter(([, setting]) => String(setting.value) !== String(setting.defaultValue))
    .map(([name, setting]) => [name, String(setting.value)]);
  const url = new URL(location.href);
  url.search = new URLSearchParams(parameters).toString();
  return url;
}

/** Validates the visible settings, so that a link never has an old value for invalid text. */
export const validateLinkSettings = (): boolean =>
  validateSettings(...filterVisibleSettings(settingsByParameter.values()));

/** Loads the settings from the URL, and from then on writes their changes to it. */
export function syncSettingsWithUrl(): void {
  const query = new URLSearchParams(location.search);
  const tryApply = (name: string, text: string): boolean =>
    query.getAll(name).length === 1 && !!settingsByParameter.get(name)?.trySetValue(text);
  ignoredParameters.value = [...query]
    .filter(([name]) => settingsByParameter.has(name) || name === "seed") // others are the host's
    .filter(([name, text]) => !tryApply(name, text))
    .map(([name, text]) => `${name}=${text}`.slice(0, 60));
  const initialSearch = getCurrentUrl().search;
  let hasChanged = false;
  effect(() => {
    // A course system's own query string is left alone until a setting changes.
    hasChanged = getCurrentUrl().search !== initialSearch || hasChanged;
    if (!hasChanged) return;
    currentChapterId.value; // Back restores a URL that has older settings
    const writeUrl = (): void => history.replaceState(history.state, "", getCurrentUrl());
    const timeoutId = setTimeout(writeUrl, URL_DEBOUNCE_MS);
    return () => clearTimeout(timeoutId);
  });
}
