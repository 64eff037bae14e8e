// Material inputs, the world's colour and custom properties, as a clip changes them. MIT licence.

import { ENUMS, MATERIAL_INPUTS } from "./generated/schema.js";
import { PawError, encoded, header, memory, output } from "./header.js";

const OWNERS = {
  info: "SCENE",
  nodes: "NODE",
  materials: "MATERIAL",
  lights: "LIGHT",
  meshes: "MESH",
  cameras: "CAMERA",
};
const WIDTHS = new Map(
  MATERIAL_INPUTS.map(({ name, defaultFactor }) => [name, defaultFactor.length]),
);
const UNMOVED_UVS = [1, 0, 0, 1, 0, 0];

/** Returns a value's numbers in a clip, or the stored ones if there is no clip or track. */
export function sampleValue(owner, name, clip, seconds) {
  const builtIn = builtInValue(owner, name);
  const stored = Float32Array.from(builtIn ?? customValue(owner, name));
  if (!clip) return stored;
  const scene = owner.table.file.sceneAddress;
  const kind = ENUMS.ValueOwner.indexOf(OWNERS[owner.table.name]);
  return output(Float32Array, stored.length, [encoded(name)], (out, text) => {
    const track = header.paw_find_value_track(
      scene,
      clip.address,
      kind,
      owner.index,
      text,
      +!builtIn,
    );
    memory(Float32Array, out, stored.length).set(stored);
    header.paw_sample_value(out, stored.length, scene, track, seconds);
  });
}

function builtInValue(owner, name) {
  if (owner.table.name === "info" && name === "world_color") return owner.worldColor;
  const input = name.replace(/_transform$/, "");
  if (owner.table.name !== "materials" || !WIDTHS.has(input)) return null;
  const { factor, map } = owner.input(input);
  return input === name ? factor.subarray(0, WIDTHS.get(name)) : (map?.transform ?? UNMOVED_UVS);
}

function customValue(owner, name) {
  const numbers = [owner.properties?.[name]].flat();
  if (numbers.every((part) => ["number", "boolean"].includes(typeof part))) return numbers;
  throw new PawError(`there is no input or numeric property named ${name}`);
}
