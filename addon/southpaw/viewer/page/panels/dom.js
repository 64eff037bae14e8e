// Builds the panels' elements. A file's names only ever become text nodes and attribute values.

/** @returns {any} */
export const byId = (id) => document.getElementById(id);

/**
 * Makes an element, such as `span.count`. A setting that starts with "on" is a listener.
 * @returns {any}
 */
export function element(selector, settings = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(settings)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(made.style, value);
    else made.setAttribute(name, value);
  }
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

/** Makes one of the symbols of index.html. */
export function icon(name) {
  const made = byId("icon").content.firstElementChild.cloneNode(true);
  made.firstElementChild.setAttribute("href", `#icon-${name}`);
  return made;
}

export function section(title, ...children) {
  return element("section", {}, element("h3", {}, title), ...children);
}

/** Lists pairs of a label and a value. A pair without a value is left out. */
export function facts(pairs) {
  const shown = pairs.filter(([, value]) => value !== null && value !== undefined && value !== "");
  const rows = shown.map(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]);
  return element("dl", {}, ...rows);
}

export function matrixGrid(matrix, label) {
  const cell = (value) =>
    element(value ? "span" : "span.zero", { title: exact(value) }, decimal(value));
  return element("div.matrix", { role: "group", "aria-label": label }, Array.from(matrix, cell));
}

/** Fills a `select` with labels, whose values are their places from `first` on. */
export function setOptions(select, labels, first = 0) {
  select.replaceChildren();
  labels.forEach((label, index) => select.add(new Option(label, first + index)));
}

/** Returns about five digits of a number, and 0 for rounding noise. */
export function decimal(value) {
  if (Number.isInteger(value) || !Number.isFinite(value)) return String(value);
  return String(Math.abs(value) < 1 ? +value.toFixed(5) : +value.toPrecision(5));
}

/** Returns the fewest digits that give a 32-bit float back. */
export function exact(value) {
  let digits = 1;
  while (digits < 9 && Math.fround(+value.toPrecision(digits)) !== value) digits++;
  return String(+value.toPrecision(digits));
}

export const decimals = (values) => Array.from(values, decimal).join(", ");
export const counted = (count) => count.toLocaleString("en");

export const countOf = (count, noun) => `${counted(count)} ${noun}${count === 1 ? "" : "s"}`;

export function byteSize(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 3);
  return `${+(bytes / 1000 ** power).toPrecision(3)} ${["B", "kB", "MB", "GB"][power]}`;
}

/** Turns `baseColor`, `base_color` or `BASE_COLOR` into "Base color". */
export function labelOf(name) {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();
  return words.replace(/\b(ior|uv)\b|^./g, (start) => start.toUpperCase());
}
