// What the page shows of one process, one group or the machine, on demand.
import { chart } from "./chart.js";
import { MACHINE_ID, report, subjects } from "./data.js";
import { changeText, element, rateText, sizeText, spaced } from "./text.js";

export function subjectTitle(subject) {
  if (!subject.kind) return `${subject.name} (pid ${subject.pid})`;
  return { cgroup: "cgroup ", tree: "the tree of ", name: "every " }[subject.kind] + subject.name;
}

function isInCgroup(path, outer) {
  return typeof path === "string" && `${path}/`.startsWith(outer === "/" ? outer : `${outer}/`);
}

function isKillOf(subject, kill) {
  if (!subject) return true;
  if (!subject.kind) return kill.victim_id === subject.id;
  const victim = subjects.get(kill.victim_id);
  return Boolean(victim && victim.group_ids.includes(subject.id)) ||
    (subject.kind === "cgroup" && isInCgroup(kill.victim_cgroup || kill.cgroup, subject.name));
}

function leakText(leak) {
  const growth = leak.grew_kb === undefined ?
    `+${leak.grew} at ${rateText(leak.per_hour / 3600, 1, (rate) => rate.toFixed(1))}` :
    `${changeText(leak.grew_kb)} at ${rateText(leak.kb_per_s, 10, sizeText)}`;
  return `Leak: ${spaced(leak.kind)}${leak.also_swap ? " and swap" : ""}, ${growth}`;
}

export function hasCurves(id) {
  return (report.curves[id] || []).length > 0;
}

// One chart of its sizes, and one for each count that leaks, which comes first.
export function subjectCharts(id, height) {
  const subject = subjects.get(id);
  const name = id === MACHINE_ID ? "the machine" : subjectTitle(subject);
  const curves = report.curves[id] || [];
  const sizes = curves.filter((curve) => curve.unit === "kb");
  const peak = subject && subject.peak_between_samples &&
    { time: Math.max(subject.peak_at_s, subject.first_s), value: subject.peak_rss_kb };
  const concerns = (kill) => isKillOf(subject, kill);
  return [
    ...curves.filter((curve) => curve.unit !== "kb").map((curve) =>
      chart({ title: `${curve.title} of ${name}`, curves: [curve], height: 110, concerns })),
    sizes.length && chart({ title: `memory of ${name}`, curves: sizes, height, concerns, peak }),
  ].filter(Boolean);
}

// The process that took the memory; if several of one name did, all of that name.
function causeOf({ cause, at_s: time }) {
  if (!cause) return undefined;
  if (cause.process_count > 1)
    return report.groups.find((each) => each.kind === "name" && each.name === cause.name);
  return report.processes.find((each) =>
    each.pid === cause.pid && each.name === cause.name && each.first_s <= time);
}

// What reached its limit, with the victim and the cause drawn in.
export function killChart(kill, height) {
  const cgroup = report.groups.find((each) => each.kind === "cgroup" && each.name === kill.cgroup);
  const whole = (report.curves[cgroup ? cgroup.id : MACHINE_ID] || [])
    .filter((curve) => curve.unit === "kb");
  const parts = [...new Set([subjects.get(kill.victim_id), causeOf(kill)])].flatMap((part, i) =>
    (part ? report.curves[part.id] : []).filter((curve) => curve.role === "memory")
      .map((curve) => ({ ...curve, title: subjectTitle(part), color: `layer${i + 1}` })));
  const name = cgroup ? subjectTitle(cgroup) : "the machine";
  const curves = [...parts, ...whole.map((curve) =>
    (curve.role === "memory" ? { ...curve, title: name } : curve))];
  const concerns = (each) => each === kill || isKillOf(cgroup, each);
  const isUnseen = !hasCurves(kill.victim_id) && kill.size_kb;
  const peak = isUnseen && { time: kill.at_s, value: kill.size_kb };
  const options = { title: `memory of ${name}`, curves, height, concerns, peak };
  return curves.length > 0 ? [chart(options)] : [];
}

// Gives the element, and the function that ends its charts.
export function subjectDetails(subject) {
  const charts = subjectCharts(subject.id, 150);
  const line = (style, text) => text && element("p", { class: style }, text);
  const node = element("div", { class: "details" },
    element("h3", {}, subjectTitle(subject)),
    line("faint",
      (subject.arguments || []).join(" ") + (subject.arguments_are_cut ? "\u2026" : "")),
    line("faint", subject.cgroup && `In cgroup ${subject.cgroup}`),
    ...(subject.leaks || []).map((leak) => line("bad", leakText(leak))),
    ...(subject.mappings || []).map((mapping) =>
      line("mapping", `${changeText(mapping.change_kb)} in ${mapping.path}`)),
    ...charts.map((each) => each.node),
    line("faint", charts.length === 0 && "No sample has its memory."));
  return { node, end: () => charts.forEach((each) => each.end()) };
}
