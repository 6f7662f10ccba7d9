// A line chart of a time series.

import { html, notice, svg } from "./dom.js";

/** @import { Result } from "./api.js" */
/** @typedef {{ time: number, value: number }} Point */
/** @typedef {{ name: string, points: Point[] }} Series */
/** @typedef {{ low: number, high: number, at: (value: number) => number }} Scale */

/** As many as results.css has colours for. */
const MOST_SERIES = 8;
const MARGIN = { left: 58, right: 24, top: 12, bottom: 28 };

const [SECOND, MINUTE, HOUR, DAY] = [1e3, 6e4, 36e5, 864e5];
const TIME_STEPS = [
  ...[1, 10, 100],
  ...[1, 5, 15, 30].flatMap((n) => [n * SECOND, n * MINUTE]),
  ...[1, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 7, 14, 30, 91, 365].map((n) => n * DAY),
].sort((a, b) => a - b);

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 6 });
const exact = new Intl.NumberFormat("en", { maximumSignificantDigits: 8 });

/** @param {string | null} text A date or a timestamp, which the server writes in UTC. */
function parseTime(text) {
  const [day, clock = "00:00:00"] = (text ?? "").replace(/\+00$/, "").split(" ");
  return Date.parse(`${day}T${clock}Z`);
}

/**
 * The first time column is the axis. Each number column is a line, for each value of the text columns.
 * @param {Result} result
 * @returns {Series[]}
 */
function seriesOf({ columns, rows }) {
  const positions = (/** @type {string} */ kind) => columns.flatMap((column, i) => (column.kind === kind ? [i] : []));
  const [[axis], numbers, labels] = ["time", "number", "text"].map(positions);
  /** @type {Map<string, Point[]>} */
  const lines = new Map();
  for (const row of axis === undefined ? [] : rows) {
    const time = parseTime(row[axis]);
    for (const i of numbers) {
      const value = Number(row[i] ?? NaN);
      if (!Number.isFinite(time + value)) continue;
      const words = [...labels.map((j) => row[j] ?? "NULL"), ...(labels.length && numbers.length === 1 ? [] : [columns[i].name])];
      const name = words.join(" · ");
      if (!lines.has(name)) lines.set(name, []);
      lines.get(name)?.push({ time, value });
    }
  }
  return [...lines].map(([name, points]) => ({ name, points: points.sort((a, b) => a.time - b.time) }));
}

/**
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 * @returns {Scale}
 */
function scale(values, from, to) {
  let [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  if (low === high) [low, high] = [low - 1, high + 1];
  return { low, high, at: (value) => from + ((value - low) / (high - low)) * (to - from) };
}

/**
 * @param {Scale} axis
 * @param {number} step
 */
function multiples({ low, high }, step) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** @param {number} least */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((n) => n * power >= least) ?? 10);
}

/**
 * @param {number} time
 * @param {number} step
 */
function timeLabel(time, step) {
  const [day, clock] = new Date(time).toISOString().split("T");
  return time % DAY === 0 ? day : clock.slice(0, step >= MINUTE ? 5 : step >= SECOND ? 8 : 12);
}

/**
 * @param {Scale} x
 * @param {Scale} y
 * @param {number} width
 * @param {number} height
 */
function axes(x, y, width, height) {
  const least = (x.high - x.low) / Math.max(2, width / 120);
  const step = TIME_STEPS.find((each) => each >= least) ?? roundStep(least / DAY) * DAY;
  return [
    ...multiples(y, roundStep((y.high - y.low) / 6)).flatMap((value) => [
      svg("line", { x1: MARGIN.left, x2: width - MARGIN.right, y1: y.at(value), y2: y.at(value) }),
      svg("text", { x: MARGIN.left - 8, y: y.at(value) + 4, "text-anchor": "end" }, compact.format(value || 0)),
    ]),
    ...multiples(x, step).map((time) => svg("text", { x: x.at(time), y: height - 8, "text-anchor": "middle" }, timeLabel(time, step))),
  ];
}

/**
 * @param {Point[]} points
 * @param {number} time
 */
function nearest(points, time) {
  return points.reduce((a, b) => (Math.abs(b.time - time) < Math.abs(a.time - time) ? b : a));
}

/**
 * @param {Series[]} series
 * @param {DOMRectReadOnly} size
 * @param {(time?: number) => void} pointAt
 */
function plot(series, { width, height }, pointAt) {
  const points = series.flatMap((line) => line.points);
  const x = scale(
    points.map(({ time }) => time),
    MARGIN.left,
    width - MARGIN.right,
  );
  const y = scale([0, ...points.map(({ value }) => value * 1.05)], height - MARGIN.bottom, MARGIN.top);
  const lines = series.map((line, i) => {
    const path = line.points.map(({ time, value }) => `${x.at(time).toFixed(1)},${y.at(value).toFixed(1)}`).join("L");
    return svg("path", { class: `series-${i}`, d: `M${path}h0`, "stroke-width": line.points.length === 1 ? 7 : 1.75 });
  });
  const cursor = svg("line", { class: "cursor", y1: MARGIN.top, y2: height - MARGIN.bottom, x1: -1, x2: -1 });
  /** @param {number} [time] */
  function point(time) {
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, String(time === undefined ? -1 : x.at(time)));
    pointAt(time);
  }
  /** @param {PointerEvent} event */
  function pointermove({ offsetX }) {
    point(nearest(points, x.low + ((offsetX - MARGIN.left) / (x.at(x.high) - MARGIN.left)) * (x.high - x.low)).time);
  }
  const attributes = { width, height, role: "img", "aria-label": "A line chart of the result", pointermove, pointerleave: () => point() };
  return svg("svg", attributes, ...axes(x, y, width, height), cursor, ...lines);
}

/**
 * @param {HTMLElement} panel
 * @param {Result} result
 */
export function showChart(panel, result) {
  const all = seriesOf(result);
  if (all.length === 0) {
    panel.replaceChildren(
      notice("A chart needs a date or timestamp column and a number column. Each value of a text column gets its own line."),
    );
    return;
  }
  const weight = (/** @type {Series} */ line) => line.points.reduce((sum, { value }) => sum + Math.abs(value), 0);
  const series = all
    .map((line) => ({ ...line, weight: weight(line) }))
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MOST_SERIES);
  const caption = all.length > MOST_SERIES ? `The ${MOST_SERIES} largest of ${all.length} lines, in UTC` : "UTC";

  const legend = html("div", { class: "legend" });
  /** @param {number} [time] */
  function pointAt(time) {
    const entries = series.map(({ name, points }, i) => {
      const found = points.find((point) => point.time === time);
      return html(
        "span",
        { class: `series-${i}`, title: name },
        html("i"),
        html("span", {}, name),
        html("b", {}, found && exact.format(found.value)),
      );
    });
    const moment =
      time === undefined
        ? caption
        : new Date(time)
            .toISOString()
            .replace("T", " ")
            .replace(/(\.000)?Z/, " UTC");
    legend.replaceChildren(...entries, html("span", { class: "quiet" }, moment));
  }
  pointAt();

  const canvas = html("div", { class: "canvas" });
  new ResizeObserver(([{ contentRect }]) => contentRect.width && canvas.replaceChildren(plot(series, contentRect, pointAt))).observe(
    canvas,
  );
  panel.replaceChildren(canvas, legend);
}
