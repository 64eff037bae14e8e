// The panel of the selected node: its matrices, mesh, materials, attachments and properties.

import { MATERIAL_INPUTS } from "southpaw";
import { pathOf } from "../model.js";
import { counted, decimal, decimals, element, facts, icon, labelOf } from "./dom.js";
import { matrixGrid, section } from "./dom.js";
import { kindOf } from "./tree.js";

/** The inputs that are listed even when they have their default value. */
const MAIN_INPUTS = ["base_color", "metallic", "roughness"];

/** Longer lists and texts are cut short, so that the panel stays quick. */
const [MOST_SECTIONS, MOST_ITEMS, LONGEST_TEXT] = [20, 200, 2000];

export class NodePanel {
  /** Functions that bring a part of the panel up to date with the pose. */
  #followers = [];

  constructor(container, onMorph) {
    this.container = container;
    this.onMorph = onMorph;
  }

  show(model, node) {
    this.#followers = [];
    const hint = "Click something in the picture, or choose a node in the tree.";
    const parts = node ? this.#sections(model, node) : [element("p.hint", {}, hint)];
    this.container.replaceChildren(element("div", {}, parts));
  }

  followPose() {
    if (!this.container.hidden) this.#followers.forEach((follow) => follow());
  }

  #sections(model, node) {
    const { pose } = model;
    const scatters = model.root.scatters.get(node) ?? [];
    const materials = new Set([node, ...scatters].flatMap((holder) => holder.materials));
    return [
      heading(model, node),
      section(
        "Transform",
        this.#live(() => transform(pose, node)),
      ),
      node.mesh && meshSection("Mesh", node.mesh, [["Joints", node.skin?.joints.length]]),
      node.weights.length > 0 && section("Morphs", this.#morphSliders(pose, node)),
      ...scatters.slice(0, MOST_SECTIONS).map(scatterSection),
      ...[...materials].map((material) => this.#live(() => materialSection(pose, material))),
      node.camera && recordSection("Camera", node.camera, ["view", "projections"]),
      node.light && recordSection("Light", node.light),
      node.body && recordSection("Rigid body", node.body),
      node.joint && recordSection("Joint", node.joint),
      ...node.colliders
        .slice(0, MOST_SECTIONS)
        .map((collider) => recordSection("Collider", collider)),
      ...node.curves.slice(0, MOST_SECTIONS).map((curve) => recordSection("Curve", curve)),
      propertySection(node.properties),
    ];
  }

  #live(build) {
    const holder = element("div", {}, build());
    this.#followers.push(() => holder.replaceChildren(build()));
    return holder;
  }

  #morphSliders(pose, node) {
    const weights = pose.morphWeights(node);
    return node.mesh.morphs.map(({ name, range }, index) => {
      const [min, max] = [Math.min(range[0], weights[index]), Math.max(range[1], weights[index])];
      const oninput = () => {
        weights[index] = slider.valueAsNumber;
        this.onMorph();
      };
      const slider = element("input", { type: "range", min, max, step: 0.01, oninput });
      const shown = element("span.number", { "aria-hidden": true });
      const follow = () => {
        slider.value = weights[index];
        shown.textContent = weights[index].toFixed(2);
      };
      this.#followers.push(follow);
      follow();
      return element(
        "label.slider",
        {},
        element("span.name", { title: name }, name),
        slider,
        shown,
      );
    });
  }
}

function heading(model, node) {
  const kind = kindOf(node, model);
  const flags = fieldsOf(node).filter(([, value]) => value === true);
  const tags = [
    ...flags.map(([name]) => labelOf(name)),
    ...node.collections.map(({ name }) => name),
  ];
  return element(
    "section",
    {},
    element("h2", {}, element(`span.kind.${kind}`, {}, icon(kind)), element("span", {}, node.name)),
    node.parent && element("p.path", {}, shortened(pathOf(node))),
    tags.length > 0 &&
      element(
        "p.tags",
        {},
        tags.map((tag) => element("span", {}, tag)),
      ),
    facts([
      ["Prefab", node.prefab],
      ...["colliders", "curves", "points"].map((name) => [
        labelOf(name),
        node[name].length || null,
      ]),
      ["Length", node.length ? `${decimal(node.length)} m` : null],
      ["Shape", node.size ? `${labelOf(node.shape)}, ${decimal(node.size)} m` : null],
    ]),
  );
}

function transform(pose, node) {
  const parts = ["translation", "rotation", "scale"];
  return element(
    "div",
    {},
    facts(parts.map((part) => [labelOf(part), decimals(pose.get(node, part))])),
    element("h4", {}, "World matrix"),
    matrixGrid(pose.worldMatrix(node), "World matrix"),
    node.parent && element("h4", {}, "Local matrix, as stored"),
    node.parent && matrixGrid(node.local, "Local matrix"),
  );
}

function meshSection(title, mesh, more) {
  const triangles = ({ submeshes }) => {
    return counted(submeshes.reduce((sum, submesh) => sum + submesh.indexCount / 3, 0));
  };
  const streamName = ({ semantic, name }) => labelOf(semantic) + (name && ` (${name})`);
  const pairs = [
    ["Name", mesh.name],
    ...more,
    ["Vertices", counted(mesh.vertexCount)],
    ["Triangles", [mesh, ...mesh.lods].map(triangles).join(" › ")],
    ["Streams", [...new Set(mesh.streams.map(streamName))].join(", ")],
    ["Attributes", mesh.attributes.map(({ name }) => name).join(", ")],
  ];
  return section(title, facts(pairs), propertyList(mesh.properties));
}

function scatterSection({ mesh, light, instances }) {
  const count = ["Instances", counted(instances.length / 16)];
  if (mesh) return meshSection("Scatter", mesh, [count]);
  return section("Scatter", facts([count, ["Light", light?.name]]));
}

function materialSection(pose, material) {
  const inputs = MATERIAL_INPUTS.flatMap(({ name, defaultFactor }) => {
    const value = pose.value(material, name);
    const factor = typeof value === "number" ? [value] : [...value];
    const { map } = material.input(name);
    const isDefault = factor.every((part, index) => Math.abs(part - defaultFactor[index]) < 1e-6);
    if (isDefault && !map && !MAIN_INPUTS.includes(name)) return [];
    const image = map && element("span.map", {}, describeImage(map.image));
    return [[labelOf(name), [factor.length === 3 && swatch(factor), decimals(factor), image]]];
  });
  const flags = fieldsOf(material).filter(([, value]) => value === true);
  const pairs = [
    ["Name", material.name || "(none)"],
    ...inputs,
    ["Alpha mode", labelOf(material.alphaMode)],
    ["Flags", flags.map(([name]) => labelOf(name)).join(", ")],
  ];
  return section("Material", facts(pairs), propertyList(material.properties));
}

const describeImage = ({ name, width, height }) => `${name}, ${width} × ${height}`;

function swatch(linear) {
  const backgroundColor = `color(srgb-linear ${linear.map((part) => Math.min(part, 1)).join(" ")})`;
  return element("span.swatch", { style: { backgroundColor } });
}

/** Lists a record's numbers, names and flags, whatever the schema gives it. */
function recordSection(title, record, without = []) {
  const text = (name, value) => {
    if (typeof value === "boolean") return value ? "Yes" : "No";
    if (typeof value === "string") return name === "name" ? value : value && labelOf(value);
    if (typeof value === "number") return decimal(value);
    if (name === "first" || name === "second") return value.name;
    return value instanceof Float32Array && value.length <= 4 ? decimals(value) : null;
  };
  const shown = fieldsOf(record).filter(([name]) => !without.includes(name));
  const pairs = shown.map(([name, value]) => [labelOf(name), text(name, value)]);
  return section(title, facts(pairs), propertyList(record.properties ?? {}));
}

const fieldsOf = (record) => record.fieldNames.map((name) => [name, record[name]]);

function shortened(text) {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
}

export function propertySection(properties) {
  const list = propertyList(properties);
  return list && section("Custom properties", list);
}

/** A record inside a property, such as the node that it points at, is shown by its name. */
const byName = (_, value) => (value?.fieldNames instanceof Array ? value.name : value);

function propertyList(properties) {
  const entries = Object.entries(properties);
  const text = (value) =>
    shortened(typeof value === "number" ? decimal(value) : JSON.stringify(value, byName));
  const pairs = entries.slice(0, MOST_ITEMS).map(([name, value]) => [name, text(value)]);
  if (entries.length > MOST_ITEMS)
    pairs.push(["…", `${counted(entries.length - MOST_ITEMS)} more`]);
  return entries.length > 0 && element("div.properties", {}, facts(pairs));
}
