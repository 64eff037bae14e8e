// The panel of the whole file: its warnings, its counts, and where its bytes go.

import { byteSize, counted, element, facts, labelOf, section } from "./dom.js";
import { propertySection } from "./node.js";

const COUNTED = [
  "nodes",
  "meshes",
  "materials",
  "images",
  "clips",
  "cameras",
  "lights",
  "colliders",
  "curves",
];

/** Tables that are named together. The others count as "Other records". */
const TABLE_GROUPS = {
  Nodes: ["nodes"],
  Instances: ["instances"],
  Animation: ["clips", "tracks", "valueTracks", "times", "values", "codes"],
  Colliders: ["colliders", "collisionPositions", "collisionIndices"],
  Curves: ["curves", "curveControls", "curvePoints", "points"],
  "Names and properties": ["texts", "properties", "numbers"],
};

const STREAMS = {
  POSITION: "Positions",
  NORMAL: "Normals",
  TANGENT: "Tangents",
  UV: "UVs",
  COLOR: "Vertex colours",
  JOINTS: "Joints and weights",
  WEIGHTS: "Joints and weights",
};

export function warningsOf(model) {
  return [...model.problems, ...model.source.warnings];
}

export function showFile(container, model, triangles) {
  const { scene } = model;
  const warnings = warningsOf(model).map((text) => element("li", {}, text));
  const counts = [
    ["Scene", scene.info.name],
    ["Triangles drawn", counted(triangles)],
    ["Vertices stored", counted(scene.meshes.reduce((sum, mesh) => sum + mesh.vertexCount, 0))],
    ...COUNTED.map((table) => [
      labelOf(table),
      scene[table].length ? counted(scene[table].length) : null,
    ]),
    ["Prefab files", model.parts.size > 1 ? counted(model.parts.size - 1) : null],
  ];
  const sections = [
    warnings.length > 0 && section("Warnings", element("ul.warnings", {}, warnings)),
    section("Counts", facts(counts)),
    section(`Where its ${byteSize(scene.bytes.length)} go`, byteBars(scene)),
    propertySection(scene.info.properties),
  ];
  container.replaceChildren(element("div", {}, sections));
}

/** Returns shares of the file that add up to its size, largest first. */
function byteShares(scene) {
  const shares = new Map();
  const add = (label, size) => shares.set(label, (shares.get(label) ?? 0) + size);
  for (const { semantic, data } of scene.streams) add(STREAMS[semantic], data.length);
  for (const { indices } of scene.meshes) add("Indices", indices.length);
  for (const { data } of scene.images) add("Images", data.length);
  for (const { vertices, positions, normals } of scene.morphs) {
    add("Morphs", vertices.length + positions.length + normals.length);
  }
  const sizes = scene.tableSizes();
  for (const [label, tables] of Object.entries(TABLE_GROUPS)) {
    for (const table of tables) add(label, sizes[table]);
  }
  add(
    "Other records",
    [...shares.values()].reduce((rest, size) => rest - size, scene.bytes.length),
  );
  return [...shares].filter(([, size]) => size > 0).sort((first, second) => second[1] - first[1]);
}

function byteBars(scene) {
  const shares = byteShares(scene);
  return shares.map(([label, size]) => {
    const bar = element("span.bar", { style: { width: `${(100 * size) / shares[0][1]}%` } });
    const amount = element("span.number", { title: `${counted(size)} bytes` }, byteSize(size));
    return element("div.share", {}, element("span", {}, label), element("span", {}, bar), amount);
  });
}
