// Decides when the picture is drawn: only after a change, and never ahead of the GPU.

export class Pacer {
  #isStale = false;
  #isRunning = false;
  #fence = null;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {() => void} draw
   * @param {() => void} onRest Is called when the GPU has finished the last picture.
   */
  constructor(gl, draw, onRest) {
    this.gl = gl;
    this.draw = draw;
    this.onRest = onRest;
  }

  request() {
    this.#isStale = true;
    if (!this.#isRunning) requestAnimationFrame(() => this.#step());
    this.#isRunning = true;
  }

  /** A picture waits for the one before, so that a slow GPU never falls behind the pointer. */
  #step() {
    const { gl } = this;
    const isBusy =
      this.#fence && gl.getSyncParameter(this.#fence, gl.SYNC_STATUS) === gl.UNSIGNALED;
    this.#isRunning = isBusy || this.#isStale;
    if (!this.#isRunning) return this.onRest();
    requestAnimationFrame(() => this.#step());
    if (isBusy) return;
    this.#isStale = false;
    this.draw();
    gl.deleteSync(this.#fence);
    this.#fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
  }
}
