// The page's data: much as `proctape report --json`, with curves. page.c writes it.

export const report = JSON.parse(document.getElementById("data").textContent);
export const MACHINE_ID = 0;
export const gaps = report.recording.gaps || [];

export const subjects = new Map(
  [...report.processes, ...report.groups].map((subject) => [subject.id, subject]));

for (const curves of Object.values(report.curves))
  curves.forEach((curve, i) => {
    curve.isLimit = curve.role === "limit" || curve.role === "throttle";
    const isSecondLeak = curves.slice(0, i).some((other) => other.role === curve.role);
    curve.color = isSecondLeak ? `layer${(i + 2) % 7}` : curve.role;
  });
for (const { layers } of report.stacks)
  layers.forEach((layer, i) => (layer.color = i + 1 < layers.length ? `layer${i}` : "rest"));

// The index of the last item whose time is at or before `time`; -1 if there is none.
export function indexAt(items, time) {
  let [low, high] = [-1, items.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (items[middle].time <= time) low = middle;
    else high = middle;
  }
  return low;
}

// A stored point is [ms after the last one, change of value]. One that stands for several values
// also has how far they reached below and above it.
export function pointsOf(curve) {
  if (!curve.decoded) {
    let [ms, value] = [0, 0];
    curve.decoded = curve.points.map(([later, change, below = 0, above = 0]) => {
      ms += later;
      value += change;
      return { time: ms / 1000, value, low: value - below, high: value + above };
    });
    curve.decoded.forEach((point, i, all) => {
      point.until = i + 1 < all.length ? all[i + 1].time : curve.end_s;
    });
  }
  return curve.decoded;
}

export function gapAt(time) {
  return gaps.find((gap) => gap.from_s < time && time < gap.to_s);
}

// The point that holds at a time, or null where nothing is known. A limit of 0 is none.
export function pointAt(curve, time) {
  const points = pointsOf(curve);
  const point = points[indexAt(points, time)];
  const holds = point && time <= curve.end_s && !gapAt(time);
  return holds && !(curve.isLimit && point.value === 0) ? point : null;
}
