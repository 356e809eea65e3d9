// The columns of the two tables. Those of metrics come with the data.
import { report } from "./data.js";
import { subjectTable } from "./table.js";
import { amountText, durationText, rateText, sizeText, spaced } from "./text.js";

const NAME = { title: "Name", value: (row) => row.name, isText: true };
const LEAK = {
  title: "Leak", isText: true, style: "bad",
  value: (row) => (row.leaks || []).map((leak) => spaced(leak.kind)).join(", ") || undefined,
};

function metricColumns(columns) {
  return columns.map(({ title, unit }, i) => ({
    title: title[0].toUpperCase() + title.slice(1),
    value: (row) => row.figures[i],
    text: (value) => amountText(value, unit),
  }));
}

export function groupTable() {
  return subjectTable({
    noun: "groups",
    listed: report.groups,
    total: report.group_count,
    columns: [
      { ...NAME, style: "path" },
      {
        title: "Kind", isText: true,
        value: (row) => (row.kind === "tree" ? `tree of pid ${row.pid}` : row.kind),
      },
      LEAK,
      { title: "Total", value: (row) => row.peak_kb, text: sizeText },
      { title: "Limit", value: (row) => row.limit_kb, text: sizeText },
      { title: "Processes in all", value: (row) => row.process_count },
      { title: "Stalled", value: (row) => row.stalled_s, text: durationText },
      { title: "Restarts", value: (row) => row.restarts },
      { title: "Known as", value: (row) => row.label, isText: true, style: "faint" },
    ],
    moreWords: (group) => report.processes
      .filter((process) => process.group_ids.includes(group.id)).map((process) => process.name),
  });
}

export function processTable() {
  const [first, ...others] = metricColumns(report.columns);
  return subjectTable({
    noun: "processes",
    listed: report.processes,
    total: report.recording.process_count,
    columns: [
      NAME,
      { title: "PID", value: (row) => row.pid },
      LEAK,
      first,
      {
        title: "Growth", value: (row) => (row.judged ? row.growth_kb_per_s : undefined),
        text: (rate) => (rate ? rateText(rate, 10, sizeText) : "0"),
      },
      { title: "Fate", value: (row) => spaced(row.fate), isText: true },
      { title: "CPU", value: (row) => row.cpu_s, text: durationText },
      ...others,
      { title: "Command", value: (row) => row.arguments.join(" "), isText: true, style: "faint" },
    ],
    moreWords: (process) => [process.cgroup, ...(process.mappings || []).map((x) => x.path)],
  });
}
