// The searchable tree of nodes. Only the rows in sight have elements.

import { countOf, counted, element, icon } from "./dom.js";

/** Pixels, as in style.css. */
const [ROW_HEIGHT, INDENT] = [26, 14];
const DEEPEST_INDENT = 12;

/** A file with more nodes starts with its branches closed. */
const OPEN_UP_TO = 200;

export function kindOf(node, model) {
  if (node.bone) return "bone";
  if (node.prefab) return "prefab";
  if (node.mesh || model.root.scatters.has(node)) return "mesh";
  if (node.camera) return "camera";
  if (node.light) return "light";
  if (node.curves.length) return "curve";
  if (node.colliders.length) return "collider";
  return model.children[node.index].some((child) => child.bone) ? "armature" : "empty";
}

export class Tree {
  #model = null;
  #selected = null;
  #names = [];
  #rows = [];

  /** The nodes that the user has opened or closed. */
  #chosen = new Map();

  constructor(list, search, summary, { onSelect, onActivate }) {
    this.list = list;
    this.search = search;
    this.summary = summary;
    this.onSelect = onSelect;
    this.onActivate = onActivate;
    list.addEventListener("scroll", () => this.#render());
    list.addEventListener("keydown", (event) => this.#onKey(event));
    list.addEventListener("click", (event) => this.#onClick(event));
    new ResizeObserver(() => this.#render()).observe(list);
    search.addEventListener("input", () => {
      list.scrollTop = 0;
      this.#rebuild();
    });
    search.addEventListener("keydown", (event) => {
      if (!["ArrowDown", "Enter"].includes(event.key) || !this.#rows.length) return;
      event.preventDefault();
      list.focus();
      onSelect(this.#rows[0]);
    });
  }

  show(model, keep) {
    const chosen = keep ? [...this.#chosen] : [];
    this.#chosen = new Map(chosen.map(([node, open]) => [model.counterpart(node), open]));
    this.#model = model;
    this.#names = [];
    if (!keep) this.search.value = "";
    this.#rebuild();
  }

  /** Marks a node, and brings it into sight. */
  select(node) {
    this.#selected = node;
    if (node && !this.#rows.includes(node)) {
      for (let above = node.parent; above; above = above.parent) this.#chosen.set(above, true);
      if (!this.#matches(node)) this.search.value = "";
      this.#rebuild();
    }
    const top = this.#rows.indexOf(node) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.list;
    if (node)
      this.list.scrollTop = Math.min(Math.max(scrollTop, top + ROW_HEIGHT - clientHeight), top);
    this.#render();
  }

  get #query() {
    return this.search.value.trim().toLowerCase();
  }

  #matches(node) {
    return (this.#names[node.index] ??= node.name.toLowerCase()).includes(this.#query);
  }

  /** A search gives a flat list. */
  #childrenOf(node) {
    return this.#query ? [] : this.#model.children[node.index];
  }

  #isOpen(node) {
    const small = this.#model.scene.nodes.length <= OPEN_UP_TO;
    return this.#chosen.get(node) ?? (small && !node.bone);
  }

  #setOpen(node, open) {
    this.#chosen.set(node, open);
    this.#rebuild();
  }

  #rebuild() {
    const nodes = this.#model?.scene.nodes ?? [];
    const isTop = (node) => (this.#query ? this.#matches(node) : !node.parent);
    const waiting = nodes.filter(isTop).reverse();
    this.#rows = [];
    for (let node; (node = waiting.pop());) {
      this.#rows.push(node);
      const children = this.#childrenOf(node);
      if (!children.length || !this.#isOpen(node)) continue;
      for (let index = children.length - 1; index >= 0; index--) waiting.push(children[index]);
    }
    const found = this.#query ? `${counted(this.#rows.length)} of ` : "";
    this.summary.textContent = found + countOf(nodes.length, "node");
    this.#render();
  }

  #render() {
    const { list } = this;
    const content = list.firstElementChild;
    content.style.height = `${this.#rows.length * ROW_HEIGHT}px`;
    const first = Math.floor(list.scrollTop / ROW_HEIGHT);
    const inSight = this.#rows.slice(first, first + Math.ceil(list.clientHeight / ROW_HEIGHT) + 1);
    content.replaceChildren(...inSight.map((node, index) => this.#row(node, first + index)));
    if (!inSight.includes(this.#selected)) list.removeAttribute("aria-activedescendant");
    else list.setAttribute("aria-activedescendant", `node-${this.#selected.index}`);
  }

  #row(node, place) {
    const depth = this.#query ? 0 : node.depth;
    const branches = this.#childrenOf(node).length > 0;
    const kind = kindOf(node, this.#model);
    const indent = 4 + INDENT * Math.min(depth, DEEPEST_INDENT);
    const settings = {
      id: `node-${node.index}`,
      role: "treeitem",
      title: node.name,
      "aria-level": depth + 1,
      "aria-selected": node === this.#selected,
      ...(branches && { "aria-expanded": this.#isOpen(node) }),
      style: { top: `${place * ROW_HEIGHT}px`, paddingLeft: `${indent}px` },
    };
    return element(
      node.hidden ? "div.row.faint" : "div.row",
      settings,
      element("span.twisty", {}, branches && icon("chevron")),
      element(`span.kind.${kind}`, {}, icon(kind)),
      element("span.name", {}, node.name),
    );
  }

  #onClick({ target, detail }) {
    const row = target.closest(".row");
    if (!row) return;
    const node = this.#model.scene.nodes[row.id.slice("node-".length)];
    if (target.closest(".twisty") && row.ariaExpanded) this.#setOpen(node, !this.#isOpen(node));
    else if (detail > 1) this.onActivate();
    else this.onSelect(node);
  }

  #onKey(event) {
    const [rows, node] = [this.#rows, this.#selected];
    const page = Math.floor(this.list.clientHeight / ROW_HEIGHT);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page };
    const step = { ...steps, Home: -Infinity, End: Infinity }[event.key];
    const branches = node && this.#childrenOf(node).length > 0;
    const open = branches && this.#isOpen(node);
    if (step && rows.length) {
      this.onSelect(rows[Math.min(Math.max(rows.indexOf(node) + step, 0), rows.length - 1)]);
    } else if (event.key === "ArrowRight") {
      if (open) this.onSelect(this.#childrenOf(node)[0]);
      else if (branches) this.#setOpen(node, true);
    } else if (event.key === "ArrowLeft") {
      if (open) this.#setOpen(node, false);
      else if (node?.parent) this.onSelect(node.parent);
    } else if (event.key === "Enter") this.onActivate();
    else return;
    event.preventDefault();
  }
}
