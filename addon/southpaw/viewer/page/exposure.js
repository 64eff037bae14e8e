// Finds an exposure at which a model can be seen, from pictures of it.

/** The most stops by which the exposure is changed. */
export const MAX_STOPS = 12;

/** As sRGB bytes: the bright parts of a model must reach DIM, and its middle stay under GLARING. */
const [DIM, WELL_LIT, GLARING] = [70, 190, 250];
const STOPS_FOR_GLARE = 2;

/**
 * Returns by how many stops to change the exposure of a picture: 0 if it shows the model, and
 * Infinity if the model is black. The pixels are RGBA bytes, with alpha where the model is.
 */
export function correction(pixels) {
  const counts = new Uint32Array(256);
  let total = 0;
  for (let at = 0; at < pixels.length; at += 4) {
    if (pixels[at + 3] < 128) continue;
    counts[Math.max(pixels[at], pixels[at + 1], pixels[at + 2])]++;
    total++;
  }
  const percentile = (share) => {
    let sum = 0;
    return counts.findIndex((count) => (sum += count) >= share * total);
  };
  if (!total) return 0;
  if (percentile(0.5) >= GLARING) return -STOPS_FOR_GLARE;
  const bright = percentile(0.95);
  return bright < DIM ? Math.ceil(Math.log2(linear(WELL_LIT) / linear(bright)) - 0.5) : 0;
}

function linear(byte) {
  return byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4;
}
