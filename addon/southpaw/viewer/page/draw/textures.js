// A file's images as WebGL textures.

import { decodeExr } from "./exr.js";

const EXTENSIONS = {
  BC4: "EXT_texture_compression_rgtc",
  BC5: "EXT_texture_compression_rgtc",
  BC6H: "EXT_texture_compression_bptc",
  BC7: "EXT_texture_compression_bptc",
};
const LARGEST_HALF = 65504;

/** Makes a texture with all its mip levels from an image's file, or throws why it cannot. */
export async function uploadImage(gl, image, bytes) {
  if (bytes.length !== image.fileSize) throw new Error("it is not the image that was exported");
  const largest = gl.getParameter(gl.MAX_TEXTURE_SIZE);
  if (image.compression !== "NONE") return uploadBlocks(gl, image, bytes, largest);
  if (image.container === "EXR") {
    const pixels = await decodeExr(bytes, image.width, image.height);
    return uploadFloats(gl, image, pixels, largest);
  }
  const shrink = Math.min(largest / Math.max(image.width, image.height), 1);
  const size = (side) => Math.max(Math.floor(side * shrink), 1);
  const bitmap = await createImageBitmap(new Blob([bytes]), {
    premultiplyAlpha: "none",
    colorSpaceConversion: "none",
    ...(shrink < 1 && { resizeWidth: size(image.width), resizeHeight: size(image.height) }),
  });
  const texture = newTexture(gl);
  const format = image.colorSpace === "SRGB" ? gl.SRGB8_ALPHA8 : gl.RGBA8;
  gl.texImage2D(gl.TEXTURE_2D, 0, format, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
  gl.generateMipmap(gl.TEXTURE_2D);
  bitmap.close();
  return texture;
}

/** Makes a texture and binds it. Until it is given a sampler, it is read without filtering. */
export function newTexture(gl) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  return texture;
}

export function whiteTexture(gl) {
  const texture = newTexture(gl);
  const white = Uint8Array.of(255, 255, 255, 255);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, white);
  return texture;
}

export function newSampler(gl, wrap, nearest) {
  const sampler = gl.createSampler();
  const mode = { REPEAT: gl.REPEAT, MIRROR: gl.MIRRORED_REPEAT }[wrap] ?? gl.CLAMP_TO_EDGE;
  gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_S, mode);
  gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_T, mode);
  gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, nearest ? gl.NEAREST : gl.LINEAR);
  const minified = nearest ? gl.NEAREST : gl.LINEAR_MIPMAP_LINEAR;
  gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, minified);
  return sampler;
}

function uploadBlocks(gl, image, bytes, largest) {
  const extension = EXTENSIONS[image.compression];
  if (!gl.getExtension(extension)) {
    throw new Error(`this browser lacks ${extension}. Export with textures set to Source`);
  }
  const texture = newTexture(gl);
  const levels = image.levels.filter((level) => Math.max(level.width, level.height) <= largest);
  levels.forEach(({ width, height, offset, size }, index) => {
    const blocks = bytes.subarray(offset, offset + size);
    gl.compressedTexImage2D(gl.TEXTURE_2D, index, image.openglFormat, width, height, 0, blocks);
  });
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAX_LEVEL, Math.max(levels.length - 1, 0));
  return texture;
}

/** WebGL makes no mip levels of a float texture without an extension, so they are made here. */
function uploadFloats(gl, { width, height }, pixels, largest) {
  const texture = newTexture(gl);
  for (let at = 0; at < pixels.length; at++) {
    pixels[at] = pixels[at] > 0 ? Math.min(pixels[at], LARGEST_HALF) : 0;
  }
  for (let index = 0; ;) {
    if (Math.max(width, height) <= largest) {
      gl.texImage2D(
        gl.TEXTURE_2D,
        index++,
        gl.RGBA16F,
        width,
        height,
        0,
        gl.RGBA,
        gl.FLOAT,
        pixels,
      );
    }
    if (width * height <= 1) return texture;
    pixels = halved(pixels, width, height);
    [width, height] = [width >> 1 || 1, height >> 1 || 1];
  }
}

function halved(pixels, width, height) {
  const [newWidth, newHeight] = [width >> 1 || 1, height >> 1 || 1];
  const [right, below] = [width > 1 ? 4 : 0, height > 1 ? 4 * width : 0];
  const out = new Float32Array(4 * newWidth * newHeight);
  for (let y = 0, to = 0; y < newHeight; y++) {
    for (let part = 0; part < 4 * newWidth; part++) {
      const at = 8 * width * y + 2 * part - (part % 4);
      out[to++] =
        (pixels[at] + pixels[at + right] + pixels[at + below] + pixels[at + right + below]) / 4;
    }
  }
  return out;
}
