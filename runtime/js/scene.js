// An opened file. MIT licence.

import { TABLES } from "./generated/schema.js";
import { PawError, allocate, check, collector, encoded, header } from "./header.js";
import { memory, output, withCopies } from "./header.js";
import { Pose } from "./pose.js";
import { Table } from "./records.js";

/** A file's bytes, and the checked copy of them that the header reads. */
class OpenFile {
  #block;

  constructor(bytes) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.sceneOffset = Math.ceil(bytes.length / 8) * 8;
    this.#block = allocate(this.sceneOffset + header.glue_scene_size());
    collector.register(this, this.#block, this);
    memory(Uint8Array, this.#block, bytes.length).set(bytes);
    try {
      check(header.paw_open(this.sceneAddress, this.#block, bytes.length));
      check(header.paw_check(this.sceneAddress));
    } catch (error) {
      this.close();
      throw error;
    }
    const tables = Object.keys(TABLES).map((name, index) => {
      const locate = (out) => header.glue_table(out, this.sceneAddress, index);
      const [offset, recordSize, count] = output(Uint32Array, 3, [], locate);
      return [name, new Table(this, name, offset, recordSize, count)];
    });
    this.tables = Object.fromEntries(tables);
  }

  get bytesAddress() {
    if (!this.#block) throw new PawError("the scene is closed");
    return this.#block;
  }

  /** The `paw_scene`, which follows the bytes. */
  get sceneAddress() {
    return this.bytesAddress + this.sceneOffset;
  }

  close() {
    if (collector.unregister(this)) header.free(this.#block);
    this.#block = 0;
  }
}

export class Scene {
  /** @param {ArrayBuffer | Uint8Array} source */
  constructor(source) {
    const bytes = ArrayBuffer.isView(source)
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : new Uint8Array(source);
    // Typed arrays on the records need aligned bytes.
    this.file = new OpenFile(bytes.byteOffset % 8 ? bytes.slice() : bytes);
  }

  get bytes() {
    return this.file.bytes;
  }

  get address() {
    return this.file.sceneAddress;
  }

  get info() {
    return this.file.tables.info.at(0);
  }

  findNode(path) {
    return this.#find("nodes", header.paw_find_node, path);
  }

  findCamera(path) {
    return this.#find("cameras", header.paw_find_camera, path);
  }

  findTarget(name) {
    return this.#find("targets", header.paw_find_target, name);
  }

  findClip(name) {
    return this.#find("clips", header.paw_find_clip, name);
  }

  tableSizes() {
    const tables = Object.values(this.file.tables);
    return Object.fromEntries(tables.map((table) => [table.name, table.count * table.recordSize]));
  }

  pose() {
    return new Pose(this);
  }

  close() {
    this.file.close();
  }

  #find(tableName, find, name) {
    const table = this.file.tables[tableName];
    const found = withCopies([encoded(name)], (text) => find(this.address, text) >>> 0);
    const offset = found - this.file.bytesAddress - table.offset;
    return found ? table.at(offset / table.recordSize) : null;
  }
}

for (const [name, { packed, parallelTo }] of Object.entries(TABLES)) {
  if (packed || parallelTo || name === "info") continue;
  Object.defineProperty(Scene.prototype, name, {
    get() {
      return this.file.tables[name].all;
    },
  });
}
