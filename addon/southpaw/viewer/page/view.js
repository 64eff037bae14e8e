// Where the picture is taken from: a turntable around a point, or one of the file's cameras.

import { cameraProjection, orthographic, perspective, viewMatrix } from "southpaw";
import { centreOf, clamp, cornersOf, cross, dot, length, plus } from "./geometry.js";
import { radiusOf, row, scaled, unit } from "./geometry.js";

/** The tangent of half the field of view, across the shorter side of the picture. */
const DEFAULT_SLOPE = 0.3;
const FRAMING_MARGIN = 1.15;

/** The share of the picture that a camera's own frame fills. */
const CAMERA_FILL = 0.94;

/** Returns the file's own projection, unless a clip has changed the lens. */
export function projectionOf(camera, pose, target, reversedZ = false) {
  const lens = pose.get(camera.node, "lens");
  if (lens !== camera.lens || reversedZ)
    return cameraProjection(camera, target, { lens, reversedZ });
  return camera.projections.slice(16 * target.index, 16 * target.index + 16);
}

/** Returns what the renderer needs to draw a camera's own picture. */
export function throughCamera(camera, pose, target, reversedZ = false) {
  const world = pose.worldMatrix(camera.node);
  return {
    world,
    view: viewMatrix(world),
    projection: projectionOf(camera, pose, target, reversedZ),
  };
}

export class View {
  centre = [0, 0, 0];
  distance = 10;
  yaw = 0;
  pitch = 0;
  slope = DEFAULT_SLOPE;
  isOrthographic = false;

  /** The camera that is looked through, or null for the turntable. */
  camera = null;

  /** Turns to a direction, with angles in radians from Blender's front view. */
  face(scene, yaw, pitch) {
    this.yaw = yaw + (scene.info.forward === "POSITIVE_Y" ? 0 : Math.PI);
    this.pitch = pitch;
  }

  orbit(yaw, pitch) {
    this.yaw += yaw;
    this.pitch = clamp(this.pitch + pitch, -Math.PI / 2, Math.PI / 2);
  }

  /** Moves the scene right and up, by shares of the picture's shorter side. */
  pan(across, upward) {
    const { right, up } = this.#axes();
    const span = 2 * this.slope * this.distance;
    this.centre = plus(plus(this.centre, right, -across * span), up, -upward * span);
  }

  zoom(factor) {
    this.distance = clamp(this.distance * factor, 1e-6, 1e12);
  }

  /** Moves so that a box just fits into the picture. */
  frame(box, aspect) {
    const { right, up, forward } = this.#axes();
    this.centre = centreOf(box);
    this.slope = DEFAULT_SLOPE;
    const [slopeX, slopeY] = this.#slopes(aspect);
    const needed = cornersOf(box).map((corner) => {
      const offset = plus(corner, this.centre, -1);
      const across = Math.abs(dot(offset, right)) / slopeX;
      const upward = Math.abs(dot(offset, up)) / slopeY;
      return FRAMING_MARGIN * Math.max(across, upward) - dot(offset, forward);
    });
    if (radiusOf(box) > 0) this.distance = Math.max(...needed, 1.2 * radiusOf(box));
  }

  /** Puts the turntable where the camera stands, turning around the depth of the scene's middle. */
  leaveCamera(pose, target, bounds, aspect) {
    if (!this.camera) return;
    const { world, projection } = this.viewpoint(pose, target, bounds, aspect);
    const [eye, forward] = [row(world, 3), unit(row(world, 2))];
    const right = unit(row(world, 0));
    const slope = 1 / Math.max(Math.abs(projection[0]), Math.abs(projection[5]));
    this.isOrthographic = this.camera.kind === "ORTHOGRAPHIC";
    this.slope = this.isOrthographic ? DEFAULT_SLOPE : slope;
    const depth = Math.max(dot(plus(centreOf(bounds), eye, -1), forward), radiusOf(bounds) / 10);
    this.centre = plus(eye, forward, depth || 1);
    this.distance = this.isOrthographic ? slope / DEFAULT_SLOPE : depth || 1;
    this.pitch = Math.asin(clamp(-forward[1], -1, 1));
    const vertical = Math.abs(forward[1]) > 0.999;
    this.yaw = vertical ? Math.atan2(-right[2], right[0]) : Math.atan2(forward[0], forward[2]);
    // A lens shift becomes a pan.
    const shift = projection.subarray(this.isOrthographic ? 12 : 8);
    this.pan(shift[0] / projection[0] / (2 * slope), shift[1] / projection[5] / (2 * slope));
    this.camera = null;
  }

  /** Returns the shares of the picture's width and height that the camera's own frame takes. */
  cameraFrame(aspect) {
    const ratio = this.camera.aspect / aspect;
    return [CAMERA_FILL * Math.min(ratio, 1), CAMERA_FILL * Math.min(1 / ratio, 1)];
  }

  /** Returns the eye's `world`, `view` and `projection`, with `bounds` inside the depth range. */
  viewpoint(pose, target, bounds, aspect, reversedZ = false) {
    if (this.camera) {
      const viewpoint = throughCamera(this.camera, pose, target, reversedZ);
      const shares = this.cameraFrame(aspect);
      const projection = viewpoint.projection.map((value, at) => value * (shares[at % 4] ?? 1));
      return { ...viewpoint, projection };
    }
    const { right, up, forward } = this.#axes();
    const eye = plus(this.centre, forward, -this.distance);
    const world = Float32Array.of(...right, 0, ...up, 0, ...forward, 0, ...eye, 1);
    const far = length(plus(centreOf(bounds), eye, -1)) + 2 * radiusOf(bounds) + 8 * this.distance;
    const slopes = this.#slopes(aspect);
    const [width, height] = scaled([...slopes, 0], 2 * this.distance);
    const field = 2 * Math.atan(slopes[1]);
    const projection = this.isOrthographic
      ? orthographic(target, width, height, -far, far, { reversedZ })
      : perspective(target, field, aspect, this.distance / 100, far, { reversedZ });
    return { world, view: viewMatrix(world), projection };
  }

  #slopes(aspect) {
    return [this.slope * Math.max(aspect, 1), this.slope / Math.min(aspect, 1)];
  }

  #axes() {
    const [level, sine, cosine] = [Math.cos(this.pitch), Math.sin(this.yaw), Math.cos(this.yaw)];
    const forward = [sine * level, -Math.sin(this.pitch), cosine * level];
    const right = [cosine, 0, -sine];
    return { right, up: cross(forward, right), forward };
  }
}
