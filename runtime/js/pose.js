// A scene at one moment, and the draw calls that show it. MIT licence.

import { PawError, allocate, collector, header, memory, output, withCopies } from "./header.js";
import { sampleValue } from "./values.js";

const PARTS = { translation: 3, rotation: 4, scale: 3, visible: 1, lens: 1, color: 3, power: 1 };
const STORED = { clip: null, seconds: 0, weight: 1 };
const NO_WEIGHTS = new Float32Array(0);
const IDENTITY = Float32Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);

/** A clip with less weight is forgotten, so that blending a pose into itself stays cheap. */
const NEGLIGIBLE = 1e-6;

/** The numbers that glue_draws writes for each draw call. */
const DRAW_WORDS = 8;

export class Pose {
  #tables;
  #matches = new WeakMap();

  /** The clips that values are sampled from, each with its `seconds` and `weight`. */
  #sources = [STORED];

  constructor(scene) {
    this.scene = scene;
    this.#tables = scene.file.tables;
    this.address = allocate(header.glue_pose_size(scene.address));
    collector.register(this, this.address);
    header.glue_pose_init(this.address, scene.address);
    this.world = new Float32Array(16 * this.#tables.nodes.count);
    this.weights = new Float32Array(this.#tables.weights.count);
    this.#fetch();
  }

  reset() {
    header.paw_stored_pose(this.address, this.scene.address);
    this.#sources = [STORED];
    return this.#fetch();
  }

  sample(clip, seconds = 0) {
    const [pose, scene] = [this.address, this.scene.address];
    const isOwn = !clip || clip.table.file === this.scene.file;
    this.#sources = [isOwn ? { clip, seconds, weight: 1 } : STORED];
    if (isOwn) {
      header.paw_sample(pose, scene, clip?.address ?? 0, seconds);
    } else {
      const source = clip.table.file.sceneAddress;
      withCopies([this.#match(clip)], (map) => {
        header.paw_sample_matched(pose, scene, map, source, clip.address, seconds);
      });
    }
    return this.#update();
  }

  blend(from, to, share) {
    if (from.scene !== this.scene || to.scene !== this.scene) {
      throw new PawError("only poses of one scene can be blended");
    }
    for (const pose of [from, to]) pose.#headerWeights().set(pose.weights);
    header.paw_blend(this.address, this.scene.address, from.address, to.address, share);
    const weighted = (pose, factor) => {
      return pose.#sources.map((source) => ({ ...source, weight: source.weight * factor }));
    };
    const sources = [...weighted(from, 1 - share), ...weighted(to, share)];
    this.#sources = sources.filter(({ weight }) => Math.abs(weight) > NEGLIGIBLE);
    return this.#update();
  }

  get(node, part) {
    const numbers = this.#part(node, part);
    return numbers.length > 1 ? numbers.slice() : numbers[0];
  }

  set(node, part, value) {
    this.#part(node, part).set(typeof value === "number" ? [value] : value);
    this.#headerWeights().set(this.weights);
    return this.#update();
  }

  worldMatrix(node) {
    return this.world.subarray(16 * node.index, 16 * node.index + 16);
  }

  morphWeights(node) {
    const { byteOffset, length } = node.weights;
    const first = (byteOffset - this.#tables.weights.all.byteOffset) / 4;
    return this.weights.subarray(first, first + length);
  }

  skinningMatrices(node) {
    return output(Float32Array, 16 * (node.skin?.joints.length ?? 0), [], (out) => {
      header.paw_skinning_matrices(out, this.scene.address, this.address, this.#own(node).address);
    });
  }

  bounds(node) {
    return output(Float32Array, 6, [], (out) => {
      this.#headerWeights().set(this.weights);
      header.paw_bounds(out, this.scene.address, this.address, this.#own(node).address);
    });
  }

  value(owner, name) {
    let sum = null;
    for (const { clip, seconds, weight } of this.#sources) {
      const numbers = sampleValue(this.#own(owner), name, clip, seconds);
      sum = numbers.map((number, index) => number * weight + (sum?.[index] ?? 0));
    }
    return sum.length === 1 ? sum[0] : sum;
  }

  draws(lod = 0) {
    const walk = (out, room) => header.glue_draws(out, room, this.scene.address, this.address, lod);
    const count = walk(0, 0);
    const words = output(Uint32Array, DRAW_WORDS * count, [], (out) => walk(out, count));
    return Array.from({ length: count }, (_, index) => this.#draw(words, DRAW_WORDS * index));
  }

  #draw(words, at) {
    const { nodes, scatters, meshes, materials, skins } = this.#tables;
    const [node, scatter] = [nodes.at(words[at]), scatters.at(words[at + 1])];
    return {
      node,
      scatter,
      mesh: meshes.at(words[at + 2]),
      material: materials.at(words[at + 3]),
      skin: skins.at(words[at + 4]),
      firstIndex: words[at + 5],
      indexCount: words[at + 6],
      mirrored: words[at + 7] !== 0,
      world: this.worldMatrix(node),
      instances: scatter?.instances ?? IDENTITY,
      weights: !scatter && this.weights.length ? this.morphWeights(node) : NO_WEIGHTS,
    };
  }

  /** Returns which of this scene's nodes each node of the clip's own file moves. */
  #match(clip) {
    if (!this.#matches.has(clip)) {
      const { sceneAddress, tables } = clip.table.file;
      const match = (out) => {
        header.paw_match_clip(out, this.scene.address, 0, sceneAddress, clip.address);
      };
      this.#matches.set(clip, output(Uint32Array, tables.nodes.count, [], match));
    }
    return this.#matches.get(clip);
  }

  #own(record) {
    if (record.table.file !== this.scene.file) throw new PawError("the record is of another scene");
    return record;
  }

  #part(node, part) {
    const address = header[`glue_${part}`](this.address, this.#own(node).index);
    return memory(Float32Array, address, PARTS[part]);
  }

  #headerWeights() {
    return memory(Float32Array, header.glue_weights(this.address), this.weights.length);
  }

  #update() {
    header.paw_world_matrices(this.address, this.scene.address);
    return this.#fetch();
  }

  /** Copies the results out of the header's memory, which moves when it grows. */
  #fetch() {
    this.world.set(memory(Float32Array, header.glue_world(this.address), this.world.length));
    this.weights.set(this.#headerWeights());
    return this;
  }
}
