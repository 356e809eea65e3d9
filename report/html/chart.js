// A chart of curves over time. A curve's points are [seconds, low, high, last]: each stands for
// one or more changes, and is drawn as a band from low to high so that no peak is lost.

const MARGIN = { left: 58, right: 10, top: 16, bottom: 20 };
const TIME_STEPS = [0.001, 0.01, 0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 900, 1200, 1800,
                    3600, 7200, 14400, 21600, 43200, 86400, 172800, 604800];

// The smallest round number that is `least` or more.
function roundStep(least, isSize) {
  const base = isSize ? 1024 : 1000;
  const unit = base ** Math.max(0, Math.floor(Math.log(least) / Math.log(base)));
  return unit * [1, 2, 5, 10, 20, 50, 100, 200, base / 2, base].find((n) => n * unit >= least);
}

function curveShape({ points, style }, end, x, y, bottom) {
  const upper = [];
  const lower = [];
  points.forEach(([time, low, high, last], i) => {
    const until = i + 1 < points.length ? points[i + 1][0] : Math.max(time, end);
    // Changes that were merged lie within a narrow stretch; the last of them then holds.
    const spread = low === high ? x(time) : Math.min(x(until), x(time) + 4);
    upper.push([x(time), y(high)], [spread, y(high)]);
    lower.push([x(time), y(low)], [spread, y(low)]);
    if (spread < x(until) || i + 1 === points.length)
      for (const edge of [upper, lower])
        edge.push([spread, y(last)], [Math.max(x(until), x(time) + 1), y(last)]);
  });
  const base = [[lower.at(-1)[0], bottom], [lower[0][0], bottom]];
  return shape("g", { class: `curve ${style}` },
    shape("polygon", { class: "area", points: [...lower, ...base].join(" ") }),
    shape("polygon", { class: "band", points: [...upper, ...lower.reverse()].join(" ") }));
}

function killShape(kill, x, bottom, width, labelled) {
  const at = x(kill.at_s);
  const label = `${kill.name ?? "unknown process"} killed`;
  const onLeft = at > width / 2;
  const place = { x: at + (onLeft ? -4 : 4), y: 10, "text-anchor": onLeft ? "end" : "start" };
  return shape("g", { class: "kill" },
    shape("title", {}, `${label} at ${timeText(kill.at_s)}`),
    shape("line", { x1: at, x2: at, y1: 2, y2: bottom }),
    labelled ? shape("text", place, label) : "");
}

function drawChart(svg, width, { curves, from, to, end, height, isSize, kills = [], peak }) {
  const highs = curves.flatMap((curve) => curve.points.map((point) => point[2]));
  const highest = Math.max(1, peak?.value ?? 0, ...highs);
  const step = roundStep(highest / 4, isSize);
  const top = Math.ceil(highest / step) * step;
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const span = Math.max(to - from, 0.001);
  const x = (time) => MARGIN.left + ((time - from) / span) * (right - MARGIN.left);
  const y = (value) => bottom - (value / top) * (bottom - MARGIN.top);

  const parts = [];
  for (let value = 0; value <= top; value += step)
    parts.push(
      shape("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y(value), y2: y(value) }),
      shape("text", { x: MARGIN.left - 6, y: y(value) + 4, "text-anchor": "end" },
        isSize && value ? sizeText(value) : String(value)));
  const tickWidth = span < 120 ? 45 : span < 3600 ? 60 : 80;
  const leastTick = (span * tickWidth) / Math.max(tickWidth, right - MARGIN.left);
  const tick = TIME_STEPS.find((size) => size >= leastTick) ?? Math.ceil(leastTick / 86400) * 86400;
  for (let i = Math.ceil(from / tick), n = 0; i * tick <= to && n < 40; i++, n++) {
    const anchor = x(i * tick) > right - 20 ? "end" : "middle";
    parts.push(shape("text", { x: x(i * tick), y: height - 4, "text-anchor": anchor },
      timeText(i * tick)));
  }
  parts.push(...curves.map((curve) => curveShape(curve, end, x, y, bottom)));
  if (peak)
    parts.push(shape("g", { class: "peak" },
      shape("title", {}, `${sizeText(peak.value)}, between samples`),
      shape("path", { d: `M${x(peak.time)},${bottom}V${y(peak.value)}` }),
      shape("circle", { cx: x(peak.time), cy: y(peak.value), r: 3.5 })));
  parts.push(...kills.map((kill, i) => killShape(kill, x, bottom, width, i === 0)));
  svg.replaceChildren(...parts);
  return (offset) => from + ((offset - MARGIN.left) / (right - MARGIN.left)) * span;
}

// The caption gives the value under the pointer.
function chart(caption, options) {
  const svg = shape("svg", { height: options.height, role: "img", "aria-label": caption });
  const readout = element("span", {});
  const hasSwap = options.curves.some((curve) => curve.style === "swap");
  const key = hasSwap ? element("span", { class: "swap-key" }, " \u25a0 swap") : "";
  const figure = element("figure", {},
    element("figcaption", { class: "faint clipped" }, caption, key, readout), svg);
  let timeAt = () => 0;
  new ResizeObserver(() => (timeAt = drawChart(svg, figure.clientWidth, options))).observe(figure);

  svg.addEventListener("pointermove", (event) => {
    const time = timeAt(event.clientX - svg.getBoundingClientRect().left);
    const point = options.curves[0].points.findLast(([start]) => start <= time);
    const value = point && time <= options.end ? point[2] : null;
    readout.textContent = value === null ? "" :
      ` \u00b7 ${options.isSize ? sizeText(value) : value} at ${timeText(time)}`;
  });
  svg.addEventListener("pointerleave", () => (readout.textContent = ""));
  return figure;
}
