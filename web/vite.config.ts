import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin, transformWithOxc } from "vite";

const readText = (path: string): string => readFileSync(new URL(path, import.meta.url), "utf8");

const { course } = JSON.parse(readText("generated/manifest.json"));
const { menu, lesson, glossary } = JSON.parse(readText("generated/lesson.json"));

const oldestBrowsers = Object.entries<string>(JSON.parse(readText("oldest-browsers.json")));

const startGuard: Plugin = {
  name: "schedlab-start-guard",
  transformIndexHtml: {
    order: "pre",
    async handler(html) {
      const names = oldestBrowsers.map((browser) => browser.join(" "));
      const list = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(names);
      const { code } = await transformWithOxc(
        readText("src/app/start-guard.ts"),
        "start-guard.ts",
        {
          target: "es2015",
          define: { OLDEST_BROWSERS: JSON.stringify(list) },
        },
      );
      return html.replace('<script id="start-guard">', () => `<script>${code}`);
    },
  },
};

const pageContent: Plugin = {
  name: "schedlab-page",
  transformIndexHtml: {
    order: "pre",
    handler: (html) =>
      html
        .replace("{{menu}}", () => menu)
        .replace("{{lesson}}", () => lesson)
        .replace("{{glossary}}", () => glossary)
        .replaceAll("{{title}}", course.title)
        .replace("{{introduction}}", course.introduction)
        .replace('"{{course}}"', JSON.stringify(course)),
  },
};

const earlyWorker: Plugin = {
  name: "schedlab-early-worker",
  transformIndexHtml: {
    order: "post",
    handler: (html, { bundle = {} }) =>
      html.replace(
        "{{worker}}",
        Object.keys(bundle).find((file) => file.includes("/worker-")) ?? "",
      ),
  },
};

// uPlot throws as it loads if the browser's language is no locale, such as "C". We format the ticks.
const uplotLocale: Plugin = {
  name: "schedlab-uplot-language",
  transform: (script, id) =>
    id.includes("/uplot/") ? script.replace("nav.language", '"en"') : null,
};

// Pyodide has Node-only branches that a browser never takes.
const pyodideOptions = { external: [/^node:/, "ws"], checks: { commonJsVariableInEsm: false } };

// The Grade page is built by itself, so that it cannot split the lab's first script into several.
export default defineConfig(({ mode }) => ({
  base: "./",
  plugins: [startGuard, pageContent, earlyWorker, uplotLocale],
  worker: {
    format: "es",
    rolldownOptions: pyodideOptions,
  },
  build: {
    target: oldestBrowsers
      .map(([name, version]) => name.toLowerCase() + version)
      .flatMap((target) =>
        target.startsWith("safari") ? [target, target.replace("safari", "ios")] : target,
      ),
    outDir: "../src/schedlab/site",
    emptyOutDir: mode !== "grade",
    rolldownOptions: {
      input: fileURLToPath(
        new URL(mode === "grade" ? "grade.html" : "index.html", import.meta.url),
      ),
    },
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
  },
}));
