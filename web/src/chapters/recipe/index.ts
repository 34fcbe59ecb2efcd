import type { Views } from "../../figures/slots.tsx";
import { RecipeCode } from "./RecipeCode.tsx";
import "./recipe.css";

export const views: Views = { "recipe-code": RecipeCode };
