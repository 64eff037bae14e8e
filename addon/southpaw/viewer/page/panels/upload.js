// The panel that shows a camera's matrices as one graphics API would be given them.

import { multiply, uploadMatrix } from "southpaw";
import { throughCamera } from "../view.js";
import { byId, exact, facts, labelOf, matrixGrid, setOptions } from "./dom.js";

export class UploadPanel {
  #floats = "";

  constructor(container, viewport) {
    this.container = container;
    this.viewport = viewport;
    container.addEventListener("input", () => this.refresh());
    byId("copy").addEventListener("click", async () => {
      await navigator.clipboard.writeText(this.#floats);
      byId("copy").textContent = "Copied";
    });
  }

  show({ scene }) {
    const select = byId("target");
    const earlier = select.selectedOptions[0]?.text ?? "d3d11";
    setOptions(
      select,
      scene.targets.map((target) => target.name),
    );
    select.value = scene.findTarget(earlier)?.index ?? 0;
    this.refresh();
  }

  refresh() {
    const { model, selected, view } = this.viewport;
    if (this.container.hidden || !model) return;
    const { scene, pose } = model;
    const target = scene.targets[byId("target").value];
    const camera = selected?.camera ?? view.camera ?? scene.info.camera ?? scene.cameras[0];
    const reversedZ = byId("reversed").checked;
    const viewpoint = camera
      ? throughCamera(camera, pose, target, reversedZ)
      : this.viewport.viewpoint(target, reversedZ);
    const matrix = {
      projection: viewpoint.projection,
      view: viewpoint.view,
      both: multiply(viewpoint.view, viewpoint.projection),
    }[byId("matrix").value];
    const order = byId("order").value;
    const uploaded = uploadMatrix(matrix, target, order);
    const [near, far] = reversedZ ? [...target.depthRange].reverse() : target.depthRange;
    const rules = [
      ["Camera", camera ? camera.node.name : "The viewer's own, as the file has none"],
      ["Clip depth", `${near} near, ${far} far`],
      ["Clip Y", target.flipY ? "Down; the projection negates it" : "Up"],
      ["Front face", labelOf(target.frontFace)],
      ["Shader packing", labelOf(target.packing)],
      ["Transpose", target.transpose === (order === "v * M") ? "Yes" : "No"],
    ];
    byId("rules").replaceChildren(facts(rules));
    byId("stored").replaceChildren(matrixGrid(matrix, "The matrix"));
    byId("uploaded").replaceChildren(matrixGrid(uploaded, "The 16 floats to upload"));
    byId("copy").textContent = "Copy";
    this.#floats = Array.from(uploaded, exact).join(", ");
  }
}
