// The bar that says which stretch of time is in view, and changes it.
import { clock, momentText } from "./clock.js";
import { button, durationText, element, fill } from "./text.js";
import { drawAll, listen, pan, showWhole, view, zoom } from "./view.js";

// `choices` are [value, label].
export function chooser(label, choices, choose) {
  const node = element("select", { "aria-label": label },
    ...choices.map(([value, text]) => element("option", { value }, text)));
  node.addEventListener("change", () => choose(node.value));
  return node;
}

export function controls() {
  const range = element("span", { id: "range" });
  const draw = () => {
    const span = view.to - view.from;
    fill(range, `${momentText(view.from, span, true)} to ${momentText(view.to, span)} `,
      element("span", { class: "faint" }, durationText(span)));
  };
  listen({ draw, showCursor() {} });
  draw();

  const zones = [["local", "Local time"], ["utc", "UTC"], ["elapsed", "From the start"]];
  const action = (label, sign, act) => button({ "aria-label": label, title: label }, sign, act);
  return [range, element("span", { class: "buttons" },
    action("Earlier", "\u2190", () => pan(-0.5)),
    action("Later", "\u2192", () => pan(0.5)),
    action("Zoom in", "+", () => zoom(0.4)),
    action("Zoom out", "\u2212", () => zoom(2.5)),
    action("Show the whole recording", "All", showWhole),
    clock.isKnown && chooser("Clock", zones, (zone) => {
      clock.zone = zone;
      drawAll();
    }))];
}
