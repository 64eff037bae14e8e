// OpenEXR's PIZ compression, which is a Huffman code of a wavelet transform of 16-bit words.

const LONGEST_CODE = 58;

/** Returns the rows of one block, as they would lie in a file without compression. */
export function decodePiz(data, channels, width, rows) {
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  const [first, last] = [view.getUint16(0, true), view.getUint16(2, true)];
  const bitmap = data.subarray(4, 4 + Math.max(last - first + 1, 0));
  // The words that occur are stored as their places in this list.
  const used = [0];
  for (let word = 8 * first || 1; word < 8 * (first + bitmap.length); word++) {
    if (bitmap[(word >> 3) - first] & (1 << (word & 7))) used.push(word);
  }
  const rowLength = channels.reduce((sum, { size }) => sum + (width * size) / 2, 0);
  const words = decodeHuffman(data.subarray(8 + bitmap.length), rows * rowLength);
  const out = new Uint16Array(words.length);
  let inRow = 0;
  for (const { size } of channels) {
    const [step, plane] = [size / 2, words.subarray(rows * inRow)];
    for (let half = 0; half < step; half++) {
      undoWavelet(plane.subarray(half), width, rows, step, used.length > 1 << 14);
    }
    for (let y = 0, from = 0; y < rows; y++) {
      for (let x = 0; x < width * step; x++) out[y * rowLength + inRow + x] = used[plane[from++]];
    }
    inRow += width * step;
  }
  return new Uint8Array(out.buffer);
}

function decodeHuffman(data, count) {
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  const [least, repeat] = [view.getUint32(0, true), view.getUint32(4, true)];
  if (repeat > 1 << 16) throw new Error("its pixels are damaged");
  let at = 8 * 20;
  const readBits = (length) => {
    let bits = 0;
    for (; length--; at++) bits = (bits << 1) | ((data[at >> 3] >> (~at & 7)) & 1);
    return bits;
  };
  // The table gives the length of each symbol's code, and longer lengths skip unused symbols.
  const symbols = Array.from({ length: LONGEST_CODE + 1 }, () => []);
  for (let symbol = least; symbol <= repeat; symbol++) {
    const length = readBits(6);
    if (length <= LONGEST_CODE) symbols[length].push(symbol);
    else symbol += length === 63 ? readBits(8) + 5 : length - LONGEST_CODE;
  }
  const firstCodes = new Int32Array(LONGEST_CODE + 1);
  for (let length = LONGEST_CODE; length > 1; length--) {
    firstCodes[length - 1] = (firstCodes[length] + symbols[length].length) >> 1;
  }
  at += -at & 7;
  const words = new Uint16Array(count);
  for (let to = 0; to < count;) {
    if (at > 8 * data.length) throw new Error("its pixels are cut short");
    let code = 0;
    let length = 0;
    do code = (code << 1) | ((data[at >> 3] >> (~at++ & 7)) & 1);
    while (code < firstCodes[++length]);
    const symbol = symbols[length][code - firstCodes[length]];
    if (symbol === repeat) words.fill(words[to - 1], to, (to += readBits(8)));
    else words[to++] = symbol;
  }
  return words;
}

/** Each level turns means and differences into pairs of words, first down and then across. */
function undoWavelet(words, width, height, step, wraps) {
  const undo = (first, second) => {
    const [mean, difference] = [words[first], words[second]];
    const signed = (difference << 16) >> 16;
    words[second] = mean - ((wraps ? difference : signed) >> 1);
    words[first] = words[second] + difference - (wraps ? 1 << 15 : 0);
  };
  for (let gap = (1 << (31 - Math.clz32(Math.min(width, height)))) >> 1; gap; gap >>= 1) {
    const [right, below] = [gap * step, gap * step * width];
    for (let y = 0; y + gap <= height; y += 2 * gap) {
      for (let x = 0, at = y * width * step; x + gap <= width; x += 2 * gap, at += 2 * right) {
        const [hasRight, hasBelow] = [x + 2 * gap <= width, y + 2 * gap <= height];
        if (hasBelow) undo(at, at + below);
        if (hasBelow && hasRight) undo(at + right, at + right + below);
        if (hasRight) undo(at, at + right);
        if (hasBelow && hasRight) undo(at + below, at + right + below);
      }
    }
  }
}
