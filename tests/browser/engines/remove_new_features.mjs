// Prints a script that deletes each API that, by MDN's data, an oldest supported browser lacks.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const compatData = require("@mdn/browser-compat-data");
const oldestBrowsers = Object.entries(require("../../../web/oldest-browsers.json"));

/** An API that a browser never had stays: the page detects it first, or fails in that engine. */
const isTooNew = ({ __compat }) =>
  oldestBrowsers.some(([browser, version]) => {
    const versionsAdded = [__compat?.support[browser.toLowerCase()] ?? []]
      .flat()
      .filter((each) => !each.flags && !each.prefix && !each.alternative_name)
      .map((each) => Number.parseFloat(`${each.version_added}`.replace("≤", "")))
      .filter(Number.isFinite);
    return versionsAdded.length > 0 && Math.min(...versionsAdded) > Number(version);
  });

const features = { ...compatData.api, ...compatData.javascript.builtins };
const paths = Object.entries(features).flatMap(([name, feature]) => [
  ...Object.keys(feature)
    .filter((member) => isTooNew(feature[member]))
    .map((member) => [name, member]),
  ...(isTooNew(feature) ? [[name]] : []),
]);

function removeFeatures(paths) {
  for (const [name, member] of paths) {
    const owner = globalThis[name];
    if (!member) Reflect.deleteProperty(globalThis, name);
    else if (!owner) continue;
    else if (name === "Window") Reflect.deleteProperty(globalThis, member);
    else if (member.endsWith("_static"))
      Reflect.deleteProperty(owner, member.replace("_static", ""));
    else for (const each of [owner, owner.prototype ?? {}]) Reflect.deleteProperty(each, member);
  }
}

console.log(`(${removeFeatures})(${JSON.stringify(paths)})`);
