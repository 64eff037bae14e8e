// Shader programs, and the uniform blocks that they read.

import { remember } from "../remember.js";

/** Compiles one text as both stages. VERTEX is defined for the first. */
export function compile(gl, source, defines = {}) {
  const program = gl.createProgram();
  const lines = Object.entries(defines).map(([name, value]) => `#define ${name} ${+value}\n`);
  const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((stage) => {
    const shader = gl.createShader(stage);
    const stageLine = stage === gl.VERTEX_SHADER ? "#define VERTEX\n" : "";
    gl.shaderSource(shader, `#version 300 es\n${stageLine}${lines.join("")}${source}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return shader;
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    const logs = shaders.map((shader) => gl.getShaderInfoLog(shader));
    throw new Error(`a shader does not compile: ${logs.join("")}${gl.getProgramInfoLog(program)}`);
  }
  const locations = new Map();
  const uniform = (name) => remember(locations, name, () => gl.getUniformLocation(program, name));
  return { program, uniform };
}

/** The bytes of a uniform block, with a layout from shaders.py. */
export class Block {
  constructor(layout) {
    this.layout = layout;
    this.bytes = new ArrayBuffer(layout.size);
    this.floats = new Float32Array(this.bytes);
    this.integers = new Int32Array(this.bytes);
  }

  /** Sets fields by name. An array of structs takes an array of such objects. */
  set(values, layout = this.layout, start = 0) {
    for (const [name, value] of Object.entries(values)) {
      const field = layout.fields[name];
      const at = start + field.offset;
      if (field.fields)
        value.forEach((item, index) => this.set(item, field, at + index * field.size));
      else
        (field.integer ? this.integers : this.floats).set(value.length ? value : [+value], at / 4);
    }
    return this;
  }
}
