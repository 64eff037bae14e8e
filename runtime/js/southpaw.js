// Loads, poses and projects .paw files, in browsers and Node. MIT licence.
// southpaw.d.ts describes every name.

import "./methods.js";
import { Scene } from "./scene.js";

export { MATERIAL_INPUTS } from "./generated/schema.js";
export { PawError } from "./header.js";
export * from "./matrices.js";

export function open(bytes) {
  return new Scene(bytes);
}
