// The mouse, touch and keys of the picture, laid out as in Blender.

/** Pixels that a pointer may move and still click. */
const CLICK_SLACK = 4;
const RADIANS_PER_PIXEL = 0.007;
const KEY_TURN = Math.PI / 12;
const QUARTER = Math.PI / 2;

const ARROWS = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
  Numpad4: [1, 0],
  Numpad6: [-1, 0],
  Numpad8: [0, 1],
  Numpad2: [0, -1],
};

/** The yaw and pitch of the front, right and top views, and then of their opposites. */
const SIDES = {
  1: [
    [0, 0],
    [Math.PI, 0],
  ],
  3: [
    [-QUARTER, 0],
    [QUARTER, 0],
  ],
  7: [
    [0, QUARTER],
    [0, -QUARTER],
  ],
};

export function attachNavigation(canvas, viewport) {
  attachPointers(canvas, viewport);
  const onWheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    viewport.move((view) => view.zoom(Math.exp(pixels * (event.ctrlKey ? 0.01 : 0.0015))));
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("dblclick", () => viewport.frameSelection());
}

function attachPointers(canvas, viewport) {
  const pressed = new Map();
  let travelled = 0;
  canvas.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    canvas.focus({ preventScroll: true });
    canvas.setPointerCapture(event.pointerId);
    travelled = pressed.size ? Infinity : 0;
    pressed.set(event.pointerId, event);
  });
  canvas.addEventListener("pointermove", (event) => {
    const last = pressed.get(event.pointerId);
    if (!last) return;
    pressed.set(event.pointerId, event);
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    travelled += Math.hypot(right, down);
    if (travelled <= CLICK_SLACK) return;
    const other = [...pressed.values()].find((finger) => finger !== event);
    const side = Math.min(canvas.clientWidth, canvas.clientHeight) * pressed.size;
    viewport.move((view) => {
      if (other) view.zoom(gap(last, other) / gap(event, other));
      if (other || event.shiftKey || event.buttons & 2) view.pan(right / side, -down / side);
      else if (event.ctrlKey) view.zoom(Math.exp(down * 0.01));
      else view.orbit(right * RADIANS_PER_PIXEL, down * RADIANS_PER_PIXEL);
    });
  });
  canvas.addEventListener("pointerup", (event) => {
    const clicked = pressed.delete(event.pointerId) && travelled <= CLICK_SLACK;
    if (clicked && event.button === 0) viewport.click(event.offsetX, event.offsetY);
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
}

const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;

/** Carries out a key that moves the view, and returns whether it is one. */
export function navigateByKey(event, viewport) {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  const arrow = ARROWS[event.code];
  if (arrow && event.shiftKey) viewport.move((view) => view.pan(arrow[0] / 10, -arrow[1] / 10));
  else if (arrow) viewport.move((view) => view.orbit(arrow[0] * KEY_TURN, arrow[1] * KEY_TURN));
  else if (digit in SIDES) viewport.faceSide(...SIDES[digit][+(event.shiftKey || event.ctrlKey)]);
  else if (event.ctrlKey) return false;
  else if (digit === "5") viewport.move((view) => (view.isOrthographic = !view.isOrthographic));
  else if (digit === "0") viewport.toggleCamera();
  else if (event.key === "+" || event.key === "=") viewport.move((view) => view.zoom(0.8));
  else if (event.key === "-") viewport.move((view) => view.zoom(1.25));
  else if (/^[.f]$/i.test(event.key) || event.code === "NumpadDecimal") viewport.frameSelection();
  else if (event.key === "Home") viewport.frameAll();
  else return false;
  return true;
}
