// Limits, defaults and labels, which handlers/manifest.py writes when the site is built.
import manifest from "../../generated/manifest.json";
import type { PublicCourse } from "./types.ts";

export { manifest };

const courseJson = document.getElementById("course")?.textContent; // absent on the Grade page
const methodLabels: Record<string, string> = manifest.labels;

export const course: PublicCourse = courseJson ? JSON.parse(courseJson) : manifest.course;

/** Returns the display name of `method`, or `method` itself if it is unknown. */
export const getMethodLabel = (method: string): string => methodLabels[method] ?? method;
