// Draws the overlays' lines over a picture.

/** The opacity of a line where a surface hides it. */
const HIDDEN_OPACITY = 0.4;

/** In clip depth: a floor hides the grid that lies in it, and not the shapes that do. */
const [GRID_BIAS, SHAPE_BIAS] = [6e-5, -2e-6];

export class LinePainter {
  #uploaded = null;

  /** @param {import("./device.js").Device} device */
  constructor(device) {
    this.device = device;
    this.buffer = device.gl.createBuffer();
    this.vertexArray = device.gl.createVertexArray();
  }

  /**
   * Lines leave the picture's alpha alone. All but the grid's show faintly through surfaces.
   * @param {import("./lines.js").Lines} lines
   * @param {Float32Array} viewProjection
   */
  paint(lines, viewProjection) {
    const { gl } = this.device;
    const { uniform } = this.device.use("lines", {});
    const { gridCount, count } = lines;
    const draw = (first, end, depthTest, opacity, bias) => {
      gl.depthFunc(depthTest);
      gl.uniform1f(uniform("opacity"), opacity);
      gl.uniform1f(uniform("depth_bias"), bias);
      gl.drawArrays(gl.LINES, first, end - first);
    };
    gl.uniformMatrix4fv(uniform("view_projection"), false, viewProjection);
    gl.bindVertexArray(this.vertexArray);
    if (this.#uploaded !== lines) this.#upload(lines);
    gl.enable(gl.BLEND);
    gl.depthMask(false);
    gl.colorMask(true, true, true, false);
    draw(0, gridCount, gl.LESS, 1, GRID_BIAS);
    draw(gridCount, count, gl.LEQUAL, 1, SHAPE_BIAS);
    draw(gridCount, count, gl.GREATER, HIDDEN_OPACITY, SHAPE_BIAS);
    gl.colorMask(true, true, true, true);
    gl.bindVertexArray(null);
  }

  #upload(lines) {
    const { gl } = this.device;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, lines.vertices(), gl.DYNAMIC_DRAW);
    [0, 1].forEach((location) => gl.enableVertexAttribArray(location));
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, lines.stride, 0);
    gl.vertexAttribPointer(1, 4, gl.FLOAT, false, lines.stride, 12);
    this.#uploaded = lines;
  }
}
