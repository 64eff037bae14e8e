// The picture: what it shows, and when it is drawn again.

import { OVERLAYS, overlayLines, selectionLines, shapeBounds } from "./draw/overlays.js";
import { Renderer } from "./draw/renderer.js";
import { UploadedModel } from "./draw/uploaded.js";
import { MAX_STOPS, correction } from "./exposure.js";
import { emptyBox, growBox, isEmpty } from "./geometry.js";
import { Pacer } from "./pacer.js";
import { View } from "./view.js";

/** The yaw and pitch from which a model without a camera is first seen. */
const FIRST_ANGLES = [-0.45, 0.3];

/** Without a GPU, edges are smoothed only once the picture rests, and only in a light scene. */
const [REST_MILLISECONDS, LIGHT_TRIANGLES, LIGHT_ENTRIES] = [250, 200_000, 2000];

/** WebGL 2 promises at least this many samples in a pixel. */
const SAMPLES = 4;

/** It sends `change` when the view or a setting has changed, and `pick` for a click on a node. */
export class Viewport extends EventTarget {
  view = new View();
  settings = { show: "LIT", studio: false, stops: 0, lod: 0 };
  overlays = new Set(["grid"]);
  selected = null;
  model = null;
  #uploaded = null;
  #lines = null;
  #selectionLines = null;

  /** What the renderer holds, or null if that is out of date. An outline is not part of it. */
  #picture = null;
  #shapeBounds = null;
  #selectedNodes = new Set();
  #posed = true;
  #restTimer = 0;
  #exposureTries = 0;

  constructor(canvas, shaders) {
    super();
    this.canvas = canvas;
    this.renderer = new Renderer(canvas, shaders);
    const { gl, isSoftware } = this.renderer.device;
    this.isSoftware = isSoftware;
    const draw = () => this.#draw(!isSoftware);
    this.pacer = new Pacer(gl, draw, () => this.#rest());
    const onResize = () => this.#size().join() !== this.#drawnSize && this.redraw();
    new ResizeObserver(onResize).observe(canvas);
  }

  get #drawnSize() {
    return [this.canvas.width, this.canvas.height].join();
  }

  /** Takes another model. For a new version of the same file, it keeps the view and settings. */
  async show(model, keepView) {
    if (!model.scene.findTarget("gles")) throw new Error("the file has no gles target");
    const uploaded = await UploadedModel.from(this.renderer, model);
    this.#uploaded?.dispose();
    this.#uploaded = uploaded;
    this.model = model;
    this.#shapeBounds = this.#lines = null;
    this.#posed = this.settings.lod === 0;
    this.select(keepView ? model.counterpart(this.selected) : null);
    if (keepView) this.view.camera = model.counterpart(this.view.camera?.node)?.camera ?? null;
    else this.#startAfresh();
    this.#changed();
  }

  get batches() {
    if (!this.#posed) this.#uploaded.update(this.settings.lod);
    this.#posed = true;
    return this.#uploaded.batches;
  }

  get aspect() {
    const [width, height] = this.#size();
    return width / height;
  }

  /** Call it after the model's pose has changed. */
  repose() {
    this.#posed = false;
    this.#lines = null;
    this.redraw();
  }

  set(settings) {
    Object.assign(this.settings, settings);
    if ("lod" in settings) this.repose();
    this.#changed();
  }

  setOverlay(name, on) {
    if (on) this.overlays.add(name);
    else this.overlays.delete(name);
    this.#lines = null;
    this.#changed();
  }

  select(node) {
    this.selected = node;
    this.#selectedNodes = this.model.subtree(node);
    const hadLines = this.#selectionLines?.count;
    this.#selectionLines = selectionLines(this.#uploaded, node, this.view.camera);
    this.redraw(hadLines || this.#selectionLines.count > 0);
  }

  /** Changes the turntable, which first takes the place of any camera. */
  move(change) {
    if (!this.model) return;
    const { pose, scene } = this.model;
    if (this.view.camera) this.#lines = null;
    this.view.leaveCamera(pose, scene.findTarget("gles"), this.#bounds(), this.aspect);
    change(this.view);
    this.#changed();
  }

  lookThrough(camera) {
    if (camera) this.view.camera = camera;
    this.#lines = null;
    if (camera) this.#changed();
    else this.move(() => {});
  }

  toggleCamera() {
    const { info, cameras } = this.model.scene;
    this.lookThrough(
      this.view.camera ? null : (this.selected?.camera ?? info.camera ?? cameras[0]),
    );
  }

  faceSide(yaw, pitch) {
    this.move((view) => view.face(this.model.scene, yaw, pitch));
  }

  frameAll() {
    this.move((view) => view.frame(this.#bounds(), this.aspect));
  }

  frameSelection() {
    const box = this.selected ? this.#boundsOf(this.#selectedNodes) : this.#bounds();
    this.move((view) => view.frame(box, this.aspect));
  }

  /** Returns the matrices of the current view, for a target. */
  viewpoint(target, reversedZ = false) {
    return this.view.viewpoint(this.model.pose, target, this.#bounds(), this.aspect, reversedZ);
  }

  click(x, y) {
    if (!this.model) return;
    const shot = this.#shot();
    const scale = shot.width / this.canvas.clientWidth;
    const pixel = [x, y].map((along) => Math.floor(along * scale));
    const detail = this.renderer.pick(this.#uploaded, shot, pixel[0], pixel[1]);
    this.dispatchEvent(new CustomEvent("pick", { detail }));
  }

  /** Draws at the next chance. The canvas is `aria-busy` until the GPU has finished. */
  redraw(hasPictureChanged = true) {
    if (!this.model) return;
    if (hasPictureChanged) this.#picture = null;
    clearTimeout(this.#restTimer);
    this.canvas.setAttribute("aria-busy", "true");
    this.pacer.request();
  }

  #rest() {
    const { triangles, entries } = this.batches;
    this.canvas.setAttribute("aria-busy", "false");
    const isLight = triangles < LIGHT_TRIANGLES && entries < LIGHT_ENTRIES;
    if (isLight && !this.#picture?.smooth) {
      this.#restTimer = setTimeout(() => this.#draw(true), REST_MILLISECONDS);
    }
  }

  #draw(smooth) {
    const { canvas, renderer } = this;
    const shot = this.#shot();
    if (this.#size().join() !== this.#drawnSize) [canvas.width, canvas.height] = this.#size();
    if (!this.#picture || smooth > this.#picture.smooth) this.#drawPicture(shot, smooth);
    renderer.present(this.#uploaded, shot, this.#selectedNodes);
  }

  #drawPicture(shot, smooth) {
    const { renderer, selected, view } = this;
    if (!this.#lines) {
      this.#lines = overlayLines(this.#uploaded, this.overlays, view.camera);
      this.#selectionLines = selectionLines(this.#uploaded, selected, view.camera);
    }
    const lines = [this.#lines, this.#selectionLines];
    renderer.draw(this.#uploaded, { ...shot, lines, samples: smooth ? SAMPLES : 0 });
    this.#picture = { smooth };
    if (this.#exposureTries) this.#correctExposure(shot);
  }

  /** A file with nothing to draw, such as one of clips or of colliders, shows every overlay. */
  #startAfresh() {
    const { scene } = this.model;
    const unlit =
      !this.#uploaded.lights.length && !this.#uploaded.textures.has(scene.info.environment);
    Object.assign(this.settings, { studio: unlit, stops: 0, lod: 0 });
    this.overlays = new Set(this.batches.triangles ? ["grid"] : Object.keys(OVERLAYS));
    this.view = new View();
    this.view.face(scene, FIRST_ANGLES[0], FIRST_ANGLES[1]);
    this.view.frame(this.#bounds(), this.aspect);
    this.view.camera = scene.info.camera;
    this.#exposureTries = unlit ? 0 : MAX_STOPS / 2;
  }

  /** Tries other exposures until one shows the model. If none does, it takes the studio light. */
  #correctExposure(shot) {
    const change = shot.show === "LIT" ? correction(this.renderer.picture.read()) : 0;
    const stops = this.settings.stops + change;
    const usable = Math.abs(stops) <= MAX_STOPS;
    this.#exposureTries = change && usable ? this.#exposureTries - 1 : 0;
    if (change) this.set(usable ? { stops } : { stops: 0, studio: true });
  }

  #shot() {
    const [width, height] = this.#size();
    const { show, studio, stops } = this.settings;
    const viewpoint = this.viewpoint(this.model.scene.findTarget("gles"));
    return {
      ...viewpoint,
      width,
      height,
      show,
      studio,
      exposure: 2 ** stops,
    };
  }

  #size() {
    const scale = this.isSoftware ? 1 : Math.min(devicePixelRatio, 2);
    const { clientWidth, clientHeight } = this.canvas;
    return [clientWidth, clientHeight].map((side) => Math.max(Math.round(side * scale), 1));
  }

  #bounds() {
    const { bounds } = this.batches;
    if (!isEmpty(bounds)) return bounds;
    this.#shapeBounds ??= shapeBounds(this.#uploaded, this.model.scene.nodes);
    return isEmpty(this.#shapeBounds) ? [-1, -1, -1, 1, 1, 1] : this.#shapeBounds;
  }

  /** Returns the box of what these nodes draw, or else of their colliders, bones and so on. */
  #boundsOf(nodes) {
    const box = emptyBox();
    for (const { owner, bounds } of this.batches.members())
      if (nodes.has(owner)) growBox(box, bounds);
    return isEmpty(box) ? shapeBounds(this.#uploaded, nodes) : box;
  }

  #changed() {
    this.redraw();
    this.dispatchEvent(new Event("change"));
  }
}
