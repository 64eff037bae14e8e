// Groups all that a model draws into instanced draw calls, with their matrices in one palette.

import { IDENTITY, emptyBox, growBox, isMirrored, multiplyAll, product } from "../geometry.js";
import { MAX_LIGHTS } from "./lights.js";
import { remember } from "../remember.js";

/** Matrices in one row of the palette's texture. */
export const PALETTE_ROW = 1024;

/**
 * A batch has the `part` and `draw` that its `members` share, the palette entry of its `first`
 * matrix, and its number of `instances`. A member has its own `first` entry, its `count` of
 * entries, its world `bounds`, and the node of the opened file that is its `owner`.
 */
export class Batches {
  /** @type {any[]} */
  list = [];
  triangles = 0;
  bounds = emptyBox();

  /** @param {(part: any, material: any) => boolean} isBlended */
  constructor(placements, lod, isBlended) {
    const [drawsOfPart, groups] = [new Map(), new Map()];
    let entries = MAX_LIGHTS;
    for (const { part, matrix, owner } of placements.filter((copy) => !copy.shadowOnly)) {
      const flipped = isMirrored(matrix);
      for (const draw of remember(drawsOfPart, part, () => part.pose.draws(lod))) {
        if (!draw.indexCount || (draw.scatter ?? draw.node).shadowOnly) continue;
        const mirrored = draw.mirrored !== flipped;
        const blends = isBlended(part, draw.material);
        const alone = blends || draw.skin || draw.weights.some(Boolean);
        const ofMaterial = remember(groups, draw.material, () => new Map());
        const key = alone ? Symbol() : `${draw.mesh.index} ${draw.firstIndex} ${mirrored}`;
        const batch = remember(ofMaterial, key, () => ({
          part,
          draw,
          mirrored,
          blends,
          members: [],
        }));
        const local = draw.skin ? part.pose.skinningMatrices(draw.node) : draw.instances;
        const world = draw.skin ? matrix : product(draw.world, matrix);
        batch.members.push({ owner: owner ?? draw.node, local, world, count: local.length / 16 });
        entries += local.length / 16;
      }
    }
    for (const ofMaterial of groups.values()) ofMaterial.forEach((batch) => this.list.push(batch));
    this.entries = entries;
    this.palette = new Float32Array(16 * PALETTE_ROW * Math.ceil(entries / PALETTE_ROW));
    this.list.reduce((first, batch) => this.#fill(batch, first), MAX_LIGHTS);
  }

  /** Writes a batch's matrices from an entry on, and returns the next free entry. */
  #fill(batch, first) {
    const { mesh, skin, node, indexCount } = batch.draw;
    const meshBounds = mesh.bounds;
    let next = first;
    for (const member of batch.members) {
      member.first = next;
      member.bounds = emptyBox();
      multiplyAll(this.palette, 16 * next, member.local, member.world);
      if (skin) growBox(member.bounds, batch.part.pose.bounds(node), member.world);
      for (let entry = next; entry < next + member.count && !skin; entry++) {
        growBox(member.bounds, meshBounds, this.palette, 16 * entry);
      }
      growBox(this.bounds, member.bounds, IDENTITY);
      next += member.count;
    }
    batch.first = first;
    batch.instances = skin ? 1 : next - first;
    this.triangles += (batch.instances * indexCount) / 3;
    return next;
  }

  members() {
    return this.list.flatMap((batch) => batch.members);
  }

  /** Returns the node that a palette entry is drawn for, or null. */
  ownerOf(entry) {
    const holds = ({ first, count }) => first <= entry && entry < first + count;
    return this.members().find(holds)?.owner ?? null;
  }

  /** Returns batches that draw only the members that pass a test. */
  only(isWanted) {
    const found = [];
    for (const batch of this.list) {
      let run = null;
      for (const member of batch.members) {
        const { first, count } = member;
        if (!isWanted(member)) run = null;
        else if (run) run.instances += count;
        else found.push((run = { ...batch, first, instances: batch.draw.skin ? 1 : count }));
      }
    }
    return found;
  }
}
