// Vectors, boxes and bulk matrix products. A box is its least corner and then its greatest.

export const IDENTITY = Float32Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);

export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (vector) => Math.sqrt(dot(vector, vector));
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Returns `a + b * factor`. */
export const plus = (a, b, factor = 1) => [0, 1, 2].map((axis) => a[axis] + b[axis] * factor);
export const scaled = (vector, factor) => plus([0, 0, 0], vector, factor);
export const unit = (vector) => scaled(vector, 1 / (length(vector) || 1));

export function cross(a, b) {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** Returns a matrix's X, Y or Z axis, or with 3 its position. */
export function row(matrix, index) {
  return [matrix[4 * index], matrix[4 * index + 1], matrix[4 * index + 2]];
}

export const isMirrored = (matrix) =>
  dot(row(matrix, 0), cross(row(matrix, 1), row(matrix, 2))) < 0;

/** Returns a point, or with a `w` of 0 a direction, through a matrix. */
export function transformed([x, y, z], matrix, w = 1) {
  const along = (i) => x * matrix[i] + y * matrix[4 + i] + z * matrix[8 + i] + w * matrix[12 + i];
  return [along(0), along(1), along(2)];
}

/** Writes each of several matrices times one more into `out`, from the float at `start`. */
export function multiplyAll(out, start, matrices, last) {
  for (let at = 0; at < matrices.length; at += 4) {
    for (let column = 0; column < 4; column++) {
      out[start + at + column] =
        matrices[at] * last[column] +
        matrices[at + 1] * last[4 + column] +
        matrices[at + 2] * last[8 + column] +
        matrices[at + 3] * last[12 + column];
    }
  }
  return out;
}

/** Returns the matrix that applies `first` and then `second`. */
export function product(first, second) {
  return second === IDENTITY
    ? first
    : multiplyAll(new Float32Array(first.length), 0, first, second);
}

export const emptyBox = () => [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
export const isEmpty = (box) => !(box[0] <= box[3]);
export const centreOf = (box) => [0, 1, 2].map((axis) => (box[axis] + box[axis + 3]) / 2);
export const radiusOf = (box) => length(plus(box.slice(3), box, -1)) / 2;

export function cornersOf(box) {
  const corner = (bits) => [0, 1, 2].map((axis) => box[axis + 3 * ((bits >> axis) & 1)]);
  return [0, 1, 2, 3, 4, 5, 6, 7].map(corner);
}

/** Grows `box` to hold another, placed by the matrix at `start`. It ignores what is not finite. */
export function growBox(box, other, matrices = IDENTITY, start = 0) {
  for (let axis = 0; axis < 3; axis++) {
    let least = matrices[start + 12 + axis];
    let greatest = least;
    for (let from = 0; from < 3; from++) {
      const factor = matrices[start + 4 * from + axis];
      least += Math.min(factor * other[from], factor * other[from + 3]);
      greatest += Math.max(factor * other[from], factor * other[from + 3]);
    }
    if (!Number.isFinite(least + greatest)) continue;
    box[axis] = Math.min(box[axis], least);
    box[axis + 3] = Math.max(box[axis + 3], greatest);
  }
  return box;
}
