// What stands for a chart whose curves were only seen at one moment, as in a kill's log.
import { pointsOf, report } from "./data.js";
import { amountText, element } from "./text.js";

export function isOneMoment(curves) {
  return curves.every((curve) => {
    const [first, second] = pointsOf(curve);
    return !second && (report.recording.samples === 1 || first.until - first.time < 0.002);
  });
}

// Gives the same as `chart`.
export function bars({ title, curves }) {
  const valueOf = (curve) => pointsOf(curve)[0].value;
  const highest = Math.max(1, ...curves.map(valueOf));
  const rows = curves.flatMap((curve) => {
    const bar = element("span", { class: `key ${curve.isLimit ? "rest" : curve.color}` });
    bar.style.width = `${(100 * valueOf(curve)) / highest}%`;
    return [
      element("span", {}, curve.label || curve.title),
      element("strong", {}, amountText(valueOf(curve), curve.unit)),
      bar,
    ];
  });
  return { node: element("figure", { class: "bars", "aria-label": title }, ...rows), end() {} };
}
