// Loads, poses and projects .paw files, in browsers and Node. MIT licence.
//
// Left-handed: +X right, +Y up, +Z forward. Metres, radians, seconds. A matrix is 16 floats, row by
// row, for row vectors: clip = v * world * view * projection.

import type { Camera, Clip, Info, Light, Material, Mesh, Node } from "./generated/schema.js";
import type { Scatter, Semantic, Skin, Tables, Target } from "./generated/schema.js";

export * from "./generated/schema.js";

type Numbers = ArrayLike<number>;

/** A file is damaged, or an argument is out of range. The message is that of southpaw.h. */
export class PawError extends Error {}

/** Checks a whole file, or throws a PawError. The bytes must stay as they are. */
export function open(bytes: ArrayBuffer | Uint8Array): Scene;

/** An opened file, with an array of records for each table. */
export interface Scene extends Tables {
  readonly bytes: Uint8Array;
  readonly info: Info;
  /** Finds a node by name, or by a path such as "Hero/hand.L" that may leave out ancestors. */
  findNode(path: string): Node | null;
  findCamera(path: string): Camera | null;
  findTarget(name: string): Target | null;
  findClip(name: string): Clip | null;
  /** Returns the bytes that each table takes, without the bulk data that it points to. */
  tableSizes(): { [table: string]: number };
  /** Makes a pose that starts as the stored one. Keep it from frame to frame. */
  pose(): Pose;
  /** Frees the header's copy of the file now. Otherwise the garbage collector does. */
  close(): void;
}

/** What a pose holds for each node. The last three are of its camera and its light. */
export interface NodeParts {
  translation: Numbers;
  /** x, y, z, w. */
  rotation: Numbers;
  scale: Numbers;
  /** The node is drawn from 0.5 up. */
  visible: number;
  lens: number;
  color: Numbers;
  power: number;
}

/** A scene at one moment. Every method that changes it also brings `world` up to date. */
export interface Pose {
  readonly scene: Scene;
  /** 16 floats for each node. */
  readonly world: Float32Array;
  /** Goes back to the scene as it stood when it was exported. */
  reset(): this;
  /** Takes a clip at a time, or with null the rest pose. Another file's clip matches by name. */
  sample(clip: Clip | null, seconds?: number): this;
  /** Takes the pose that is `share` of the way between two others. */
  blend(from: Pose, to: Pose, share: number): this;
  get<Part extends keyof NodeParts>(node: Node, part: Part): NodeParts[Part];
  set<Part extends keyof NodeParts>(node: Node, part: Part, value: NodeParts[Part]): this;
  /** Returns a node's part of `world`. */
  worldMatrix(node: Node): Float32Array;
  /** Returns one weight for each morph of the node's mesh. You may write to them. */
  morphWeights(node: Node): Float32Array;
  /** Returns 16 floats for each joint of the node's skin, from its mesh into the world. */
  skinningMatrices(node: Node): Float32Array;
  /** Returns the least and the greatest corner of a box in the world that holds the posed mesh. */
  bounds(node: Node): Float32Array;
  /**
   * Returns a material's input, such as "roughness" or "base_color_transform", the scene's
   * "world_color", or a custom property that holds numbers.
   */
  value(
    owner: Info | Node | Material | Light | Mesh | Camera,
    name: string,
  ): number | Float32Array;
  /** Lists all that is drawn, at a level of detail or the coarsest that a mesh has. */
  draws(lod?: number): Draw[];
}

/** One draw call: a submesh of a node or of a scatter. */
export interface Draw {
  node: Node;
  scatter: Scatter | null;
  mesh: Mesh;
  material: Material;
  /** If there is one, skinning matrices take the place of `world`. */
  skin: Skin | null;
  firstIndex: number;
  indexCount: number;
  /** Whether to flip the front face. */
  mirrored: boolean;
  world: Float32Array;
  /** Matrices to apply before `world`. Without a scatter there is one identity. */
  instances: Float32Array;
  /** One for each morph of the mesh; none in a scatter. */
  weights: Float32Array;
}

declare module "./generated/schema.js" {
  interface Mesh {
    /** Finds a stream by name, or without one the default stream of the semantic. */
    stream(semantic: Semantic, name?: string): Stream | null;
    /** Returns `indices` as numbers. */
    indexArray(): Uint16Array | Uint32Array;
    /** Sums the weighted morphs, as three floats to add to each position and each normal. */
    morphDeltas(weights: Numbers): { positions: Float32Array; normals: Float32Array };
  }

  interface Material {
    /** Gives one input's stored factor and texture, or its default. */
    input(name: InputName): { factor: Float32Array; map: Texture | null };
  }

  interface Curve {
    /** Gives the place at a distance along the curve, in its node's space. */
    follow(distance: number): {
      position: Float32Array;
      direction: Float32Array;
      tilt: number;
      radius: number;
    };
  }

  interface Clip {
    /** Gives the travel between two times. Multiply it by a placement to get the next one. */
    rootMotion(start: number, end: number, loop?: boolean): Float32Array;
  }

  interface Stream {
    /** Returns four floats for each vertex, whether the stream is compact or not. */
    decode(): Float32Array;
  }
}

export interface DepthOptions {
  reversedZ?: boolean;
  infiniteFar?: boolean;
}

export function perspective(
  target: Target,
  fovY: number,
  aspect: number,
  near: number,
  far: number,
  options?: DepthOptions,
): Float32Array;

export function orthographic(
  target: Target,
  width: number,
  height: number,
  near: number,
  far: number,
  options?: DepthOptions,
): Float32Array;

/** `aspect` and `lens` are the camera's own unless you give them. */
export function cameraProjection(
  camera: Camera,
  target: Target,
  options?: DepthOptions & { aspect?: number; lens?: number },
): Float32Array;

export function lookAt(eye: Numbers, point: Numbers, up?: Numbers): Float32Array;

/** Returns the view matrix of a camera with this world matrix. */
export function viewMatrix(world: Numbers): Float32Array;

/** Returns the matrix that applies `first` and then `second`. */
export function multiply(first: Numbers, second: Numbers): Float32Array;

/** Tells whether any of a box may be seen, given the matrix as it is before `uploadMatrix`. */
export function inFrustum(bounds: Numbers, viewProjection: Numbers, target: Target): boolean;

/** Copies a matrix for a shader that multiplies in this order. Upload it with no transpose. */
export function uploadMatrix(
  matrix: Numbers,
  target: Target,
  order?: "v * M" | "M * v",
): Float32Array;
