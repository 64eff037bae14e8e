// An opened file with its prefabs, and the pose that is shown.

import { open } from "southpaw";
import { IDENTITY, product } from "./geometry.js";
import { remember } from "./remember.js";
import { resolvePath } from "./sources.js";

/** The most prefabs that are placed. A small file can nest far more than a browser can draw. */
const MAX_PLACEMENTS = 1_000_000;

/** One .paw file: the opened one, or a prefab. */
class Part {
  /** For each node that refers to a prefab, that prefab's part. */
  prefabs = new Map();

  /** For each node that has scatters, a list of them. */
  scatters = new Map();

  constructor(path, bytes) {
    this.path = path;
    this.scene = open(bytes);
    this.pose = this.scene.pose();
    this.lightNodes = this.scene.nodes.filter((node) => node.light);
    for (const scatter of this.scene.scatters) {
      remember(this.scatters, scatter.node, () => []).push(scatter);
    }
  }

  isVisible(node) {
    return this.pose.get(node, "visible") >= 0.5;
  }
}

export class Model {
  /** Every part, by its path. */
  parts = new Map();

  /** Sentences about what could not be loaded or drawn. */
  problems = new Set();

  /** Opens a source, or throws the reader's own error. */
  static async open(source) {
    const model = new Model(source, await source.read(source.name));
    await model.#openPrefabs(model.root, [source.name]);
    return model;
  }

  constructor(source, bytes) {
    this.source = source;
    this.root = new Part(source.name, bytes);
    this.parts.set(source.name, this.root);
    this.scene = this.root.scene;
    this.pose = this.root.pose;
    this.children = this.scene.nodes.map(() => []);
    for (const node of this.scene.nodes) this.children[node.parent?.index]?.push(node);
  }

  async #openPrefabs(part, chain) {
    for (const node of part.scene.nodes.filter((candidate) => candidate.prefab)) {
      const path = resolvePath(part.path, node.prefab);
      try {
        if (chain.includes(path)) throw new Error("it holds itself");
        if (!this.parts.has(path)) {
          this.parts.set(path, new Part(path, await this.source.read(path)));
          await this.#openPrefabs(this.parts.get(path), [...chain, path]);
        }
        part.prefabs.set(node, this.parts.get(path));
      } catch (error) {
        this.problems.add(`The prefab ${path} is left out: ${error.message}.`);
      }
    }
  }

  /**
   * Lists the opened file and each visible copy of a prefab. A copy's `matrix` takes it into the
   * world, and its `owner` is the node of the opened file that it belongs to.
   */
  placements() {
    const found = [{ part: this.root, matrix: IDENTITY, owner: null, shadowOnly: false }];
    for (const { part, matrix, owner, shadowOnly } of found) {
      if (found.length > MAX_PLACEMENTS) {
        this.problems.add(`Only ${MAX_PLACEMENTS.toLocaleString("en")} prefabs are drawn.`);
        break;
      }
      for (const [node, prefab] of part.prefabs) {
        if (!part.isVisible(node)) continue;
        const world = product(part.pose.worldMatrix(node), matrix);
        const inherited = { owner: owner ?? node, shadowOnly: shadowOnly || node.shadowOnly };
        found.push({ part: prefab, matrix: world, ...inherited });
      }
    }
    return found;
  }

  /** Lists the clips of the file and its prefabs, with one for each name. */
  get clips() {
    const byName = new Map();
    for (const clip of [...this.parts.values()].flatMap((part) => part.scene.clips)) {
      if (!byName.has(clip.name)) byName.set(clip.name, clip);
    }
    return [...byName.values()];
  }

  /** Plays the clip of this name in every part that has one. Null gives the stored pose. */
  sample(name, seconds) {
    for (const { scene, pose } of this.parts.values()) {
      if (name === null) pose.reset();
      else pose.sample(scene.findClip(name), seconds);
    }
  }

  /** Returns a node and all below it. */
  subtree(node) {
    const nodes = new Set(node ? [node] : []);
    for (const member of nodes) this.children[member.index].forEach((child) => nodes.add(child));
    return nodes;
  }

  /** Returns the node of this model that stands where a node of an earlier one stood. */
  counterpart(node) {
    const sameIndex = node && this.scene.nodes[node.index];
    if (!node || (sameIndex && pathOf(sameIndex) === pathOf(node))) return sameIndex;
    return this.scene.findNode(pathOf(node)) ?? this.scene.findNode(node.name);
  }

  close() {
    for (const part of this.parts.values()) part.scene.close();
  }
}

export function pathOf(node) {
  const names = [];
  for (let above = node; above; above = above.parent) names.push(above.name);
  return names.reverse().join("/");
}
