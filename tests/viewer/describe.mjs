// Prints what the JavaScript module reads from some files: node describe.mjs FILE...

import { readFileSync } from "node:fs";
import * as southpaw from "../../runtime/js/southpaw.js";

const SECONDS = 0.7;

/** A record that another one refers to is given by its index. */
function plain(_, value) {
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (value?.fieldNames) return value.index;
  return ArrayBuffer.isView(value) ? Array.from(value) : value;
}

const fields = (record) =>
  Object.fromEntries(record.fieldNames.map((name) => [name, record[name]]));

function describePose(pose) {
  const { scene } = pose;
  const inputs = (material) =>
    southpaw.MATERIAL_INPUTS.map(({ name }) => pose.value(material, name));
  return {
    world: pose.world,
    weights: scene.nodes.map((node) => pose.morphWeights(node)),
    skinning: scene.nodes.filter((node) => node.skin).map((node) => pose.skinningMatrices(node)),
    bounds: scene.nodes.map((node) => pose.bounds(node)),
    inputs: scene.materials.map(inputs),
    draws: pose.draws().map((draw) => [draw.node, draw.mesh, draw.material, draw.mirrored]),
  };
}

function describe(path) {
  const scene = southpaw.open(readFileSync(path));
  const names = Object.keys(scene.tableSizes()).filter((name) => scene[name]);
  const records = names.map((name) => [name, [scene[name]].flat().map(fields)]);
  const poses = [scene.pose(), ...scene.clips.map((clip) => scene.pose().sample(clip, SECONDS))];
  return { records: Object.fromEntries(records), poses: poses.map(describePose) };
}

console.log(JSON.stringify(process.argv.slice(2).map(describe), plain));
