// Pictures that are drawn off screen.

import { newTexture } from "./textures.js";

/** A colour texture with a depth buffer, which is made anew when its size or format changes. */
export class RenderTarget {
  #shape = "";
  #framebuffers = [];
  #renderbuffers = [];
  texture = null;

  constructor(gl) {
    this.gl = gl;
  }

  /** Makes it the place to draw to. With `samples`, call `resolve` before reading it. */
  bind(width, height, format, samples = 0) {
    const { gl } = this;
    const shape = [width, height, format, samples].join();
    if (shape !== this.#shape) this.#allocate(width, height, format, samples);
    this.width = width;
    this.height = height;
    this.#shape = shape;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffers.at(-1));
    gl.viewport(0, 0, width, height);
  }

  resolve() {
    const { gl } = this;
    const [plain, multisampled] = this.#framebuffers;
    if (!multisampled) return;
    const whole = [0, 0, this.width, this.height];
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, multisampled);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, plain);
    gl.blitFramebuffer(...whole, ...whole, gl.COLOR_BUFFER_BIT, gl.NEAREST);
  }

  /** Returns RGBA bytes, bottom row first. */
  read(x = 0, y = 0, width = this.width, height = this.height) {
    const { gl } = this;
    const pixels = new Uint8Array(4 * width * height);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffers[0]);
    gl.readPixels(x, y, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return pixels;
  }

  #allocate(width, height, format, samples) {
    const { gl } = this;
    gl.deleteTexture(this.texture);
    this.#framebuffers.splice(0).forEach((framebuffer) => gl.deleteFramebuffer(framebuffer));
    this.#renderbuffers.splice(0).forEach((buffer) => gl.deleteRenderbuffer(buffer));
    const addFramebuffer = () => {
      this.#framebuffers.push(gl.createFramebuffer());
      gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffers.at(-1));
    };
    const attach = (attachment, storage) => {
      const buffer = gl.createRenderbuffer();
      this.#renderbuffers.push(buffer);
      gl.bindRenderbuffer(gl.RENDERBUFFER, buffer);
      gl.renderbufferStorageMultisample(gl.RENDERBUFFER, samples, storage, width, height);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, buffer);
    };
    this.texture = newTexture(gl);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
    addFramebuffer();
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, this.texture, 0);
    if (samples) {
      addFramebuffer();
      attach(gl.COLOR_ATTACHMENT0, format);
    }
    attach(gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT32F);
  }
}
