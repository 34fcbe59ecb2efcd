// The two-dimensional test functions. Each figure has its own settings for the starting point.
import { NumberSetting } from "../lib/fields.ts";
import { manifest } from "../lib/manifest.ts";

export type SurfaceName = keyof typeof manifest.surfaces;
export type Surface = ReturnType<typeof createSurface>;

function createSurface(name: SurfaceName) {
  const spec: typeof manifest.surfaces.bowl = manifest.surfaces[name];
  return { ...spec, name, startA: new NumberSetting(spec.a), startB: new NumberSetting(spec.b) };
}

/** Returns every surface, with new settings. */
export const createSurfaces = (): Record<SurfaceName, Surface> => ({
  bowl: createSurface("bowl"),
  rosenbrock: createSurface("rosenbrock"),
});

export const surfaceOptions = Object.entries(manifest.surfaces).map(
  ([name, { label }]) => [name, label] as const,
);
