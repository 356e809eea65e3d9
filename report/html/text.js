// Figures as words, and elements. Text only ever enters the page as text nodes.

export function sizeText(kb) {
  const units = ["KiB", "MiB", "GiB", "TiB", "PiB"];
  let unit = 0;
  for (; Math.abs(kb) >= 1024 && unit < units.length - 1; unit++) kb /= 1024;
  return `${Number(kb.toFixed(unit ? 1 : 0))} ${units[unit]}`;
}

export function changeText(kb) {
  return (kb > 0 ? "+" : "") + sizeText(kb);
}

export function durationText(seconds) {
  if (seconds < 60) return `${Number(seconds.toFixed(seconds < 1 ? 3 : 1))} s`;
  const [size, unit, partSize, partUnit] =
    seconds < 3600 ? [60, "min", 1, "s"] :
    seconds < 86400 ? [3600, "h", 60, "min"] : [86400, "d", 3600, "h"];
  const part = Math.floor((seconds % size) / partSize);
  return `${Math.floor(seconds / size)} ${unit}` + (part ? ` ${part} ${partUnit}` : "");
}

// By the unit that the data gives a column or a curve.
export function amountText(value, unit) {
  return unit === "kb" ? sizeText(value) : unit === "s" ? durationText(value) : String(value);
}

// By the second, minute or hour, whichever first gives `least`.
export function rateText(perSecond, least, format) {
  const periods = ["s", "min", "h"];
  let period = 0;
  for (; perSecond && Math.abs(perSecond) < least && period < 2; period++) perSecond *= 60;
  return `${format(perSecond)}/${periods[period]}`;
}

export function spaced(word) {
  return word.replace(/_/g, " ");
}

export function countText(count, noun, ending = "s") {
  return `${count} ${noun}${count === 1 ? "" : ending}`;
}

// Control and direction-changing characters are spelled out, as in the terminal.
export function printable(text) {
  return text.replace(/[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, (character) => {
    const code = character.charCodeAt(0);
    return (code < 0x80 ? "\\x" : "\\u") + code.toString(16).padStart(code < 0x80 ? 2 : 4, "0");
  });
}

// Replaces the children. One that is false, null, undefined or empty is left out.
export function fill(node, ...children) {
  node.replaceChildren(...children.filter(Boolean).map((child) =>
    (typeof child === "string" ? printable(child) : child)));
  return node;
}

export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, printable(value));
  return fill(node, ...children);
}

export function button(attributes, label, action) {
  const node = element("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", action);
  return node;
}
