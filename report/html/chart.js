// A chart of curves over the shared view, with a legend that gives their values at the cursor.
// dygraphs draws the curves and the axes. It writes labels as HTML, so it is only given figures.
/* global Dygraph */
import { bars, isOneMoment } from "./bars.js";
import { momentText, timeTicks } from "./clock.js";
import { gapAt, gaps, indexAt, pointAt, pointsOf, report } from "./data.js";
import { followKeys, followPointer } from "./gestures.js";
import { gapText, killText, markElements } from "./marks.js";
import { amountText, durationText, element, fill } from "./text.js";
import { listen, view } from "./view.js";

const TIME_LABEL_PIXELS = 84;
const VALUE_LABEL_PIXELS = 62;
const INSTANT = 1e-6;
// A limit that is more than this many times the highest value would flatten the curves.
const MAX_LIMIT_RATIO = 4;

// Its legend would write styles that the page's policy forbids.
Dygraph.PLUGINS = [Dygraph.Plugins.Axes, Dygraph.Plugins.Grid];

function themeColor(name) {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
}

// The smallest round number that is `least` or more.
function roundStep(least, unit) {
  const base = unit === "kb" ? 1024 : 1000;
  const scale = base ** Math.max(0, Math.floor(Math.log(least) / Math.log(base)));
  return scale * [1, 2, 5, 10, 20, 50, 100, 200, base / 2, base].find((n) => n * scale >= least);
}

// Every time in view at which something begins, changes or ends.
function timesInView(curves) {
  const times = new Set([view.from, view.to]);
  const add = (time) => time > view.from && time < view.to && times.add(time);
  for (const curve of curves) {
    const points = pointsOf(curve);
    for (let i = indexAt(points, view.from) + 1; i < points.length && points[i].time < view.to; i++)
      add(points[i].time);
    add(curve.end_s + INSTANT);
  }
  for (const gap of gaps) [gap.from_s + INSTANT, gap.to_s].forEach(add);
  return [...times].sort((a, b) => a - b);
}

// dygraphs draws its last series on top, and stacks it at the bottom.
function inDrawingOrder(curves) {
  return [...curves].reverse();
}

// The rows that dygraphs takes, and the highest value that the chart must show.
function rowsInView({ curves, isStack, peak }) {
  let highest = peak && peak.time >= view.from && peak.time <= view.to ? peak.value : 0;
  let limit = 0;
  const rows = timesInView(curves).map((time) => {
    let sum = 0;
    return [time, ...inDrawingOrder(curves).map((curve) => {
      const point = pointAt(curve, time);
      if (!point) return isStack ? 0 : null;
      sum += point.value;
      if (curve.isLimit) limit = Math.max(limit, point.value);
      else highest = Math.max(highest, isStack ? sum : point.high);
      return isStack ? point.value : [point.low, point.value, point.high];
    })];
  });
  return { rows, highest: Math.max(1, highest, limit <= highest * MAX_LIMIT_RATIO ? limit : 0) };
}

function graphOptions(options, highest) {
  const { curves, isStack, height } = options;
  const { unit } = curves[0];
  const step = roundStep(highest / (height >= 150 ? 5 : 3), unit);
  const top = highest * 1.04;
  const valueTicks = Array.from({ length: Math.floor(top / step) + 1 }, (_, i) =>
    ({ v: i * step, label: i ? amountText(i * step, unit) : "" }));
  return {
    labels: ["time", ...curves.map((_, i) => `curve${i}`)],
    series: Object.fromEntries(inDrawingOrder(curves).map((curve, i) => [`curve${i}`, {
      color: themeColor(curve.color),
      strokeWidth: isStack ? 0 : curve.color === "memory" ? 2.5 : 1.5,
    }])),
    stepPlot: true,
    customBars: !isStack,
    stackedGraph: isStack,
    fillGraph: isStack,
    fillAlpha: isStack ? 0.85 : 0.25,
    dateWindow: [view.from, view.to],
    valueRange: [0, top],
    highlightCircleSize: 0,
    interactionModel: {},
    gridLineColor: themeColor("rule"),
    axisLineColor: themeColor("rule"),
    axisLabelFontSize: 11,
    axes: {
      x: {
        axisLabelWidth: TIME_LABEL_PIXELS - 8,
        ticker: (from, to, pixels) =>
          timeTicks(from, to, pixels - VALUE_LABEL_PIXELS, TIME_LABEL_PIXELS),
      },
      y: { axisLabelWidth: VALUE_LABEL_PIXELS, ticker: () => valueTicks },
    },
  };
}

function valueText(curve, point) {
  const text = (value) => amountText(value, curve.unit);
  if (!point) return "\u2013";
  if (text(point.low) === text(point.high)) return text(point.value);
  return `about ${text(point.value)} ` +
    `(${text(point.low)} to ${text(point.high)} within ${durationText(point.until - point.time)})`;
}

// Without a cursor, the highest value in view.
function highestText(curve) {
  const highest = pointsOf(curve)
    .filter((point) => point.until >= view.from && point.time <= view.to)
    .reduce((most, point) => Math.max(most, point.high), -1);
  return highest < 0 || (curve.isLimit && !highest) ? "\u2013" : amountText(highest, curve.unit);
}

function legendItems(curves, pixelSeconds) {
  const { cursor } = view;
  const items = curves.map((curve) =>
    element("span", { class: "entry", title: curve.title },
      element("span", { class: `key ${curve.color}` }), `${curve.label || curve.title} `,
      element("strong", {},
        cursor === null ? highestText(curve) : valueText(curve, pointAt(curve, cursor)))));
  if (cursor === null) return [element("span", { class: "when" }, "Highest"), ...items];
  const gap = gapAt(cursor);
  const kills = report.kills.filter((kill) => Math.abs(kill.at_s - cursor) <= 3 * pixelSeconds);
  return [
    element("span", { class: "when" }, momentText(cursor, view.to - view.from)),
    ...(gap ? [gapText(gap)] : items),
    element("span", { class: "bad" }, kills.slice(0, 3).map(killText).join(", ")),
  ];
}

// `options` has `title`, `curves` of one unit, each with a `color`, `height`, and `concerns`, which
// says whether a kill is this chart's; it may have `isStack` and `peak`.
// Gives the element, which draws once it has a size, and the function that ends the chart.
export function chart(options) {
  const { title, curves, height } = options;
  if (isOneMoment(curves)) return bars(options);
  const [canvas, marks, selection, cursor, layer] =
    ["canvas", "marks", "selection", "cursor", "layer"]
      .map((name) => element("div", { class: name }));
  const plot = element("div",
    { class: "plot", tabindex: "0", role: "application", "aria-label": `Chart: ${title}` },
    canvas, fill(layer, marks, selection, cursor));
  const legend = element("figcaption", {});
  canvas.style.height = `${height}px`;
  let graph = null;
  const x = (time) => ((time - view.from) / (view.to - view.from)) * graph.getArea().w;

  function place(node, range) {
    node.hidden = !range || range[1] < view.from || range[0] > view.to;
    if (node.hidden) return;
    const [left, right] = range.map(x);
    Object.assign(node.style, { left: `${left}px`, width: `${right - left}px` });
  }

  function showCursor() {
    if (!graph) return;
    place(cursor, view.cursor === null ? null : [view.cursor, view.cursor]);
    // Only the chart that has the keyboard speaks.
    legend.setAttribute("aria-live", document.activeElement === plot ? "polite" : "off");
    fill(legend, ...legendItems(curves, (view.to - view.from) / graph.getArea().w));
  }

  function draw() {
    if (!plot.clientWidth) return;
    const { rows, highest } = rowsInView(options);
    if (graph) graph.updateOptions({ ...graphOptions(options, highest), file: rows });
    else graph = new Dygraph(canvas, rows, graphOptions(options, highest));
    graph.resize();
    const area = graph.getArea();
    Object.assign(layer.style,
      { left: `${area.x}px`, width: `${area.w}px`, height: `${area.h}px` });
    fill(marks, ...markElements(options, x, (value) => graph.toDomYCoord(value), area.w));
    place(selection, null);
    showCursor();
  }

  function timeAt(clientX) {
    const box = layer.getBoundingClientRect();
    const share = Math.max(0, Math.min((clientX - box.left) / box.width, 1));
    return Math.min(view.to, view.from + share * (view.to - view.from));
  }

  followPointer(plot, timeAt, (range) => place(selection, range));
  followKeys(plot, () =>
    [...new Set([
      ...curves.flatMap(pointsOf).map((point) => point.time),
      ...report.kills.map((kill) => kill.at_s),
    ])].sort((a, b) => a - b).map((time) => ({ time })));
  const sizes = new ResizeObserver(draw);
  sizes.observe(plot);
  const stopListening = listen({ draw, showCursor });
  return {
    node: element("figure", {}, plot, legend),
    end() {
      sizes.disconnect();
      stopListening();
      if (graph) graph.destroy();
    },
  };
}
