import "./network.css";

export { views } from "./panels.tsx";
