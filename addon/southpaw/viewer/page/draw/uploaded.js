// A model on the GPU: its buffers, textures and materials, and the batches of its pose.

import { resolvePath } from "../sources.js";
import { Batches, PALETTE_ROW } from "./batches.js";
import { lightRows, placedLights } from "./lights.js";
import { Meshes } from "./meshes.js";
import { remember } from "../remember.js";
import { Surfaces } from "./surfaces.js";
import { newTexture, uploadImage } from "./textures.js";

export class UploadedModel {
  /** For each part, its `meshes` and `surfaces`. */
  parts = new Map();

  /** For each image that could be loaded, its texture. */
  textures = new Map();

  /** An image that cannot be loaded is left out, and noted among the model's problems. */
  static async from({ gl, shaders }, model) {
    const uploaded = new UploadedModel(gl, model);
    const shared = new Map();
    for (const part of model.parts.values()) {
      const load = (image) => uploaded.#loadImage(part, image, shared);
      await Promise.all(part.scene.images.map(load));
      const meshes = new Meshes(gl, part.scene);
      const surfaces = new Surfaces(gl, shaders.surface, part.pose, meshes, uploaded.textures);
      uploaded.parts.set(part, { meshes, surfaces });
    }
    uploaded.update();
    return uploaded;
  }

  constructor(gl, model) {
    this.gl = gl;
    this.model = model;
    this.palette = newTexture(gl);
  }

  /** Follows the model's pose, at a level of detail. */
  update(lod = 0) {
    const { gl, model } = this;
    for (const [{ scene }, { surfaces }] of this.parts)
      if (scene.valueTracks.length) surfaces.refresh();
    const blends = (part, material) => this.parts.get(part).surfaces.look(material).blends;
    this.placements = model.placements();
    this.batches = new Batches(this.placements, lod, blends);
    this.lights = placedLights(this.placements);
    this.lightRows = this.lights.map(lightRows);
    const { palette } = this.batches;
    const size = [4 * PALETTE_ROW, palette.length / 16 / PALETTE_ROW];
    gl.bindTexture(gl.TEXTURE_2D, this.palette);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, ...size, 0, gl.RGBA, gl.FLOAT, palette);
  }

  dispose() {
    for (const { meshes, surfaces } of this.parts.values()) {
      meshes.dispose();
      surfaces.dispose();
    }
    [this.palette, ...this.textures.values()].forEach((texture) => this.gl.deleteTexture(texture));
  }

  /** Prefabs that share an image's file share its texture too. */
  async #loadImage(part, image, shared) {
    const path = image.path && resolvePath(part.path, image.path);
    const upload = async () => {
      return uploadImage(this.gl, image, path ? await this.model.source.read(path) : image.data);
    };
    try {
      const key = path ? `${image.colorSpace} ${path}` : image;
      this.textures.set(image, await remember(shared, key, upload));
    } catch (error) {
      const reason = error.message.replace(/\.$/, "");
      this.model.problems.add(`The image ${path || image.name} is left out: ${reason}.`);
    }
  }
}
