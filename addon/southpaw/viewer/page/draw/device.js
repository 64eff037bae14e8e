// The WebGL 2 context, with the programs and samplers that all pictures share.

import { remember } from "../remember.js";
import { compile } from "./programs.js";
import { newSampler, whiteTexture } from "./textures.js";

/** The texture unit that stays active, so that an upload never replaces a texture in use. */
const SCRATCH_UNIT = 15;

export class Device {
  #programs = new Map();
  #samplers = new Map();

  /** Which vertex attributes are switched on. */
  enabled = [];

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {any} shaders The sources and block layouts from viewer/document.py.
   */
  constructor(canvas, shaders) {
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    if (!gl) throw new Error("This browser has no WebGL 2, or it is switched off");
    this.gl = gl;
    this.shaders = shaders;
    gl.activeTexture(gl.TEXTURE0 + SCRATCH_UNIT);
    this.white = whiteTexture(gl);
    const names = gl.getExtension("WEBGL_debug_renderer_info");
    const name = gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
    this.isSoftware = /swiftshader|llvmpipe|basic render/i.test(name);
  }

  /** Uses a program with these switches. `prepare` is called once, after it is compiled. */
  use(name, defines, prepare = (_compiled) => {}) {
    const { gl } = this;
    const compiled = remember(this.#programs, name + Object.values(defines).map(Number), () => {
      const made = compile(gl, this.shaders.sources[name], defines);
      gl.useProgram(made.program);
      prepare(made);
      return made;
    });
    gl.useProgram(compiled.program);
    return compiled;
  }

  /** Binds a texture to a unit. Without a `wrap` it gets no sampler, and is read texel by texel. */
  bindTexture(unit, texture, wrap = "", nearest = false) {
    const { gl } = this;
    const make = () => newSampler(gl, wrap, nearest);
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.bindSampler(unit, wrap ? remember(this.#samplers, wrap + nearest, make) : null);
    gl.activeTexture(gl.TEXTURE0 + SCRATCH_UNIT);
  }

  /** Draws a triangle whose corners the shader puts around the whole picture. */
  drawCoveringTriangle() {
    const { gl } = this;
    this.enabled.splice(0).forEach((_, location) => gl.disableVertexAttribArray(location));
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }
}
