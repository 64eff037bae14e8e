// One file's vertices and indices on the GPU.

import { remember } from "../remember.js";

/** The component type and count of each format, and whether it holds whole numbers. */
const FORMATS = {
  FLOAT32X2: ["FLOAT", 2],
  FLOAT32X3: ["FLOAT", 3],
  FLOAT32X4: ["FLOAT", 4],
  UNORM8X4: ["UNSIGNED_BYTE", 4],
  UNORM16X2: ["UNSIGNED_SHORT", 2],
  UNORM16X4: ["UNSIGNED_SHORT", 4],
  UINT8X4: ["UNSIGNED_BYTE", 4, true],
  UINT16X4: ["UNSIGNED_SHORT", 4, true],
};

/** The attribute locations of the summed morphs, in scene.glsl. */
const [POSITION_DELTA, NORMAL_DELTA] = [12, 13];

/** Uploads blocks of a file as one `buffer`, and gives the `offsets` at which they lie in it. */
function uploadBlocks(gl, kind, blocks) {
  let size = 0;
  const offsets = [];
  for (const { length } of blocks) {
    offsets.push(size);
    size += 4 * Math.ceil(length / 4);
  }
  const bytes = new Uint8Array(size);
  blocks.forEach((block, index) => bytes.set(block, offsets[index]));
  const buffer = gl.createBuffer();
  gl.bindBuffer(kind, buffer);
  gl.bufferData(kind, bytes, gl.STATIC_DRAW);
  return { buffer, offsets };
}

export class Meshes {
  #deltas = new Map();
  #edges = new Map();

  constructor(gl, scene) {
    this.gl = gl;
    const streams = scene.streams.map((stream) => stream.data);
    this.vertices = uploadBlocks(gl, gl.ARRAY_BUFFER, streams);
    const indices = scene.meshes.map((mesh) => mesh.indices);
    this.indices = uploadBlocks(gl, gl.ELEMENT_ARRAY_BUFFER, indices);
  }

  /** Returns where each attribute location reads its stream, or null if it has none. */
  pointers(streams) {
    return streams.map((stream) => {
      if (!stream) return null;
      const [type, count, whole] = FORMATS[stream.format];
      const offset = this.vertices.offsets[stream.index];
      return { type: this.gl[type], count, whole, stride: stream.stride, offset };
    });
  }

  /** Points the attributes at a draw's vertices. `enabled` tracks which of them are switched on. */
  bindVertices(draw, pointers, enabled) {
    const { gl } = this;
    const enable = (location, on) => {
      if (on && !enabled[location]) gl.enableVertexAttribArray(location);
      if (!on && enabled[location]) gl.disableVertexAttribArray(location);
      enabled[location] = on;
    };
    gl.bindBuffer(gl.ARRAY_BUFFER, this.vertices.buffer);
    pointers.forEach((pointer, location) => {
      enable(location, pointer !== null);
      if (!pointer) return;
      const { count, type, stride, offset } = pointer;
      if (pointer.whole) gl.vertexAttribIPointer(location, count, type, stride, offset);
      else gl.vertexAttribPointer(location, count, type, true, stride, offset);
    });
    const morphed = draw.weights.some(Boolean);
    enable(POSITION_DELTA, morphed);
    enable(NORMAL_DELTA, morphed);
    if (!morphed) return;
    this.#bindDeltas(draw);
    gl.vertexAttribPointer(POSITION_DELTA, 3, gl.FLOAT, false, 0, 0);
    gl.vertexAttribPointer(NORMAL_DELTA, 3, gl.FLOAT, false, 0, 12 * draw.mesh.vertexCount);
  }

  drawTriangles({ mesh, firstIndex, indexCount }, instances) {
    const { gl } = this;
    const size = mesh.indexSize;
    const type = size === 2 ? gl.UNSIGNED_SHORT : gl.UNSIGNED_INT;
    const offset = this.indices.offsets[mesh.index] + firstIndex * size;
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.indices.buffer);
    gl.drawElementsInstanced(gl.TRIANGLES, indexCount, type, offset, instances);
  }

  drawEdges({ mesh, firstIndex, indexCount }, instances) {
    const { gl } = this;
    gl.bindBuffer(
      gl.ELEMENT_ARRAY_BUFFER,
      remember(this.#edges, mesh, () => this.#uploadEdges(mesh)),
    );
    gl.drawElementsInstanced(gl.LINES, 2 * indexCount, gl.UNSIGNED_INT, 8 * firstIndex, instances);
  }

  dispose() {
    const deltas = [...this.#deltas.values()].map(({ buffer }) => buffer);
    const buffers = [this.vertices.buffer, this.indices.buffer, ...deltas, ...this.#edges.values()];
    buffers.forEach((buffer) => this.gl.deleteBuffer(buffer));
  }

  /** Morphs are sparse, so they are summed into two dense streams when a weight has changed. */
  #bindDeltas({ node, mesh, weights }) {
    const { gl } = this;
    const deltas = remember(this.#deltas, node, () => ({ buffer: gl.createBuffer(), weights: "" }));
    gl.bindBuffer(gl.ARRAY_BUFFER, deltas.buffer);
    if (deltas.weights === weights.join()) return;
    deltas.weights = weights.join();
    const { positions, normals } = mesh.morphDeltas(weights);
    gl.bufferData(gl.ARRAY_BUFFER, 2 * positions.byteLength, gl.DYNAMIC_DRAW);
    gl.bufferSubData(gl.ARRAY_BUFFER, 0, positions);
    gl.bufferSubData(gl.ARRAY_BUFFER, positions.byteLength, normals);
  }

  #uploadEdges(mesh) {
    const { gl } = this;
    const buffer = gl.createBuffer();
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, edgesOf(mesh.indexArray()), gl.STATIC_DRAW);
    return buffer;
  }
}

/** Returns two indices for each side of each triangle. */
export function edgesOf(corners) {
  const edges = new Uint32Array(2 * corners.length);
  for (let corner = 0; corner < corners.length; corner++) {
    edges[2 * corner] = corners[corner];
    edges[2 * corner + 1] = corners[corner % 3 === 2 ? corner - 2 : corner + 1];
  }
  return edges;
}
