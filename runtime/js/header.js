// Calls southpaw.h, which is compiled to WebAssembly, and manages its memory. MIT licence.

import { WASM } from "./generated/wasm.js";

const binary = Uint8Array.from(atob(WASM), (letter) => letter.charCodeAt(0));

/**
 * The functions of southpaw.h and glue.c. Pointers are numbers, and 0 is NULL.
 * @type {any}
 */
export const header = new WebAssembly.Instance(new WebAssembly.Module(binary)).exports;

/** A file is damaged, or an argument is out of range. The message is the header's own. */
export class PawError extends Error {
  name = "PawError";
}

/** Throws unless a `paw_result` is PAW_OK. */
export function check(result) {
  if (result) throw new PawError(textAt(memory(Uint8Array, 0), header.paw_result_text(result)));
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Returns the zero-terminated text that starts at an offset. */
export function textAt(bytes, offset) {
  return decoder.decode(bytes.subarray(offset, bytes.indexOf(0, offset)));
}

/** Returns a typed array on the header's memory. The next allocation can invalidate it. */
export function memory(Type, address, length = undefined) {
  return new Type(header.memory.buffer, address >>> 0, length);
}

/** Returns the address of `size` zeroed bytes. */
export function allocate(size) {
  const address = size < 2 ** 32 ? header.calloc(size || 1, 1) >>> 0 : 0;
  if (!address) throw new PawError("the file does not fit into WebAssembly's memory");
  return address;
}

/** Frees an address when the object that it is registered with is collected. */
export const collector = new FinalizationRegistry((address) => header.free(address));

/** Calls `use` with the addresses of copies of these typed arrays, or of so many zeroed bytes. */
export function withCopies(sources, use) {
  const addresses = [];
  try {
    for (const source of sources) {
      const address = allocate(source.byteLength ?? source);
      addresses.push(address);
      if (source.byteLength) memory(source.constructor, address, source.length).set(source);
    }
    return use(...addresses);
  } finally {
    addresses.forEach((address) => header.free(address));
  }
}

/** Returns the numbers that `write` stores at its first argument. `inputs` are copied for it. */
export function output(Type, length, inputs, write) {
  return withCopies([length * Type.BYTES_PER_ELEMENT, ...inputs], (out, ...addresses) => {
    write(out, ...addresses);
    return memory(Type, out, length).slice();
  });
}

/** Returns text as a zero-terminated array. */
export function encoded(text) {
  return new TextEncoder().encode(`${text}\0`);
}
