// Decodes the scanline OpenEXR files that Southpaw writes or passes through.

import { decodePiz } from "./piz.js";

/** Methods of compression. The one between RLE and ZIP is ZIP with one row in a block. */
const [NONE, RLE, ZIP, PIZ] = [0, 1, 3, 4];
const HALF = 1;

/** Returns RGBA floats, top row first. */
export async function decodeExr(bytes, width, height) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const { channels, compression, top, tableStart } = readHeader(bytes, view);
  if (compression > PIZ) throw new Error("the viewer does not know its compression");
  const rowsInBlock = { [ZIP]: 16, [PIZ]: 32 }[compression] ?? 1;
  const rowSize = channels.reduce((sum, channel) => sum + width * channel.size, 0);
  const pixels = new Float32Array(4 * width * height).fill(1);
  const readBlock = async (start) => {
    const firstRow = view.getInt32(start, true) - top;
    const rows = Math.min(rowsInBlock, height - firstRow);
    let data = bytes.subarray(start + 8, start + 8 + view.getUint32(start + 4, true));
    if (compression !== NONE && data.length < rows * rowSize) {
      if (compression === PIZ) data = decodePiz(data, channels, width, rows);
      else if (compression === RLE) data = unshuffled(expandedRuns(data, rowSize));
      else data = unshuffled(await inflated(data));
    }
    copyRows(pixels.subarray(4 * width * firstRow), data, channels, width, rows);
  };
  // The blocks are found by walking, since Blender leaves their table empty when it packs an image.
  const count = Math.ceil(height / rowsInBlock);
  const starts = [tableStart + 8 * count];
  while (starts.length < count) {
    starts.push(starts.at(-1) + 8 + view.getUint32(starts.at(-1) + 4, true));
  }
  await Promise.all(starts.map(readBlock));
  return pixels;
}

function readHeader(bytes, view) {
  let at = 8;
  const readName = () => {
    const end = bytes.indexOf(0, at);
    if (end < 0) throw new Error("its header is damaged");
    const name = new TextDecoder().decode(bytes.subarray(at, end));
    at = end + 1;
    return name;
  };
  const starts = new Map();
  for (let name; (name = readName()); at += 4 + view.getUint32(at, true)) {
    readName();
    starts.set(name, at + 4);
  }
  const tableStart = at;
  const channels = [];
  at = starts.get("channels");
  for (let name; (name = readName()); at += 16) {
    channels.push({ name, size: view.getUint32(at, true) === HALF ? 2 : 4 });
  }
  const top = view.getInt32(starts.get("dataWindow") + 4, true);
  return { channels, compression: bytes[starts.get("compression")], top, tableStart };
}

async function inflated(data) {
  // @ts-ignore: TypeScript knows DecompressionStream only from 5.1 on.
  const stream = new Blob([data]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** A negative count is followed by so many bytes, and any other by one byte to repeat. */
function expandedRuns(data, size) {
  const out = new Uint8Array(size);
  for (let from = 0, to = 0; from < data.length;) {
    const count = (data[from++] << 24) >> 24;
    if (count < 0) out.set(data.subarray(from, (from -= count)), to);
    else out.fill(data[from++], to, to + count + 1);
    to += count < 0 ? -count : count + 1;
  }
  return out;
}

/** The bytes are stored as differences, with the even ones before the odd ones. */
function unshuffled(data) {
  const out = new Uint8Array(data.length);
  const half = Math.ceil(data.length / 2);
  for (let index = 0, value = 128; index < data.length; index++) {
    value = (value + data[index] - 128) & 255;
    out[index < half ? 2 * index : 2 * (index - half) + 1] = value;
  }
  return out;
}

/** Each row holds one channel after another. A channel with another name is grey. */
function copyRows(pixels, data, channels, width, rows) {
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  let at = 0;
  for (let y = 0; y < rows; y++) {
    for (const { name, size } of channels) {
      const part = ["R", "G", "B", "A"].indexOf(name);
      for (let to = 4 * width * y; to < 4 * width * (y + 1); to += 4, at += size) {
        const value =
          size === 2 ? halfToFloat(view.getUint16(at, true)) : view.getFloat32(at, true);
        if (part < 0) pixels.fill(value, to, to + 3);
        else pixels[to + part] = value;
      }
    }
  }
}

const POWERS = Array.from({ length: 32 }, (_, exponent) => 2 ** (Math.max(exponent, 1) - 25));

function halfToFloat(bits) {
  const exponent = (bits >> 10) & 31;
  return (bits >> 15 ? -1 : 1) * ((bits & 1023) + (exponent ? 1024 : 0)) * POWERS[exponent];
}
