// Collects the coloured lines of the overlays, and draws simple shapes out of them.

import { IDENTITY, cornersOf, emptyBox, growBox, transformed } from "../geometry.js";

const VERTEX_FLOATS = 7;
const CIRCLE_STEPS = 32;

/** The pairs of `cornersOf` that a box's edges join. */
const BOX_EDGES = [0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7];

export class Lines {
  #floats = new Float32Array(1024 * VERTEX_FLOATS);
  stride = 4 * VERTEX_FLOATS;

  /** Vertices so far, and how many of the first belong to the grid. */
  count = 0;
  gridCount = 0;

  /** The linear colour with opacity, and the space, of the shapes that follow. */
  color = [1, 1, 1, 1];
  matrix = IDENTITY;

  vertices() {
    return this.#floats.subarray(0, VERTEX_FLOATS * this.count);
  }

  bounds() {
    const box = emptyBox();
    for (let at = 0; at < VERTEX_FLOATS * this.count; at += VERTEX_FLOATS) {
      const [x, y, z] = this.#floats.subarray(at, at + 3);
      growBox(box, [x, y, z, x, y, z]);
    }
    return box;
  }

  line(from, to) {
    this.#add(transformed(from, this.matrix));
    this.#add(transformed(to, this.matrix));
  }

  /** Joins each point to the next. */
  strip(points) {
    for (let index = 1; index < points.length; index++) this.line(points[index - 1], points[index]);
  }

  /** Joins the points that each pair of indices names. */
  edges(points, pairs) {
    const placed = points.map((point) => transformed(point, this.matrix));
    for (const index of pairs) this.#add(placed[index]);
  }

  box(box) {
    this.edges(cornersOf(box), BOX_EDGES);
  }

  /** Draws an ellipse, or a share of one, from `centre + first` towards `centre + second`. */
  arc(centre, first, second, share = 1) {
    const point = (_, step) => {
      const angle = (2 * Math.PI * step) / CIRCLE_STEPS;
      const along = (axis) => first[axis] * Math.cos(angle) + second[axis] * Math.sin(angle);
      return [0, 1, 2].map((axis) => centre[axis] + along(axis));
    };
    this.strip(Array.from({ length: CIRCLE_STEPS * share + 1 }, point));
  }

  ellipsoid([x, y, z]) {
    this.arc([0, 0, 0], [x, 0, 0], [0, y, 0]);
    this.arc([0, 0, 0], [x, 0, 0], [0, 0, z]);
    this.arc([0, 0, 0], [0, y, 0], [0, 0, z]);
  }

  #add(point) {
    const at = VERTEX_FLOATS * this.count++;
    if (at === this.#floats.length) {
      const larger = new Float32Array(2 * at);
      larger.set(this.#floats);
      this.#floats = larger;
    }
    this.#floats.set(point, at);
    this.#floats.set(this.color, at + 3);
  }
}
