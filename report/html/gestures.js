// What the mouse, a finger and the keyboard do to a chart.
import { indexAt } from "./data.js";
import { moveCursor, pan, showRange, showWhole, view, whole, zoom } from "./view.js";

const LEAST_DRAG_PIXELS = 8;

// Pointing or tapping reads the values; dragging sideways zooms.
export function followPointer(plot, timeAt, showSelection) {
  let pressedAt = null;
  const isDrag = (event) =>
    pressedAt !== null && Math.abs(event.clientX - pressedAt) >= LEAST_DRAG_PIXELS;
  const dragged = (event) => [timeAt(pressedAt), timeAt(event.clientX)].sort((a, b) => a - b);
  const release = () => {
    pressedAt = null;
    showSelection(null);
  };

  plot.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pressedAt = event.clientX;
    plot.setPointerCapture(event.pointerId);
    moveCursor(timeAt(event.clientX));
  });
  plot.addEventListener("pointermove", (event) => {
    moveCursor(timeAt(event.clientX));
    showSelection(isDrag(event) ? dragged(event) : null);
  });
  plot.addEventListener("pointerup", (event) => {
    if (isDrag(event)) showRange(...dragged(event));
    release();
  });
  plot.addEventListener("pointercancel", release);
  plot.addEventListener("dblclick", showWhole);
}

// `stops` gives the chart's points in time order.
export function followKeys(plot, stops) {
  const step = (count) => {
    const points = stops();
    const at = view.cursor === null ? (count > 0 ? view.from - 1e-6 : view.to + 1e-6) : view.cursor;
    const index = indexAt(points, count > 0 ? at : at - 1e-6) + (count > 0 ? count : count + 1);
    const point = points[Math.max(0, Math.min(index, points.length - 1))];
    if (point) moveCursor(point.time);
  };
  const actions = new Map([
    ["ArrowRight", (event) => step(event.shiftKey ? 10 : 1)],
    ["ArrowLeft", (event) => step(event.shiftKey ? -10 : -1)],
    ["Home", () => moveCursor(whole.from)],
    ["End", () => moveCursor(whole.to)],
    ["+", () => zoom(0.5)],
    ["=", () => zoom(0.5)],
    ["-", () => zoom(2)],
    ["[", () => pan(-0.5)],
    ["]", () => pan(0.5)],
    ["0", showWhole],
    ["Escape", () => moveCursor(null)],
  ]);
  plot.addEventListener("keydown", (event) => {
    if (!actions.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions.get(event.key)(event);
  });
}
