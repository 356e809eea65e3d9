// The table of processes, which sorts by any column and has a filter.

const sizeColumn = (title, key) => ({ title, value: (row) => row[key], text: sizeText });

const COLUMNS = [
  { title: "Name", value: (row) => row.name, isText: true },
  { title: "PID", value: (row) => row.pid },
  { title: "Leak", value: (row) => row.leaks.map((leak) => leak.kind).join(", ") || undefined,
    isText: true, style: "bad" },
  { title: "Growth", value: (row) => (row.judged ? row.growth_kb_per_s : undefined),
    text: (rate) => (rate ? rateText(rate, 10, sizeText) : "0") },
  sizeColumn("Peak RSS", "peak_rss_kb"),
  sizeColumn("Last RSS", "last_rss_kb"),
  sizeColumn("Peak PSS", "peak_pss_kb"),
  sizeColumn("Peak swap", "peak_swap_kb"),
  { title: "Descriptors", value: (row) => row.peak_fds },
  { title: "Threads", value: (row) => row.peak_threads },
  { title: "CPU", value: (row) => row.cpu_s, text: timeText },
  { title: "Fate", value: (row) => fateText(row.fate), isText: true },
  { title: "Command", value: (row) => row.arguments.join(" "), isText: true, style: "faint" },
];

function cell(column, process) {
  const value = column.value(process);
  const text = value === undefined ? "" : (column.text ?? String)(value);
  const attributes = { class: `${column.isText ? "text" : ""} ${column.style ?? ""}` };
  if (column.isText) attributes.title = printable(text);
  return element("td", attributes, text);
}

// Rows without a value come last either way.
function compareBy(column, direction) {
  return (a, b) => {
    const [left, right] = [column.value(a.process), column.value(b.process)];
    if (left === undefined || right === undefined)
      return (left === undefined) - (right === undefined);
    return direction * (column.isText ? left.localeCompare(right) : left - right);
  };
}

function showTable(section, processes, total) {
  const columns = COLUMNS.filter((column) => processes.some((process) => column.value(process)));
  const rows = processes.map((process) => ({
    process,
    words: [process.pid, process.name, ...process.arguments].join(" ").toLowerCase(),
    node: element("tr", {}, ...columns.map((column) => cell(column, process))),
  }));
  const filter = section.querySelector("input");
  const refresh = () => {
    const shown = rows.filter((row) => row.words.includes(filter.value.toLowerCase()));
    section.querySelector("tbody").replaceChildren(...shown.map((row) => row.node));
    section.querySelector("span").textContent = `${shown.length} of ${total}`;
  };

  const heads = columns.map((column) => {
    const head = element("th", { scope: "col", class: column.isText ? "text" : "" },
      element("button", { type: "button" }, column.title));
    head.addEventListener("click", () => {
      const before = head.getAttribute("aria-sort");
      const ascending = before ? before === "descending" : Boolean(column.isText);
      heads.forEach((other) => other.removeAttribute("aria-sort"));
      head.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      rows.sort(compareBy(column, ascending ? 1 : -1));
      refresh();
    });
    return head;
  });
  section.querySelector("thead tr").append(...heads);
  filter.addEventListener("input", refresh);
  refresh();
}
