// Fills the page from its data.
import { chart } from "./chart.js";
import { momentText } from "./clock.js";
import { chooser, controls } from "./controls.js";
import { MACHINE_ID, report, subjects } from "./data.js";
import { killText } from "./marks.js";
import { hasCurves, killChart, subjectCharts, subjectTitle } from "./subject.js";
import { groupTable, processTable } from "./tables.js";
import { button, countText, durationText, element, fill, sizeText, spaced } from "./text.js";
import { drawAll, listen, moveCursor, showRange, whole } from "./view.js";

const OPEN_FINDINGS = 2;
const TROUBLE_NOUNS = {
  leak: ["suspected leak"], throttled: ["stall"], stuck: ["stuck process", "es"],
  growth: ["large rise"],
};
const { recording, machine } = report;
const isDamage = (finding) => finding.kind === "damaged";

function show(id, children) {
  const section = document.getElementById(id);
  section.hidden = children.length === 0;
  section.append(...children.filter(Boolean));
}

function verdictText() {
  const counts = new Map();
  for (const { kind } of report.findings.filter((finding) => finding.is_trouble))
    counts.set(kind, (counts.get(kind) || 0) + 1);
  if (counts.has("kill")) counts.set("kill", recording.kill_count || report.kill_entry_count);
  if (counts.size > 0)
    return [...counts].map(([kind, count]) =>
      countText(count, ...(TROUBLE_NOUNS[kind] || [spaced(kind)]))).join(", ");
  if (report.findings.some((finding) => finding.kind === "no_evidence"))
    return "This input cannot tell";
  return recording.leaks_judged ? "No sustained growth" : "Too short to judge growth";
}

function factsText() {
  return [
    machine.host,
    [machine.kernel && `Linux ${machine.kernel}`, machine.architecture].join(" ").trim(),
    machine.cpus && countText(machine.cpus, "CPU"),
    machine.total_kb && `${sizeText(machine.total_kb)} of memory`,
    (recording.samples ? countText(recording.samples, "sample") : "events") +
      (recording.duration_s ? ` over ${durationText(recording.duration_s)}` : ""),
  ].filter(Boolean).join(" \u00b7 ");
}

function damageNotices() {
  const texts = report.findings.filter(isDamage).map((finding) => finding.text);
  if (texts.length === 0 && report.is_damaged)
    texts.push("The input is damaged. This page covers what could be read.");
  return texts.map((text) => element("p", {}, text));
}

// It names a time on the chosen clock, and zooms to it.
function momentButton(time) {
  const node = button({ class: "moment", title: "Zoom to this moment" }, "", () => {
    const half = Math.max((whole.to - whole.from) / 200, 20 * report.interval_s);
    showRange(time - half, time + half);
    moveCursor(time);
  });
  const draw = () => fill(node, momentText(time, report.to_s - report.from_s || Infinity));
  listen({ draw, showCursor() {} });
  draw();
  return node;
}

// The charts are made when they are first opened.
function chartsOnDemand({ title, charts }, isOpen) {
  const node = element("details", {}, element("summary", { class: "faint" }, `Chart of ${title}`));
  const make = () => node.open && node.children.length === 1 &&
    node.append(...charts().map((each) => each.node));
  node.addEventListener("toggle", make);
  node.open = isOpen;
  make();
  return node;
}

// What there is to draw of a finding, or null.
function evidenceOf(finding) {
  const id = finding.subject_id;
  const kills = finding.kind === "kill" ? report.kills : [];
  const kill = kills.find((each) => each.victim_id === id) ||
    kills.find((each) => each.at_s === finding.at_s);
  if (kill && (hasCurves(MACHINE_ID) || hasCurves(id)))
    return { title: "the memory up to this kill", charts: () => killChart(kill, 170) };
  if (!hasCurves(id) || !(id === MACHINE_ID ? finding.is_trouble : subjects.has(id))) return null;
  const title = id === MACHINE_ID ? "the machine" : subjectTitle(subjects.get(id));
  return { title, charts: () => subjectCharts(id, 150) };
}

function findingCards() {
  const opened = new Set([MACHINE_ID]); // its chart follows anyway
  return report.findings.filter((finding) => !isDamage(finding)).map((finding) => {
    const evidence = evidenceOf(finding);
    const isOpen = !opened.has(finding.subject_id) && opened.size <= OPEN_FINDINGS;
    opened.add(finding.subject_id);
    return element("article", { class: `card finding ${finding.is_trouble ? "trouble" : ""}` },
      element("p", {},
        element("strong", { class: "kind" }, spaced(finding.kind)),
        typeof finding.at_s === "number" && momentButton(finding.at_s),
        element("span", { class: "sentence" }, finding.text)),
      finding.command && element("p", { class: "faint" }, element("code", {}, finding.command)),
      evidence && chartsOnDemand(evidence, isOpen));
  });
}

function machineCard() {
  return element("div", { class: "card" },
    ...subjectCharts(MACHINE_ID, 170).map((each) => each.node));
}

function stackCard() {
  const holder = element("div", {});
  let shown = null;
  const choose = (by) => {
    const { layers } = report.stacks.find((stack) => stack.by === by);
    if (shown) shown.end();
    const title = `memory by ${by}`;
    shown = chart({ title, curves: layers, height: 200, isStack: true, concerns: () => true });
    fill(holder, shown.node);
  };
  choose(report.stacks[0].by);
  const choices = report.stacks.map((stack) => [stack.by, `By ${stack.by}`]);
  return element("div", { class: "card" },
    element("p", { class: "faint" }, chooser("Grouping", choices, choose),
      " The largest groups. Pages that two groups share count in each."),
    holder);
}

function killItem(kill) {
  const holders = (kill.holders || []).map((each) => `${each.name} ${sizeText(each.size_kb)}`);
  return element("li", {}, momentButton(kill.at_s), [
    killText(kill),
    typeof kill.pid === "number" && `pid ${kill.pid}`,
    kill.killer && `by ${spaced(kill.killer)}`,
    typeof kill.size_kb === "number" && `holding ${sizeText(kill.size_kb)}`,
    kill.cgroup && `at the limit of ${kill.cgroup}`,
  ].filter(Boolean).join(", "),
  holders.length > 0 &&
    element("span", { class: "faint" }, `. Others held: ${holders.join(", ")}.`));
}

const list = (items) => (items.length > 0 ? [element("ul", {}, ...items)] : []);
const omitted = (count) =>
  (count > 0 ? [element("p", { class: "faint" }, `The page has no room for ${count} more.`)] : []);

fill(document.getElementById("verdict"), verdictText());
fill(document.getElementById("facts"), factsText());
show("damage", damageNotices());
show("controls", report.to_s > report.from_s ? controls() : []);
show("findings", [...findingCards(), ...omitted(report.finding_count - report.findings.length)]);
show("machine", hasCurves(MACHINE_ID) ? [machineCard()] : []);
show("stack", report.stacks.length > 0 ? [stackCard()] : []);
show("kills",
  [...list(report.kills.map(killItem)), ...omitted(report.kill_entry_count - report.kills.length)]);
show("groups", report.groups.length > 0 ? groupTable() : []);
show("processes", report.processes.length > 0 ? processTable() : []);
show("blind-spots", list(report.blind_spots.map((sentence) => element("li", {}, sentence))));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
