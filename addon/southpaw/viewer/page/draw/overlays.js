// The lines that show what a file holds besides its surfaces.

import { IDENTITY, isEmpty, product, radiusOf, scaled } from "../geometry.js";
import { Lines } from "./lines.js";
import * as shapes from "./shapes.js";

const SELECTED = [1, 0.4, 0.06, 1];
const GRID_CELLS = 20;

/** Each overlay's label and linear colour. It draws once for the `model`, or for each `node`. */
export const OVERLAYS = {
  grid: { label: "Grid", color: [0.35, 0.37, 0.4, 1], model: drawGrid },
  bones: { label: "Bones", color: [0.2, 0.7, 1, 1], node: shapes.drawBone },
  bounds: { label: "Bounds", color: [0.7, 0.7, 0.7, 1], model: drawBounds },
  colliders: { label: "Colliders", color: [0.15, 0.9, 0.3, 1], node: shapes.drawColliders },
  triggers: { label: "Triggers", color: [0.9, 0.25, 0.8, 1], node: shapes.drawTrigger },
  markers: { label: "Other empties", color: [0.55, 0.45, 1, 1], node: shapes.drawMarker },
  curves: { label: "Curves and points", color: [0.1, 0.85, 0.8, 1], node: shapes.drawCurves },
  lights: { label: "Lights", color: [1, 0.8, 0.25, 1], model: drawLights },
  cameras: { label: "Cameras", color: [1, 0.45, 0.4, 1], node: shapes.drawCamera },
};

/** Draws the overlays with these names. */
export function overlayLines(uploaded, names, usedCamera) {
  const lines = new Lines();
  const context = contextOf(uploaded, usedCamera);
  for (const [name, overlay] of Object.entries(OVERLAYS)) {
    if (!names.has(name)) continue;
    Object.assign(lines, { color: overlay.color, matrix: IDENTITY });
    overlay.model?.(lines, context);
    for (const { part, matrix } of overlay.node ? uploaded.placements : []) {
      const inPart = { ...context, scatters: part.scatters };
      for (const node of part.scene.nodes) {
        lines.matrix = product(part.pose.worldMatrix(node), matrix);
        overlay.node(lines, node, inPart);
      }
    }
  }
  return lines;
}

/** Draws all shapes of the selected node, whichever overlays are on. */
export function selectionLines(uploaded, selected, usedCamera) {
  const lines = new Lines();
  lines.color = SELECTED;
  if (selected) drawAllShapes(lines, selected, contextOf(uploaded, usedCamera));
  return lines;
}

/** Returns the box that holds the shapes of some nodes of the opened file. */
export function shapeBounds(uploaded, nodes) {
  const lines = new Lines();
  const context = contextOf(uploaded, null);
  for (const node of nodes) {
    drawAllShapes(lines, node, context);
    lines.line([0, 0, 0], [0, 0, 0]);
  }
  return lines.bounds();
}

function contextOf(uploaded, usedCamera) {
  const { batches, model } = uploaded;
  const iconSize = ((!isEmpty(batches.bounds) && radiusOf(batches.bounds)) || 2) / 40;
  const forward = model.scene.info.forward === "POSITIVE_Y" ? 1 : -1;
  return { uploaded, usedCamera, iconSize, forward, scatters: model.root.scatters };
}

function drawAllShapes(lines, node, context) {
  const world = context.uploaded.model.pose.worldMatrix(node);
  for (const overlay of Object.values(OVERLAYS)) {
    lines.matrix = world;
    overlay.node?.(lines, node, context);
  }
  if (node.light) shapes.drawLight(lines, node.light, world, context);
}

/** The ground has cells of a power of ten metres, and fades towards its rim. */
function drawGrid(lines, { uploaded, usedCamera }) {
  const { bounds } = uploaded.batches;
  if (usedCamera) return;
  const reach = isEmpty(bounds) ? 2 : Math.max(...bounds.map(Math.abs), 1e-6);
  const cell = 10 ** Math.ceil(Math.log10(reach / 12));
  const grey = lines.color;
  const axisColors = [
    [0.8, 0.12, 0.12],
    [0.12, 0.25, 0.9],
  ];
  for (let across = -GRID_CELLS; across <= GRID_CELLS; across++) {
    for (let along = -GRID_CELLS; along < GRID_CELLS; along++) {
      const fade = Math.max(1 - Math.hypot(across, along + 0.5) / GRID_CELLS, 0) ** 2;
      const [side, start, end] = scaled([across, along, along + 1], cell);
      axisColors.forEach((axisColor, axis) => {
        lines.color = across ? [...grey.slice(0, 3), 0.16 * fade] : [...axisColor, 0.5 * fade];
        if (axis) lines.line([side, 0, start], [side, 0, end]);
        else lines.line([start, 0, side], [end, 0, side]);
      });
    }
  }
  lines.gridCount = lines.count;
}

/** A node with several materials has the same bounds in several batches. */
function drawBounds(lines, { uploaded }) {
  const boxes = new Map(uploaded.batches.members().map(({ bounds }) => [bounds.join(), bounds]));
  for (const bounds of boxes.values()) if (!isEmpty(bounds)) lines.box(bounds);
}

function drawLights(lines, context) {
  for (const { light, world } of context.uploaded.lights) {
    shapes.drawLight(lines, light, world, context);
  }
}
