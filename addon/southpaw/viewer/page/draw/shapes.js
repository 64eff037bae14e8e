// Draws what a node carries besides its mesh, as lines in the node's own space.
//
// `forward` is 1 or -1: the Z of the file's axis that was Blender's Y.

import { product, row, scaled, unit } from "../geometry.js";
import { edgesOf } from "./meshes.js";

const ORIGIN = [0, 0, 0];

/** Of a head of hair or a point cloud, only so many curves or points are drawn. */
const MOST_STRANDS = 20_000;

/** A bone is Blender's octahedron. */
export function drawBone(lines, node, { forward, iconSize }) {
  if (!node.bone) return;
  const tip = forward * (node.length || iconSize);
  const ring = [
    [1, 1],
    [1, -1],
    [-1, -1],
    [-1, 1],
  ].map(([x, y]) => scaled([x, y, 1], tip / 10));
  const pairs = [0, 1, 2, 3].flatMap((corner) => [corner, (corner + 1) % 4, corner, 4, corner, 5]);
  lines.edges([...ring, ORIGIN, [0, 0, tip]], pairs);
}

export function drawColliders(lines, node, { scatters }) {
  const world = lines.matrix;
  const drawAll = (colliders, matrix) => {
    for (const collider of colliders) {
      lines.matrix = collider.mesh ? matrix : product(collider.local, matrix);
      drawCollider(lines, collider);
    }
  };
  drawAll(node.colliders, world);
  for (const { colliders, instances } of scatters.get(node) ?? []) {
    for (let at = 0; at < instances.length && colliders.length; at += 16) {
      drawAll(colliders, product(instances.subarray(at, at + 16), world));
    }
  }
  lines.matrix = world;
}

function drawCollider(lines, { shape, halfExtents: [x, y, z], mesh }) {
  if (mesh) {
    const { positions, indices } = mesh;
    const point = (_, index) => positions.subarray(3 * index, 3 * index + 3);
    lines.edges(Array.from({ length: positions.length / 3 }, point), edgesOf(indices));
  } else if (shape === "BOX") lines.box([-x, -y, -z, x, y, z]);
  else if (shape === "SPHERE") lines.ellipsoid([x, y, z]);
  else {
    const end = shape === "CAPSULE" ? Math.max(y - x, 0) : y;
    const top = shape === "CONE" ? 0 : 1;
    lines.arc([0, -end, 0], [x, 0, 0], [0, 0, z]);
    if (top) lines.arc([0, end, 0], [x, 0, 0], [0, 0, z]);
    for (const [across, deep] of [
      [x, 0],
      [-x, 0],
      [0, z],
      [0, -z],
    ]) {
      lines.line([across, -end, deep], [top * across, end, top * deep]);
      for (const side of shape === "CAPSULE" ? [1, -1] : []) {
        lines.arc([0, side * end, 0], [across, 0, deep], [0, side * x, 0], 1 / 4);
      }
    }
  }
}

/** An empty that is shown as a cube or a sphere encloses a volume. */
export function drawTrigger(lines, { shape, size }) {
  if (shape === "CUBE") lines.box([-size, -size, -size, size, size, size]);
  if (shape === "SPHERE") lines.ellipsoid([size, size, size]);
}

export function drawMarker(lines, { shape, size }, { forward }) {
  if (["NONE", "CUBE", "SPHERE"].includes(shape)) return;
  const [x, y, z] = [
    [forward * size, 0, 0],
    [0, size, 0],
    [0, 0, forward * size],
  ];
  if (shape === "CIRCLE" || shape === "CONE") lines.arc(ORIGIN, x, y);
  if (shape === "CONE")
    [x, y].forEach((side) => lines.strip([side, scaled(z, 2), scaled(side, -1)]));
  if (shape === "CIRCLE" || shape === "CONE") return;
  for (const axis of shape === "SINGLE_ARROW" ? [y] : [x, y, z]) {
    lines.line(shape.includes("ARROW") ? ORIGIN : scaled(axis, -1), axis);
  }
}

export function drawCurves(lines, { curves, points }, { iconSize }) {
  for (const { line } of curves.slice(0, MOST_STRANDS))
    lines.strip(line.map((point) => point.position));
  for (const {
    position: [x, y, z],
    radius,
  } of points.slice(0, MOST_STRANDS)) {
    const half = radius || iconSize / 4;
    lines.line([x - half, y, z], [x + half, y, z]);
    lines.line([x, y - half, z], [x, y + half, z]);
    lines.line([x, y, z - half], [x, y, z + half]);
  }
}

export function drawLight(lines, light, world, { iconSize }) {
  lines.matrix = withoutScale(world);
  const { kind, size, angle, range } = light;
  const [x, y] = [size[0] / 2, size[1] / 2];
  const reach = range || 6 * iconSize;
  if (kind === "RECTANGLE") lines.box([-x, -y, 0, x, y, 0]);
  else if (kind === "ELLIPSE") lines.arc(ORIGIN, [x, 0, 0], [0, y, 0]);
  else lines.ellipsoid(scaled([1, 1, 1], Math.max(light.radius, iconSize / 2)));
  if (kind !== "POINT") lines.line(ORIGIN, [0, 0, reach]);
  else if (range) lines.ellipsoid([range, range, range]);
  if (kind !== "SPOT") return;
  const [rim, depth] = [reach * Math.sin(angle / 2), reach * Math.cos(angle / 2)];
  lines.arc([0, 0, depth], [rim, 0, 0], [0, rim, 0]);
  lines.strip([[rim, 0, depth], ORIGIN, [-rim, 0, depth]]);
  lines.strip([[0, rim, depth], ORIGIN, [0, -rim, depth]]);
}

/** A camera is a pyramid, with a triangle on the side that is up. */
export function drawCamera(lines, { camera }, { usedCamera, iconSize }) {
  if (!camera || camera === usedCamera) return;
  lines.matrix = withoutScale(lines.matrix);
  const depth = 4 * iconSize;
  const scale = camera.kind === "PERSPECTIVE" ? depth : 1;
  const [x, y] = [0, 5].map((at) => scale / Math.abs(camera.projections[at]));
  lines.box([-x, -y, depth, x, y, depth]);
  lines.strip([[-x, -y, depth], ORIGIN, [x, y, depth]]);
  lines.strip([[-x, y, depth], ORIGIN, [x, -y, depth]]);
  lines.strip([
    [-x / 2, y, depth],
    [0, y + x / 2, depth],
    [x / 2, y, depth],
  ]);
}

function withoutScale(matrix) {
  const axes = [0, 1, 2].flatMap((axis) => [...unit(row(matrix, axis)), 0]);
  return Float32Array.of(...axes, ...row(matrix, 3), 1);
}
