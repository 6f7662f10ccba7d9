// Puts figures into words.

const whole = new Intl.NumberFormat("en");
const brief = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun) {
  return `${whole.format(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {number} n */
export function bytes(n) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  let unit = 0;
  for (; n >= 1000 && unit < units.length - 1; unit++) n /= 1024;
  return `${brief.format(n)} ${units[unit]}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds >= 60) return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
  return seconds >= 1 ? `${brief.format(seconds)} s` : `${brief.format(Math.round(seconds * 1e5) / 100)} ms`;
}

/** @param {number} share From 0 to 1. Only those two read as 0% and 100%. */
export function percent(share) {
  if (share > 0 && share < 0.01) return "<1%";
  return share < 1 && share > 0.99 ? ">99%" : `${Math.round(100 * share)}%`;
}
