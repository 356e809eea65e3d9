// Fills the page from its data, which is `proctape report --json` with series added.

const report = JSON.parse(document.getElementById("data").textContent);
const { recording, machine } = report;

function show(id, selector, children) {
  const section = document.getElementById(id);
  section.hidden = children.length === 0;
  (selector ? section.querySelector(selector) : section).append(...children);
}

function showHead() {
  const findings = [
    recording.leak_count ? countText(recording.leak_count, "suspected leak") :
    recording.leaks_judged ? "No sustained growth" : "Too short to judge growth",
    recording.kill_count && `${countText(recording.kill_count, "process", "es")} killed for memory`,
  ];
  const facts = [
    machine.host,
    [machine.kernel && `Linux ${machine.kernel}`, machine.architecture].join(" ").trim(),
    machine.cpus && countText(machine.cpus, "CPU"),
    machine.total_kb && `${sizeText(machine.total_kb)} of memory`,
    recording.date,
    (recording.samples ? countText(recording.samples, "sample") : "trace events") +
      (recording.duration_s ? ` over ${timeText(recording.duration_s)}` : ""),
  ];
  fill(document.getElementById("verdict"), {}, [findings.filter(Boolean).join(", ")]);
  fill(document.getElementById("coverage"), {}, [facts.filter(Boolean).join(" \u00b7 ")]);
}

function machineCard() {
  const curves = [{ points: report.machine_used, style: "" }];
  if (report.machine_swap.some((point) => point[2] > 0))
    curves.push({ points: report.machine_swap, style: "swap" });
  const to = recording.duration_s;
  const explained = changeText(machine.explained_kb);
  const shares = recording.selection ? `the chosen processes explain ${explained}` :
    `processes explain ${explained}; ${changeText(machine.unexplained_kb)} is unexplained`;
  const balance = machine.change_kb === undefined ? "" :
    ` Of a change of ${changeText(machine.change_kb)}, ${shares}.`;
  return element("div", { class: "card" },
    element("p", {}, `At most ${sizeText(machine.used_peak_kb)} was in use.${balance}`),
    chart("In use", { curves, from: 0, to, end: to, height: 180, isSize: true, kills: report.kills }));
}

function killItem(kill) {
  const cause = kill.killer === "oom" ? "the OOM killer" : "the low-memory killer";
  const size = kill.size_kb === undefined ? "" : `, holding ${sizeText(kill.size_kb)}`;
  const others = kill.holders.map((holder) => `${holder.name} ${sizeText(holder.size_kb)}`);
  return element("li", {},
    `At ${timeText(kill.at_s)} ${cause} took `,
    kill.count > 1 ? `${kill.count} processes, among them ` : "",
    kill.pid === null ? "an unknown process" : element("strong", {}, kill.name),
    kill.pid === null ? "" : ` (pid ${kill.pid}${kill.traced ? "" : ", the likely victim"})`,
    `${size}.`,
    element("p", { class: "faint" }, others.length ? `Others held: ${others.join(", ")}.` : ""));
}

function leakLine(leak) {
  const growth = leak.grew_kb === undefined ?
    `+${leak.grew} at ${rateText(leak.per_hour / 3600, 1, (rate) => rate.toFixed(1))}` :
    `${changeText(leak.grew_kb)} at ${rateText(leak.kb_per_s, 10, sizeText)}`;
  return element("p", { class: "bad" }, `${leak.kind}${leak.also_swap ? " and swap" : ""} ${growth}`);
}

function processCharts(process) {
  const { memory, swap, ...others } = process.series;
  const kills = report.kills.filter((kill) => kill.pid === process.pid && kill.name === process.name);
  const to = Math.max(process.last_s, ...kills.map((kill) => kill.at_s));
  const frame = { from: process.first_s, to, end: process.last_s, height: 120, kills };
  const charts = Object.entries(others).map(([kind, points]) =>
    chart(kind, { ...frame, curves: [{ points, style: "leaking" }], isSize: kind === "gpu" }));
  const leaksMemory = process.leaks.length > charts.length;
  if (charts.length > 0 && !leaksMemory) return charts;

  const curves = [{ points: memory, style: leaksMemory ? "leaking" : "" }];
  if (swap) curves.push({ points: swap, style: "swap" });
  const peak = process.peak_between_samples ?
    { time: Math.max(process.peak_at_s, process.first_s), value: process.peak_rss_kb } : undefined;
  return [chart(swap ? "RSS with swap" : "RSS", { ...frame, curves, isSize: true, peak }), ...charts];
}

function processCard(process) {
  const command = process.arguments.join(" ");
  const peak = `Peak ${sizeText(process.peak_rss_kb)}` +
    (process.peak_between_samples ? ", between samples" : "");
  return element("article", { class: "card" },
    element("h3", { class: "clipped" }, process.name, " ",
      element("span", { class: "faint" }, `pid ${process.pid}, ${fateText(process.fate)}`)),
    element("p", { class: "faint clipped", title: printable(command) }, command || "\u00a0"),
    ...(process.leak ? process.leaks.map(leakLine) : [element("p", {}, peak)]),
    ...processCharts(process),
    ...process.mappings.map((mapping) =>
      element("p", { class: "faint clipped" }, `${changeText(mapping.change_kb)} in ${mapping.path}`)));
}

const charted = report.processes.filter((process) => process.series);
showHead();
show("machine", null, report.machine_used.length ? [machineCard()] : []);
show("kills", "ul", report.kills.map(killItem));
show("leaks", ".cards", charted.filter((process) => process.leak).map(processCard));
show("leaders", ".cards", charted.filter((process) => !process.leak).map(processCard));
show("blind-spots", "ul", report.blind_spots.map((sentence) => element("li", {}, sentence)));
showTable(document.getElementById("processes"), report.processes, recording.process_count);
