// The stretch of time in view and the moment under the cursor, which all charts share.
import { report } from "./data.js";

const LEAST_SPAN = 0.05;
// It begins after 0 if the page is of a window.
export const whole = { from: report.from_s, to: Math.max(report.to_s, report.from_s + LEAST_SPAN) };
export const view = { ...whole, cursor: null };

const listeners = new Set();

// A listener has `draw` and `showCursor`. Gives the function that removes it.
export function listen(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function drawAll() {
  listeners.forEach((listener) => listener.draw());
}

export function showRange(from, to) {
  const span = Math.min(Math.max(to - from, LEAST_SPAN), whole.to - whole.from);
  view.from = Math.max(whole.from, Math.min((from + to - span) / 2, whole.to - span));
  view.to = whole.to - view.from - span < 1e-6 ? whole.to : view.from + span;
  drawAll();
}

export function showWhole() {
  showRange(whole.from, whole.to);
}

function isInView(time) {
  return time !== null && time >= view.from && time <= view.to;
}

export function zoom(factor) {
  const fixed = isInView(view.cursor) ? view.cursor : (view.from + view.to) / 2;
  showRange(fixed - (fixed - view.from) * factor, fixed + (view.to - fixed) * factor);
}

export function pan(spans) {
  const shift = (view.to - view.from) * spans;
  showRange(view.from + shift, view.to + shift);
}

// The view follows the cursor.
export function moveCursor(time) {
  view.cursor = time;
  const half = (view.to - view.from) / 2;
  if (time !== null && !isInView(time)) showRange(time - half, time + half);
  else listeners.forEach((listener) => listener.showCursor());
}
