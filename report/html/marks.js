// Kills, gaps, reboots and peaks, as elements that lie over a chart.
import { momentText } from "./clock.js";
import { gaps, report } from "./data.js";
import { durationText, element, sizeText, spaced } from "./text.js";
import { view } from "./view.js";

const LETTER_PIXELS = 7;
const MAX_LABEL_LETTERS = 32;

const longestGaps = [...gaps].sort((a, b) => b.to_s - b.from_s - (a.to_s - a.from_s));

export function killText(kill) {
  const victim = kill.name || (kill.count > 1 ? `${kill.count} processes` : "a process");
  return `${victim} ${kill.name && !kill.certain ? "probably " : ""}killed`;
}

export function gapText(gap) {
  return gap.cause === "reboot" ? "reboot" : `no samples (${spaced(gap.cause)})`;
}

// Each is { kind, from, to, label }; those that the chart is about come first.
function marksOf({ concerns, peak }) {
  const kill = (each, kind) => ({ kind, from: each.at_s, to: each.at_s, label: killText(each) });
  return [
    ...report.kills.filter(concerns).map((each) => kill(each, "kill")),
    ...longestGaps.map((gap) => ({
      kind: gap.cause === "reboot" ? "gap reboot" : "gap", from: gap.from_s, to: gap.to_s,
      label: `${gapText(gap)}, ${durationText(gap.to_s - gap.from_s)}`,
    })),
    ...(peak ? [{
      kind: "peak", from: peak.time, to: peak.time, value: peak.value,
      label: `${sizeText(peak.value)} between samples`,
    }] : []),
    ...report.kills.filter((each) => !concerns(each)).map((each) => kill(each, "kill other")),
  ];
}

// `x` and `y` give pixels within the layer. A label is shown where it covers no earlier one.
export function markElements(options, x, y, width) {
  const taken = [];
  const isFree = (left, right) =>
    left >= 0 && right <= width && taken.every(([from, to]) => right < from || left > to);
  const inView = marksOf(options).filter((mark) => mark.to >= view.from && mark.from <= view.to);
  return inView.map((mark) => {
    const [left, right] = [Math.max(0, x(mark.from)), Math.min(width, x(mark.to))];
    const title = `${mark.label}, at ${momentText(mark.from, view.to - view.from)}`;
    const node = element("div", { class: `mark ${mark.kind}`, title });
    Object.assign(node.style, { left: `${left}px`, width: `${right - left}px` });
    if (mark.value) node.style.setProperty("--level", `${y(mark.value)}px`);

    const room = Math.min(mark.label.length, MAX_LABEL_LETTERS) * LETTER_PIXELS + 8;
    const within = right - left > room ? [(left + right - room) / 2, right - room] : [];
    const start = [left, ...within, left - room].find((place) => isFree(place, place + room));
    if (start !== undefined && mark.kind !== "kill other") {
      taken.push([start, start + room]);
      const label = element("span", { class: start < left ? "before" : "" }, mark.label);
      Object.assign(label.style, { left: `${start - left}px`, width: `${room}px` });
      node.append(label);
    }
    return node;
  });
}
