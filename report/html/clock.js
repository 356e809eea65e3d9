// Seconds from the start of the recording, as a date or as they are.
import { indexAt, report } from "./data.js";
import { durationText } from "./text.js";

const TICK_STEPS = [0.001, 0.005, 0.02, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900,
  1800, 3600, 7200, 10800, 21600, 43200, 86400, 172800, 604800];

// One for the start, and one for each time that the machine's clock was set.
const settings = report.clock.map(([time, unixMs]) => ({ time, unixMs }));

export const clock = { isKnown: settings.length > 0, zone: settings.length ? "local" : "elapsed" };

// What the clock on the wall showed, as seconds since its own 1970.
function wallSeconds(time) {
  if (clock.zone === "elapsed") return time;
  const setting = settings[Math.max(0, indexAt(settings, time))];
  const unixMs = setting.unixMs + (time - setting.time) * 1000;
  return unixMs / 1000 - (clock.zone === "utc" ? 0 : new Date(unixMs).getTimezoneOffset() * 60);
}

// 2026-12-26 03:12:40.250
function dateText(seconds) {
  return new Date(Math.round(seconds * 1000)).toISOString().slice(0, 23).replace("T", " ");
}

function stopwatchText(seconds, decimals) {
  const hours = Math.floor(seconds / 3600);
  return (hours ? `${hours}:` : "") + dateText(seconds).slice(14, decimals ? 20 + decimals : 19);
}

// `span` is how many seconds are in view, which says how much of the time matters.
export function momentText(time, span, withDate = report.recording.duration_s > 43200) {
  const decimals = span < 5 ? 3 : span < 120 ? 1 : 0;
  if (clock.zone === "elapsed") return `+${stopwatchText(time, decimals)}`;
  return dateText(wallSeconds(time)).slice(withDate ? 0 : 11, decimals ? 20 + decimals : 19);
}

function tickText(seconds, step) {
  const decimals = step < 0.1 ? 3 : step < 1 ? 1 : 0;
  if (clock.zone === "elapsed")
    return step >= 3600 ? durationText(seconds) : stopwatchText(seconds, decimals);
  const text = dateText(seconds);
  if (step >= 60) return text.slice(11, 16) === "00:00" ? text.slice(5, 10) : text.slice(11, 16);
  return text.slice(11, decimals ? 20 + decimals : 19);
}

// Round times, at least `spacing` pixels apart and half of that from either end.
export function timeTicks(from, to, pixels, spacing) {
  const least = ((to - from) * spacing) / Math.max(spacing, pixels);
  const step = TICK_STEPS.find((size) => size >= least) || Math.ceil(least / 86400) * 86400;
  const ticks = [];
  for (let time = from, tries = 0; tries < 200; tries++) {
    const wall = wallSeconds(time);
    const round = Math.ceil(wall / step - 1e-6) * step;
    time += round - wall;
    if (time > to - least / 2) break;
    // The clock may have been set on the way there.
    if (Math.abs(wallSeconds(time) - round) > step / 100) continue;
    ticks.push({ v: time, label: tickText(round, step) });
    time += least;
  }
  return ticks;
}
