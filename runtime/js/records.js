// A file's records as objects, whose attributes come from the schema. MIT licence.

import { ENUMS, TABLES } from "./generated/schema.js";
import { textAt } from "./header.js";

const ARRAYS = {
  u1: Uint8Array,
  u2: Uint16Array,
  u4: Uint32Array,
  f4: Float32Array,
  f8: Float64Array,
};

const readWord = (view, at) => view.getUint32(at, true);
const readLong = (view, at) => readWord(view, at) + 2 ** 32 * readWord(view, at + 4);
const SCALARS = {
  u4: readWord,
  u8: readLong,
  f4: (view, at) => view.getFloat32(at, true),
  f8: (view, at) => view.getFloat64(at, true),
};

/** Where one table lies in a file. It makes each record's object once, on first use. */
export class Table {
  #records;
  #all = null;

  constructor(file, name, offset, recordSize, count) {
    Object.assign(this, { file, name, offset, recordSize, count, layout: TABLES[name] });
    this.#records = new Array(this.layout.packed || this.layout.parallelTo ? 0 : count);
  }

  /** Returns a record, or null for no record and for a kind that this reader does not know. */
  at(index) {
    if (!(index < this.count)) return null;
    return (this.#records[index] ??= this.isKnown(index)
      ? new CLASSES[this.name](this, index)
      : null);
  }

  /** Returns the known records of a span. For a table of plain numbers it is a typed array. */
  span(first, count) {
    if (!this.layout.packed) {
      const records = [];
      for (let index = first; index < first + count; index++) {
        if (this.at(index)) records.push(this.at(index));
      }
      return records;
    }
    const { type = "u4", length = 1, table } = this.layout.fields.value;
    const { buffer, byteOffset } = this.file.bytes;
    const start = byteOffset + this.offset + first * this.recordSize;
    const numbers = new ARRAYS[type](buffer, start, count * length);
    if (!table) return numbers;
    return Array.from(numbers, (index) => this.file.tables[table].at(index)).filter(Boolean);
  }

  get all() {
    return (this.#all ??= this.span(0, this.count));
  }

  isKnown(index) {
    return this.layout.growing.every((name) => this.read(index, this.layout.fields[name]));
  }

  /** Returns the value of one field of one record. */
  read(index, field) {
    return READERS[field.kind](this.file, this.offset + index * this.recordSize + field.at, field);
  }
}

/** How each kind of field is read, from its offset in the file. */
const READERS = {
  number({ bytes, view }, at, { type, length }) {
    if (length) return new ARRAYS[type](bytes.buffer, bytes.byteOffset + at, length);
    return SCALARS[type](view, at);
  },
  text: ({ bytes, view, tables }, at) => textAt(bytes, tables.texts.offset + readWord(view, at)),
  ref: ({ view, tables }, at, { table }) => tables[table].at(readWord(view, at)),
  span({ view, tables }, at, { table }) {
    return readSpan(tables[table], readWord(view, at), readWord(view, at + 4));
  },
  block({ bytes, view }, at) {
    const offset = readLong(view, at);
    return bytes.subarray(offset, offset + readLong(view, at + 8));
  },
  choice: ({ view }, at, { values }) => ENUMS[values][readWord(view, at)],
  flag: ({ view }, at, { bit }) => (readWord(view, at) & bit) !== 0,
};

function readSpan(table, first, count) {
  const records = table.span(first, count);
  return table.name === "properties" ? nestedProperties(records) : records;
}

/** Returns custom properties as plain values. Groups have no prototype, so any key is safe. */
function nestedProperties(records) {
  const holders = [Object.create(null)];
  for (const record of records) {
    holders.splice(record.depth + 1);
    const holder = holders.at(-1);
    const value = propertyValue(record);
    if (Array.isArray(holder)) holder.push(value);
    else holder[record.name] = value;
    if (record.type === "GROUP" || record.type === "LIST") holders.push(value);
  }
  return holders[0];
}

function propertyValue({ type, text, numbers, node }) {
  if (type === "GROUP") return Object.create(null);
  if (type === "LIST") return [];
  if (type === "TEXT") return text;
  if (type === "REFERENCE") return { name: text, node };
  const values = Array.from(numbers, type.startsWith("BOOL") ? Boolean : Number);
  return type.endsWith("_ARRAY") ? values : values[0];
}

/** One record. Each field is an attribute, and so is each flag and each parallel table's field. */
class Record {
  constructor(table, index) {
    this.table = table;
    this.index = index;
  }

  get fieldNames() {
    return Object.keys(Object.getPrototypeOf(this));
  }

  /** Its place in the header's memory. */
  get address() {
    const { file, offset, recordSize } = this.table;
    return file.bytesAddress + offset + this.index * recordSize;
  }
}

/** The class of each table's records. */
export const CLASSES = Object.fromEntries(
  Object.keys(TABLES).map((name) => [name, class extends Record {}]),
);

for (const [name, { fields, parallelTo }] of Object.entries(TABLES)) {
  for (const [attribute, field] of Object.entries(fields)) {
    const get = parallelTo ? parallelGetter(name, field) : ownGetter(field);
    const settings = { get, enumerable: true, configurable: true };
    Object.defineProperty(CLASSES[parallelTo ?? name].prototype, attribute, settings);
  }
}

function ownGetter(field) {
  return function () {
    return this.table.read(this.index, field);
  };
}

/** A file may lack a parallel table, whose fields then have their defaults. */
function parallelGetter(name, field) {
  return function () {
    const table = this.table.file.tables[name];
    const isStored = table.count * table.recordSize > 0 && table.isKnown(this.index);
    if (isStored) return table.read(this.index, field);
    if (field.kind === "span") return readSpan(table.file.tables[field.table], 0, 0);
    return field.length ? ARRAYS[field.type].from(field.default) : field.default;
  };
}
