// A table of subjects that sorts by any column and has a filter. A row opens into its charts.
import { subjectDetails } from "./subject.js";
import { button, element, fill } from "./text.js";

const FIRST_ROWS = 25;

// A column has `title` and `value`. It may have `isText`, `style`, and `text` to format a value.
function cellText(column, subject) {
  const value = column.value(subject);
  return value === undefined || value === null ? "" : (column.text || String)(value);
}

// Rows without a value come last either way.
function compareBy(column, direction) {
  return (a, b) => {
    const [left, right] = [a, b].map((row) => column.value(row.subject));
    const [lacksLeft, lacksRight] = [left, right].map((x) => x === undefined || x === null);
    if (lacksLeft || lacksRight) return lacksLeft - lacksRight;
    return direction * (column.isText ? left.localeCompare(right) : left - right);
  };
}

function makeRow(subject, columns, moreWords) {
  const texts = columns.map((column) => cellText(column, subject));
  const opener = element("button", { type: "button", "aria-expanded": "false" }, texts[0] || "?");
  const node = element("tr", { class: "subject" }, ...columns.map((column, i) =>
    element("td", {
      class: `${column.isText ? "text" : ""} ${column.style || ""}`,
      ...(column.isText ? { title: texts[i] } : {}),
    }, i === 0 ? opener : texts[i])));
  const words = [...texts, ...moreWords(subject)].join("\n").toLowerCase();
  const row = { subject, node, words, details: null };

  node.addEventListener("click", () => {
    if (row.details) {
      row.details.end();
      row.details.node.remove();
      row.details = null;
    } else {
      const { node: content, end } = subjectDetails(subject);
      const cell = element("td", { colspan: String(columns.length) }, content);
      row.details = { node: element("tr", {}, cell), end };
      node.after(row.details.node);
    }
    opener.setAttribute("aria-expanded", String(Boolean(row.details)));
  });
  return row;
}

function headCells(columns, sort) {
  const heads = columns.map((column, i) =>
    element("th", { scope: "col", class: column.isText ? "text" : "" },
      button({}, column.title, () => {
        const before = heads[i].getAttribute("aria-sort");
        const ascending = before ? before === "descending" : Boolean(column.isText);
        heads.forEach((head) => head.removeAttribute("aria-sort"));
        heads[i].setAttribute("aria-sort", ascending ? "ascending" : "descending");
        sort(compareBy(column, ascending ? 1 : -1));
      })));
  return heads;
}

// `total` is how many the recording had. `moreWords` gives what else the filter finds a row by.
export function subjectTable({ noun, listed, total, columns: allColumns, moreWords }) {
  const columns = allColumns.filter((column, i) => i === 0 || listed.some(column.value));
  const rows = listed.map((subject) => makeRow(subject, columns, moreWords));
  const filter = element("input",
    { type: "search", placeholder: `Filter the ${noun}`, "aria-label": `Filter the ${noun}` });
  const [body, count, more] = [element("tbody", {}), element("span", { class: "faint" }),
    element("p", {})];
  const left = total > rows.length ? ` The page has no room for ${total - rows.length} more.` : "";
  let most = FIRST_ROWS;

  function refresh() {
    const found = rows.filter((row) => row.words.includes(filter.value.toLowerCase()));
    const shown = found.slice(0, most);
    fill(body, ...shown.flatMap((row) => [row.node, row.details && row.details.node]));
    fill(count, `${shown.length} of ${rows.length}. Sizes and counts are peaks. ` +
      `Choose a row for its chart.${left}`);
    fill(more, shown.length < found.length && button({}, `Show all ${found.length}`, () => {
      most = Infinity;
      refresh();
    }));
  }

  const heads = headCells(columns, (compare) => {
    rows.sort(compare);
    refresh();
  });
  filter.addEventListener("input", refresh);
  refresh();
  return [
    element("p", {}, filter, " ", count),
    element("div", { class: "scroll" },
      element("table", {}, element("thead", {}, element("tr", {}, ...heads)), body)),
    more,
  ];
}
