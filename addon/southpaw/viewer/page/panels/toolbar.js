// The controls above the picture.

import { OVERLAYS } from "../draw/overlays.js";
import { MAX_STOPS } from "../exposure.js";
import { byId, element, setOptions } from "./dom.js";

export class Toolbar {
  constructor(viewport) {
    this.viewport = viewport;
    const on = (id, act) => byId(id).addEventListener("input", ({ target }) => act(target));
    on("camera", ({ value }) => viewport.lookThrough(viewport.model.scene.cameras[value]));
    on("show", ({ value }) => viewport.set({ show: value }));
    on("lod", ({ value }) => viewport.set({ lod: +value }));
    on("studio", ({ checked }) => viewport.set({ studio: checked }));
    on("stops", ({ valueAsNumber }) => viewport.set({ stops: valueAsNumber }));
    Object.assign(byId("stops"), { min: -MAX_STOPS, max: MAX_STOPS });
    byId("frame").addEventListener("click", () => viewport.frameSelection());
    for (const [name, { label, color }] of Object.entries(OVERLAYS)) {
      const oninput = () => viewport.setOverlay(name, box.checked);
      const box = element("input", { type: "checkbox", name, oninput });
      const backgroundColor = `color(srgb-linear ${color.slice(0, 3).join(" ")})`;
      const swatch = element("span.swatch", { style: { backgroundColor } });
      byId("overlays").append(element("label.check", {}, box, label, swatch));
    }
    viewport.addEventListener("change", () => this.refresh());
    new ResizeObserver(() => this.refresh()).observe(viewport.canvas);
    closeMenusWhenLeft();
  }

  show({ scene, parts }) {
    const meshes = [...parts.values()].flatMap((part) => part.scene.meshes);
    const lods = meshes.reduce((most, mesh) => Math.max(most, mesh.lods.length), 0);
    const levels = Array.from({ length: lods }, (_, level) => `Level ${level + 1}`);
    setOptions(byId("lod"), ["Full detail", ...levels]);
    setOptions(byId("camera"), ["Free view", ...scene.cameras.map(({ node }) => node.name)], -1);
    byId("lod").hidden = !lods;
    byId("camera").hidden = !scene.cameras.length;
    this.refresh();
  }

  refresh() {
    const { settings, overlays, view, aspect } = this.viewport;
    for (const box of byId("overlays").querySelectorAll("input"))
      box.checked = overlays.has(box.name);
    byId("camera").value = view.camera?.index ?? -1;
    byId("show").value = settings.show;
    byId("lod").value = Math.min(settings.lod, byId("lod").length - 1);
    byId("studio").checked = settings.studio;
    byId("stops").value = settings.stops;
    const stops = `${settings.stops > 0 ? "+" : ""}${settings.stops}`;
    byId("stops-shown").textContent = stops;
    byId("lighting").textContent =
      (settings.studio ? "Studio light" : "Scene light") + (settings.stops ? ` ${stops}` : "");
    byId("camera-frame").hidden = !view.camera;
    const [width, height] = view.camera ? view.cameraFrame(aspect) : [1, 1];
    Object.assign(byId("camera-frame").style, {
      width: `${100 * width}%`,
      height: `${100 * height}%`,
    });
  }
}

function closeMenusWhenLeft() {
  const close = ({ target, key = "" }) => {
    for (const menu of document.querySelectorAll("details[open]")) {
      if (key === "Escape" || (!key && !menu.contains(target))) menu.removeAttribute("open");
    }
  };
  ["pointerdown", "focusin", "keydown"].forEach((type) => document.addEventListener(type, close));
}
