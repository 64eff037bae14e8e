// Binds a mesh's streams and a material's inputs to the slots of scene.glsl, as
// preview/surfaces.py does for the preview.

import { MATERIAL_INPUTS } from "southpaw";
import { remember } from "../remember.js";
import { Block } from "./programs.js";

export const MAP_SLOTS = 12;
const UV_SETS = 4;

/** The position, normal, tangent, colour and weights of a mesh without them. The rest are zero. */
const ABSENT = [
  [0, 0, 0, 0],
  [0, 1, 0, 0],
  [0, 0, 0, 0],
  [1, 1, 1, 1],
  [1, 0, 0, 0],
];
const ZERO = [0, 0, 0, 0];

const CHANNELS = {
  RGB: ZERO,
  RED: [1, 0, 0, 0],
  GREEN: [0, 1, 0, 0],
  BLUE: [0, 0, 1, 0],
  ALPHA: [0, 0, 0, 1],
  LUMINANCE: [0.2126, 0.7152, 0.0722, 0],
};

/** The inputs that need the longer shader when they are not zero. */
const LAYERS = ["coat", "sheen", "anisotropy", "thin_film_thickness"];

/** The materials of one file, in its pose. */
export class Surfaces {
  #looks = new Map();
  #bindings = new Map();
  #blocks = new Map();

  /** @param {Map<any, WebGLTexture>} textures Those of the images that could be loaded. */
  constructor(gl, layout, pose, meshes, textures) {
    this.gl = gl;
    this.layout = layout;
    this.pose = pose;
    this.meshes = meshes;
    this.textures = textures;
  }

  /** Returns a material's inputs and maps in the pose, and how it has to be drawn. */
  look(material) {
    return remember(this.#looks, material, () => this.#readLook(material));
  }

  /** Returns the attribute `pointers`, the `look` and the uniform `block` of a draw. */
  binding(draw) {
    const { mesh, material, skin } = draw;
    const key = `${mesh.index} ${material.index} ${Boolean(skin)}`;
    const binding = remember(this.#bindings, key, () => this.#bind(draw));
    const look = this.look(material);
    if (binding.block.look !== look) this.#fill(binding.block, look);
    return binding;
  }

  /** Forgets the inputs that were read from the pose, after a clip has changed some. */
  refresh() {
    this.#looks.clear();
  }

  dispose() {
    this.#blocks.forEach(({ buffer }) => this.gl.deleteBuffer(buffer));
  }

  #readLook(material) {
    const maps = [];
    const inputs = MATERIAL_INPUTS.map(({ name }) => {
      const { map: texture } = material.input(name);
      const value = this.pose.value(material, name);
      const factor = typeof value === "number" ? [value, value, value] : value;
      if (!this.textures.has(texture?.image) || maps.length === MAP_SLOTS)
        return { factor, map: 0 };
      const transform = this.pose.value(material, `${name}_transform`);
      return { factor, map: maps.push({ texture, transform }) };
    });
    const isOn = (name) => this.pose.value(material, name) > 0;
    const blends = material.alphaMode === "BLEND" || isOn("transmission");
    const { cullBackFaces: cull, tangentSet, colorSet } = material;
    return { inputs, maps, blends, layered: LAYERS.some(isOn), cull, tangentSet, colorSet };
  }

  /** Meshes whose streams are decoded alike share a block. */
  #bind({ mesh, material, skin }) {
    const own = mesh.streams;
    const all = (semantic) => own.filter((stream) => stream.semantic === semantic);
    const find = (semantic, name) => all(semantic).find((stream) => !name || stream.name === name);
    const [weights, joints] = skin ? [all("WEIGHTS"), all("JOINTS")] : [[], []];
    const { maps, tangentSet, colorSet } = this.look(material);
    const mapUvs = maps.map(({ texture }) => find("UV", texture.uvSet));
    const uvs = maps.length ? [...new Set(mapUvs)].slice(0, UV_SETS) : [find("UV", "")];
    const uvSets = mapUvs.map((stream) => Math.max(uvs.indexOf(stream), 0));
    const decoded = [
      ...[own[0], find("NORMAL", ""), find("TANGENT", tangentSet), find("COLOR", colorSet)],
      ...[weights[0], weights[1], uvs[0], uvs[1], uvs[2], uvs[3]],
    ];
    const key = `${material.index} ${uvSets} ${decoded.map(decodingKey)}`;
    const make = () => ({ buffer: this.gl.createBuffer(), material, decoded, uvSets, look: null });
    const pointers = this.meshes.pointers([...decoded, joints[0], joints[1]]);
    return { pointers, block: remember(this.#blocks, key, make) };
  }

  #fill(block, look) {
    const { gl } = this;
    const { material, decoded, uvSets } = block;
    const [, normal, tangent, color] = decoded;
    const maps = look.maps.map(({ texture, transform }, slot) => ({
      to_u: [transform[0], transform[2], transform[4]],
      to_v: [transform[1], transform[3], transform[5]],
      uv_set: uvSets[slot],
      border: texture.wrap === "BORDER",
      channel: CHANNELS[texture.channel],
      two_channels: texture.image.compression === "BC5",
    }));
    const { bytes } = new Block(this.layout).set({
      scale: decoded.flatMap((stream) => [...(stream?.scale ?? ZERO)]),
      offset: decoded.flatMap((stream, slot) => [...(stream?.offset ?? ABSENT[slot] ?? ZERO)]),
      folded_normal: normal?.mapping === "OCTAHEDRAL",
      folded_tangent: tangent?.mapping === "OCTAHEDRAL",
      srgb_color: color?.colorSpace === "SRGB",
      maps,
      inputs: look.inputs,
      alpha_cutoff: material.alphaMode === "MASK" ? material.alphaCutoff : -1e30,
      blends_alpha: material.alphaMode === "BLEND",
      unlit: material.unlit,
      vertex_color: material.vertexColor,
      vertex_alpha: material.vertexAlpha,
      vertex_emission: material.vertexEmission,
    });
    gl.bindBuffer(gl.UNIFORM_BUFFER, block.buffer);
    gl.bufferData(gl.UNIFORM_BUFFER, bytes, gl.DYNAMIC_DRAW);
    block.look = look;
    block.isPlain = !color && normal?.mapping !== "OCTAHEDRAL";
  }
}

/** Float streams are stored as they are meant, so only the others differ in how they decode. */
function decodingKey(stream) {
  if (!stream) return "";
  const range = stream.format.startsWith("FLOAT") ? "" : `${stream.scale} ${stream.offset}`;
  return `${stream.mapping} ${stream.colorSpace} ${range}`;
}
