// The viewer: opens a source, and connects the picture and the panels.

import { Model } from "./model.js";
import { attachNavigation, navigateByKey } from "./navigation.js";
import { byId, byteSize, countOf } from "./panels/dom.js";
import { showFile, warningsOf } from "./panels/file.js";
import { NodePanel } from "./panels/node.js";
import { Tabs } from "./panels/tabs.js";
import { Timeline } from "./panels/timeline.js";
import { Toolbar } from "./panels/toolbar.js";
import { Tree } from "./panels/tree.js";
import { UploadPanel } from "./panels/upload.js";
import { droppedSource, embeddedSource, watchServer } from "./sources.js";
import { Viewport } from "./viewport.js";

class Viewer {
  /** Files are opened one after another, so that the last one is shown. */
  #opening = Promise.resolve();

  constructor(shaders) {
    const viewport = (this.viewport = new Viewport(byId("canvas"), shaders));
    this.toolbar = new Toolbar(viewport);
    this.timeline = new Timeline(() => this.#repose());
    this.nodePanel = new NodePanel(byId("panel-node"), () => this.#repose());
    this.uploadPanel = new UploadPanel(byId("panel-upload"), viewport);
    this.tabs = new Tabs(byId("tabs"), () => this.#refreshPanels());
    this.tree = new Tree(byId("tree"), byId("search"), byId("tree-summary"), {
      onSelect: (node) => this.select(node),
      onActivate: () => viewport.frameSelection(),
    });
    this.tabs.open("tab-file");
    attachNavigation(byId("canvas"), viewport);
    viewport.addEventListener("pick", (event) => this.select(event["detail"]));
    viewport.addEventListener("change", () => this.#refreshPanels());
    document.addEventListener("keydown", (event) => this.#onKey(event));
    byId("warning-count").addEventListener("click", () => this.tabs.open("tab-file"));
  }

  /** A file that cannot be opened leaves the earlier one in sight. */
  open(source) {
    const report = (error) => {
      console.debug(error.stack);
      showError(`Cannot open ${source.name}: ${error.message}`);
    };
    return (this.#opening = this.#opening.then(() => this.#open(source)).catch(report));
  }

  select(node) {
    this.viewport.select(node);
    this.tree.select(node);
    this.nodePanel.show(this.viewport.model, node);
    if (node && this.tabs.current === "tab-file") this.tabs.open("tab-node");
    this.uploadPanel.refresh();
  }

  async #open(source) {
    const { viewport } = this;
    const earlier = viewport.model;
    const keep = earlier?.source.name === source.name;
    const model = await Model.open(source);
    await viewport.show(model, keep);
    this.timeline.show(model, keep);
    this.toolbar.show(model);
    this.uploadPanel.show(model);
    this.tree.show(model, keep);
    this.tree.select(viewport.selected);
    this.nodePanel.show(model, viewport.selected);
    // This comes after the first draw, so that the GPU works meanwhile.
    requestAnimationFrame(() => {
      showFile(byId("panel-file"), viewport.model, viewport.batches.triangles);
    });
    earlier?.close();

    const warnings = warningsOf(model).length;
    byId("warning-count").textContent = countOf(warnings, "warning");
    byId("warning-count").hidden = !warnings;
    byId("file-name").textContent = source.name;
    byId("error").hidden = true;
    document.title = `${source.name} – Southpaw`;
    document.body.classList.remove("empty");
    this.#refreshPanels();
  }

  #repose() {
    this.viewport.repose();
    this.nodePanel.followPose();
    this.uploadPanel.refresh();
  }

  #refreshPanels() {
    const { model } = this.viewport;
    if (!model) return;
    const triangles = countOf(this.viewport.batches.triangles, "triangle");
    byId("file-summary").textContent = `${triangles} · ${byteSize(model.scene.bytes.length)}`;
    this.nodePanel.followPose();
    this.uploadPanel.refresh();
  }

  /** A control keeps the keys that it uses itself. */
  #onKey(event) {
    const { target, key } = event;
    const inPicture = target === byId("canvas") || target === document.body;
    const isTyping = target.matches("input[type=search], select");
    if (event.defaultPrevented || event.metaKey || event.altKey || isTyping) return;
    if (!this.viewport.model || (!inPicture && /^(Arrow|Home)/.test(key))) return;
    if (key === "/") {
      if (byId("tab-tree").offsetParent) this.tabs.open("tab-tree");
      byId("search").select();
      byId("search").focus();
    } else if (key === " " && !target.matches("button, summary, [type=checkbox]"))
      this.timeline.toggle();
    else if (key === "Escape" && (inPicture || target === byId("tree"))) this.select(null);
    else if (!navigateByKey(event, this.viewport)) return;
    event.preventDefault();
  }
}

function showError(message) {
  byId("error-text").textContent = message.replace(/\.?$/, ".");
  byId("error").hidden = false;
}

function acceptFiles(viewer) {
  const openFiles = (files) => files.length && viewer.open(droppedSource([...files]));
  byId("open").addEventListener("click", () => byId("chooser").click());
  byId("chooser").addEventListener("change", ({ target }) => {
    openFiles(target.files);
    target.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
    });
  }
  document.addEventListener("drop", (event) => openFiles(event.dataTransfer.files));
}

function showConnection(connected) {
  byId("connection").hidden = false;
  byId("connection").textContent = connected ? "Live" : "Disconnected";
  byId("connection").classList.toggle("live", connected);
}

function start() {
  const { shaders, embedded } = JSON.parse(byId("contents").textContent);
  const viewer = new Viewer(shaders);
  acceptFiles(viewer);
  byId("canvas").addEventListener("webglcontextlost", () => {
    showError("The browser has taken the GPU away from this page. Reload it.");
  });
  if (embedded) viewer.open(embeddedSource(embedded));
  else watchServer((source) => viewer.open(source), showConnection);
}

byId("dismiss").addEventListener("click", () => (byId("error").hidden = true));
window.addEventListener("error", ({ error }) => error && showError(error.message));
start();
