// The scene's light, as the shaders take it. preview/lights.py says what a light's four rows hold.

import { product, row, scaled, transformed, unit } from "../geometry.js";

export const MAX_LIGHTS = 64;
const ALL_AROUND = [-2, -1];
const STUDIO_AMBIENT = 0.3;

/** Lists every light that shines, each with its `light` record, `world` matrix and `power`. */
export function placedLights(placements) {
  const found = [];
  for (const { part, matrix } of placements) {
    const { pose, scene } = part;
    for (const node of part.lightNodes.filter((candidate) => part.isVisible(candidate))) {
      const power = scaled(pose.get(node, "color"), pose.get(node, "power"));
      found.push({ light: node.light, world: product(pose.worldMatrix(node), matrix), power });
    }
    for (const { light, node, instances } of scene.scatters) {
      if (!light || !part.isVisible(node)) continue;
      const worlds = product(instances, product(pose.worldMatrix(node), matrix));
      const power = scaled(light.color, light.power);
      for (let at = 0; at < worlds.length; at += 16) {
        found.push({ light, world: worlds.subarray(at, at + 16), power });
      }
    }
  }
  return found;
}

/** Returns the 16 floats of one light. */
export function lightRows({ light, world, power }) {
  const [position, axis] = [row(world, 3), unit(row(world, 2))];
  if (light.kind === "SUN") return [...position, 0, ...axis, 0, ...power, 0, ...ALL_AROUND, 0, 0];
  const reach = light.range ? 1 / light.range ** 2 : 0;
  if (light.kind === "RECTANGLE" || light.kind === "ELLIPSE") {
    const intensity = [...scaled(power, 1 / Math.PI), (light.size[0] * light.size[1]) / Math.PI];
    return [...position, 1, ...axis, 1, ...intensity, 0, 1e-4, reach, 0];
  }
  const edge = Math.cos(light.angle / 2);
  const fade = Math.max((1 - edge) * light.blend, 1e-4);
  const cone = light.kind === "SPOT" ? [edge, edge + fade] : ALL_AROUND;
  const intensity = [...scaled(power, 1 / (4 * Math.PI)), light.radius ** 2];
  return [...position, 1, ...axis, 0, ...intensity, ...cone, reach, 0];
}

/** Returns the lights that are brightest at the eye, as many as the shaders take. */
export function brightest(lights, eye) {
  if (lights.length <= MAX_LIGHTS) return lights;
  const brightness = (rows) => {
    const distance = Math.hypot(rows[0] - eye[0], rows[1] - eye[1], rows[2] - eye[2]);
    return Math.hypot(rows[8], rows[9], rows[10]) / (1 + rows[3] * distance ** 2);
  };
  const rated = lights.map((rows) => ({ rows, rating: brightness(rows) }));
  rated.sort((first, second) => second.rating - first.rating);
  return rated.slice(0, MAX_LIGHTS).map(({ rows }) => rows);
}

/** Returns even light and a sun at the shoulder of an eye with this world matrix. */
export function studioLighting(world) {
  const axis = unit(transformed([0.4, -0.5, 0.75], world, 0));
  const power = scaled([1, 1, 1], Math.PI * (1 - STUDIO_AMBIENT));
  const sun = [0, 0, 0, 0, ...axis, 0, ...power, 0, ...ALL_AROUND, 0, 0];
  return { ambient: scaled([1, 1, 1], STUDIO_AMBIENT), lights: [sun] };
}
