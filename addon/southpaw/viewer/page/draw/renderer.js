// Draws an uploaded model with WebGL 2, taking every convention from the file's `gles` target.
//
// A shot says what to draw: the `width` and `height`, the eye's `world`, `view` and `projection`,
// what to `show`, and optionally `exposure`, `studio` light, `samples`, `reversedZ`, and the
// `lines` of the overlays and of the selection.

import { inFrustum, multiply, uploadMatrix } from "southpaw";
import { IDENTITY, centreOf, dot, isMirrored, row, scaled } from "../geometry.js";
import { Device } from "./device.js";
import { brightest, studioLighting } from "./lights.js";
import { LinePainter } from "./line_painter.js";
import { Block } from "./programs.js";
import { MAP_SLOTS } from "./surfaces.js";
import { RenderTarget } from "./targets.js";

/** Texture units after those of the maps, and the bindings of the two uniform blocks. */
const [ENVIRONMENT, PALETTE] = [MAP_SLOTS, MAP_SLOTS + 1];
const [FRAME, SURFACE] = [0, 1];
const JOINT_LOCATIONS = [10, 11];

const SHORTEST_PROGRAM = { IS_SKY: 0, MAP_COUNT: 0, SKINNED: 0, LAYERED: 0, PLAIN_VERTICES: 1 };

/** Linear colours. */
const BACKDROP = [0.022, 0.024, 0.028];
const WIRE = [0.42, 0.46, 0.52];

export class Renderer {
  constructor(canvas, shaders) {
    this.device = new Device(canvas, shaders);
    const { gl } = this.device;
    this.gl = gl;
    this.shaders = shaders;
    this.picture = new RenderTarget(gl);
    this.entries = new RenderTarget(gl);
    this.linePainters = [new LinePainter(this.device), new LinePainter(this.device)];
    this.frameBlock = gl.createBuffer();
    this.skyBlock = gl.createBuffer();
    gl.bindBuffer(gl.UNIFORM_BUFFER, this.skyBlock);
    const sky = new Block(shaders.surface);
    gl.bufferData(gl.UNIFORM_BUFFER, sky.bytes, gl.STATIC_DRAW);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.polygonOffset(1, 1);
    JOINT_LOCATIONS.forEach((location) => gl.vertexAttribI4ui(location, 0, 0, 0, 0));
  }

  /** Draws into `picture`. Its alpha says where the model is. */
  draw(uploaded, shot) {
    const { gl, picture } = this;
    const { list } = uploaded.batches;
    const format = isLinear(shot) ? gl.SRGB8_ALPHA8 : gl.RGBA8;
    picture.bind(shot.width, shot.height, format, shot.samples);
    const environment = shot.studio
      ? null
      : uploaded.textures.get(uploaded.model.scene.info.environment);
    const pass = this.#begin(uploaded, shot, environment);
    if (shot.show === "LIT") this.#drawLit(pass, list);
    else if (shot.show === "WIREFRAME") this.#drawWireframe(pass, list);
    else this.#submit(pass, list);
    const viewProjection = uploadMatrix(multiply(shot.view, shot.projection), pass.target);
    for (const [index, lines] of (shot.lines ?? []).entries()) {
      if (lines.count) this.linePainters[index].paint(lines, viewProjection);
    }
    picture.resolve();
  }

  /** Copies `picture` to the canvas, with an outline around a set of nodes. */
  present(uploaded, shot, selected) {
    const { gl } = this;
    const outlined = selected.size ? uploaded.batches.only(({ owner }) => selected.has(owner)) : [];
    if (outlined.length) this.#drawEntries(uploaded, shot, outlined);
    const defines = { ENCODED: isLinear(shot), OUTLINED: outlined.length > 0 };
    const { uniform } = this.device.use("screen", defines);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    [gl.DEPTH_TEST, gl.BLEND, gl.CULL_FACE].forEach((feature) => gl.disable(feature));
    this.device.bindTexture(0, this.picture.texture);
    this.device.bindTexture(1, outlined.length ? this.entries.texture : this.device.white);
    gl.uniform1i(uniform("selection"), 1);
    gl.uniform1i(uniform("outline_width"), Math.round(1.5 * devicePixelRatio));
    this.device.drawCoveringTriangle();
    // A texture must not stay bound while it is drawn to.
    [0, 1].forEach((unit) => this.device.bindTexture(unit, this.device.white));
  }

  /** Returns the node that is drawn at a pixel, counted from the top left, or null. */
  pick(uploaded, shot, x, y) {
    const { width, height } = shot;
    const zoom = IDENTITY.slice();
    zoom.set([width, 0, 0, 0, 0, height]);
    zoom.set([width - 2 * x - 1, 2 * y + 1 - height], 12);
    const projection = multiply(shot.projection, zoom);
    const [ray, target] = [
      multiply(shot.view, projection),
      uploaded.model.scene.findTarget("gles"),
    ];
    const near = uploaded.batches.only(({ bounds }) => inFrustum(bounds, ray, target));
    this.#drawEntries(uploaded, { ...shot, projection, width: 1, height: 1 }, near);
    const [low, middle, high] = this.entries.read();
    return uploaded.batches.ownerOf(low + 256 * middle + 65536 * high - 1);
  }

  #drawEntries(uploaded, shot, batches) {
    this.entries.bind(shot.width, shot.height, this.gl.RGBA8);
    this.#submit(this.#begin(uploaded, { ...shot, show: "ENTRY" }, null), batches);
  }

  /** Sets what all draws share: the frame's block, the lights and the environment. */
  #setFrame(uploaded, shot, target, environment) {
    const { gl } = this;
    const { scene, pose } = uploaded.model;
    const { show, exposure = 1 } = shot;
    const eye = row(shot.world, 3);
    const worldColor = pose.value(scene.info, "world_color");
    const own = { ambient: worldColor, lights: brightest(uploaded.lightRows, eye) };
    const { ambient, lights } = shot.studio ? studioLighting(shot.world) : own;
    const { environmentMatrix, environment: skyImage } = scene.info;
    const toSky = IDENTITY.slice();
    [0, 1, 2].forEach((at) => toSky.set(environmentMatrix.subarray(3 * at, 3 * at + 3), 4 * at));
    const frame = new Block(this.shaders.frame).set({
      view: uploadMatrix(shot.view, target),
      projection: uploadMatrix(shot.projection, target),
      to_sky: uploadMatrix(toSky, target),
      eye,
      exposure,
      ambient: show === "WIREFRAME" ? WIRE : ambient,
      sky_levels: environment ? Math.max(Math.ceil(Math.log2(skyImage.width / 4)), 1) : 0,
      depth_range: target.depthRange,
      light_count: lights.length,
    });
    gl.bindBufferBase(gl.UNIFORM_BUFFER, FRAME, this.frameBlock);
    gl.bufferData(gl.UNIFORM_BUFFER, frame.bytes, gl.DYNAMIC_DRAW);
    gl.bindTexture(gl.TEXTURE_2D, uploaded.palette);
    const rows = Float32Array.from(lights.flat());
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, rows.length / 4, 1, gl.RGBA, gl.FLOAT, rows);
    this.device.bindTexture(PALETTE, uploaded.palette);
    this.device.bindTexture(ENVIRONMENT, environment ?? this.device.white, "REPEAT");
  }

  /** Clears the target, and returns the state that the draws of one pass share. */
  #begin(uploaded, shot, environment) {
    const { gl } = this;
    const { scene, pose } = uploaded.model;
    const target = scene.findTarget("gles");
    const { show, exposure = 1, reversedZ = false } = shot;
    this.#setFrame(uploaded, shot, target, environment);
    const lit = scaled(pose.value(scene.info, "world_color"), environment ? 0 : exposure);
    const backdrop = isLinear(shot) ? BACKDROP : BACKDROP.map((light) => light ** (1 / 2.1));
    const background = show === "LIT" && !shot.studio ? lit : backdrop;
    gl.depthMask(true);
    gl.clearBufferfv(gl.COLOR, 0, show === "ENTRY" ? [0, 0, 0, 0] : [...background, 0]);
    gl.clearBufferfv(gl.DEPTH, 0, [reversedZ ? 0 : 1]);
    gl.enable(gl.DEPTH_TEST);
    gl.disable(gl.BLEND);
    gl.depthFunc(reversedZ ? gl.GREATER : gl.LESS);
    const clockwise = (target.frontFace === "CLOCKWISE") !== isMirrored(shot.view);
    return { uploaded, shot, target, clockwise, environment, blending: false, edges: false };
  }

  /** Solid surfaces come first, and then blended ones from far to near. */
  #drawLit(pass, batches) {
    const { gl } = this;
    const { view } = pass.shot;
    if (pass.environment) {
      gl.disable(gl.DEPTH_TEST);
      gl.disable(gl.CULL_FACE);
      this.#useScene(pass, { IS_SKY: true });
      gl.bindBufferBase(gl.UNIFORM_BUFFER, SURFACE, this.skyBlock);
      this.device.drawCoveringTriangle();
      gl.enable(gl.DEPTH_TEST);
    }
    this.#submit(pass, batches);
    const forward = [view[2], view[6], view[10]];
    const depth = (batch) => dot(centreOf(batch.members[0].bounds), forward);
    const blended = batches.filter((batch) => batch.blends);
    blended.sort((first, second) => depth(second) - depth(first));
    gl.enable(gl.BLEND);
    gl.depthMask(false);
    this.#submit({ ...pass, blending: true }, blended);
  }

  /** The surfaces only hide the edges behind them. */
  #drawWireframe(pass, batches) {
    const { gl } = this;
    gl.colorMask(false, false, false, false);
    gl.enable(gl.POLYGON_OFFSET_FILL);
    this.#submit(pass, batches);
    gl.disable(gl.POLYGON_OFFSET_FILL);
    gl.colorMask(true, true, true, true);
    this.#submit({ ...pass, edges: true }, batches);
  }

  #submit(pass, batches) {
    const { gl } = this;
    const last = { block: null, skinned: null, clockwise: null, uniform: null };
    for (const { part, draw, mirrored, first, instances } of batches) {
      const { meshes, surfaces } = pass.uploaded.parts.get(part);
      const { pointers, block } = surfaces.binding(draw);
      const [skinned, clockwise] = [Boolean(draw.skin), pass.clockwise !== mirrored];
      if (block !== last.block || skinned !== last.skinned) {
        last.uniform = this.#useSurface(pass, block, skinned);
      }
      if (clockwise !== last.clockwise) gl.frontFace(clockwise ? gl.CW : gl.CCW);
      Object.assign(last, { block, skinned, clockwise });
      gl.uniform1i(last.uniform("first_matrix"), first);
      meshes.bindVertices(draw, pointers, this.device.enabled);
      if (pass.edges) meshes.drawEdges(draw, instances);
      else meshes.drawTriangles(draw, instances);
    }
  }

  #useSurface(pass, { look, buffer, isPlain }, skinned) {
    const { gl } = this;
    const { uploaded, blending } = pass;
    const { uniform } = this.#useScene(pass, {
      MAP_COUNT: look.maps.length,
      SKINNED: skinned,
      LAYERED: look.layered,
      PLAIN_VERTICES: isPlain,
    });
    gl.uniform1i(uniform("blending"), +blending);
    gl.bindBufferBase(gl.UNIFORM_BUFFER, SURFACE, buffer);
    if (look.cull) gl.enable(gl.CULL_FACE);
    else gl.disable(gl.CULL_FACE);
    look.maps.forEach(({ texture }, unit) => {
      const { image, wrap, filter } = texture;
      this.device.bindTexture(unit, uploaded.textures.get(image), wrap, filter === "NEAREST");
    });
    return uniform;
  }

  #useScene({ shot, environment }, switches) {
    const { gl } = this;
    const ofPass = { SHOW: this.shaders.shows[shot.show], ENVIRONMENT: Boolean(environment) };
    const defines = { ...ofPass, ...SHORTEST_PROGRAM, ...switches };
    return this.device.use("scene", defines, ({ program, uniform }) => {
      gl.uniformBlockBinding(program, gl.getUniformBlockIndex(program, "Frame"), FRAME);
      gl.uniformBlockBinding(program, gl.getUniformBlockIndex(program, "Surface"), SURFACE);
      gl.uniform1iv(uniform("maps"), [...Array(MAP_SLOTS).keys()]);
      gl.uniform1i(uniform("environment"), ENVIRONMENT);
      gl.uniform1i(uniform("palette"), PALETTE);
    });
  }
}

/** Normals and depths are numbers, and the other views are light. */
const isLinear = ({ show }) => show !== "NORMAL" && show !== "DEPTH";
