// What records offer besides their fields. MIT licence.

import { ENUMS } from "./generated/schema.js";
import { PawError, header, memory, output, withCopies } from "./header.js";
import { CLASSES } from "./records.js";

const METHODS = {
  meshes: {
    stream(semantic, name = "") {
      const fits = (stream) => stream.semantic === semantic && (!name || stream.name === name);
      return this.streams.find(fits) ?? null;
    },

    indexArray() {
      const Type = this.indexSize === 2 ? Uint16Array : Uint32Array;
      return new Type(this.indices.buffer, this.indices.byteOffset, this.indexCount);
    },

    morphDeltas(weights) {
      const length = 3 * this.vertexCount;
      const allWeights = Float32Array.from(this.morphs, (_, index) => weights[index] ?? 0);
      return withCopies([4 * length, 4 * length, allWeights], (positions, normals, shares) => {
        const scene = this.table.file.sceneAddress;
        header.paw_apply_morphs(positions, normals, scene, this.address, shares);
        const copy = (address) => memory(Float32Array, address, length).slice();
        return { positions: copy(positions), normals: copy(normals) };
      });
    },
  },

  materials: {
    input(name) {
      const kind = ENUMS.InputKind.indexOf(name.toUpperCase());
      if (kind < 0) throw new PawError(`a material has no input named ${name}`);
      const { sceneAddress, tables } = this.table.file;
      const words = output(Uint32Array, 4, [], (out) => {
        header.glue_material_input(out, sceneAddress, this.address, kind);
      });
      return { factor: new Float32Array(words.buffer, 0, 3), map: tables.textures.at(words[3]) };
    },
  },

  curves: {
    follow(distance) {
      const found = output(Float32Array, 8, [], (out) => {
        header.glue_follow_curve(out, this.table.file.sceneAddress, this.address, distance);
      });
      const [tilt, radius] = found.subarray(6);
      return { position: found.subarray(0, 3), direction: found.subarray(3, 6), tilt, radius };
    },
  },

  clips: {
    rootMotion(start, end, loop = this.loops) {
      return output(Float32Array, 16, [], (out) => {
        header.paw_travel(out, this.table.file.sceneAddress, this.address, 0, start, end, +loop, 1);
      });
    },
  },

  streams: {
    decode() {
      const count = this.data.length / this.stride;
      return output(Float32Array, 4 * count, [], (out) => {
        header.glue_decode(out, this.table.file.sceneAddress, this.address, count);
      });
    },
  },
};

for (const [table, methods] of Object.entries(METHODS)) {
  for (const [name, method] of Object.entries(Object.getOwnPropertyDescriptors(methods))) {
    Object.defineProperty(CLASSES[table].prototype, name, { ...method, enumerable: false });
  }
}
