// Where a file's bytes come from: Southpaw's server, the page itself, or a drop.
//
// A source has the `name` of the .paw, the export's `warnings`, and `read(path)`, which gives the
// bytes of a path relative to the folder of the .paw.

/** Milliseconds between two questions to the server. */
const POLL_INTERVAL = 400;

/** Returns a path that a file refers to, as a path from the folder of the opened file. */
export function resolvePath(referrer, path) {
  const parts = referrer.split("/").slice(0, -1);
  for (const part of path.split("/")) {
    if (part === ".." && parts.length && parts.at(-1) !== "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

export function embeddedSource({ name, files }) {
  const contents = new Map(Object.entries(files));
  async function read(path) {
    if (!contents.has(path)) throw new Error("it was not found when this page was written");
    const text = atob(contents.get(path));
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    return bytes;
  }
  return { name, warnings: [], read };
}

/** A browser gives no folders with dropped files, so the others are found by their names. */
export function droppedSource(files) {
  const main = files.find((file) => /\.paw$/i.test(file.name)) ?? files[0];
  async function read(path) {
    const file = files.find((candidate) => candidate.name === path.split("/").at(-1));
    if (!file) throw new Error(`drop it together with ${main.name}`);
    return new Uint8Array(await file.arrayBuffer());
  }
  return { name: main.name, warnings: [], read };
}

async function readFromServer(path) {
  const response = await fetch(`file?${new URLSearchParams({ path })}`);
  if (!response.ok) throw new Error(await response.text());
  return new Uint8Array(await response.arrayBuffer());
}

/** Calls `onChange` with a source now, and whenever the served file or its warnings change. */
export async function watchServer(onChange, onConnection) {
  let shown = null;
  for (;;) {
    const state = await fetch("state")
      .then((response) => response.json())
      .catch(() => null);
    onConnection(state !== null);
    if (state && JSON.stringify(state) !== shown) {
      shown = JSON.stringify(state);
      await onChange({ name: state.name, warnings: state.warnings, read: readFromServer });
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL));
  }
}
