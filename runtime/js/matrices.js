// The header's matrix functions. A matrix is 16 floats, row by row, for row vectors. MIT licence.

import { check, header, output, withCopies } from "./header.js";

const floats = (numbers) => Float32Array.from(numbers);
const matrixFrom = (inputs, write) => output(Float32Array, 16, inputs.map(floats), write);

/** Returns the `options` argument of the header's projections. */
const projectionBits = ({ reversedZ = false, infiniteFar = false }) =>
  +reversedZ + 2 * +infiniteFar;

export function perspective(target, fovY, aspect, near, far, options = {}) {
  const bits = projectionBits(options);
  return matrixFrom([], (out) => {
    check(header.paw_perspective(out, target.address, fovY, aspect, near, far, bits));
  });
}

export function orthographic(target, width, height, near, far, options = {}) {
  const bits = projectionBits(options);
  return matrixFrom([], (out) => {
    check(header.paw_orthographic(out, target.address, width, height, near, far, bits));
  });
}

export function cameraProjection(camera, target, options = {}) {
  const { aspect = 0, lens = camera.lens } = options;
  const bits = projectionBits(options);
  return matrixFrom([], (out) => {
    check(header.glue_camera_projection(out, camera.address, target.address, aspect, bits, lens));
  });
}

export function lookAt(eye, point, up = [0, 1, 0]) {
  return matrixFrom([eye, point, up], (...addresses) => check(header.paw_look_at(...addresses)));
}

export function viewMatrix(world) {
  return matrixFrom([world], header.paw_view_matrix);
}

export function multiply(first, second) {
  return matrixFrom([first, second], header.paw_multiply);
}

export function inFrustum(bounds, viewProjection, target) {
  return withCopies([bounds, viewProjection].map(floats), (box, matrix) => {
    return header.paw_in_frustum(box, matrix, target.address) !== 0;
  });
}

export function uploadMatrix(matrix, target, order = "v * M") {
  return matrixFrom([matrix], (out, source) => {
    header.paw_upload_matrix(out, source, target.address, +(order === "M * v"));
  });
}
