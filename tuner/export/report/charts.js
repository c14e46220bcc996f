"use strict";
// Elements, numbers and plots.

// Elements are built from nodes and never from markup, so users' text stays text.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child != null));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const figure = (value) => Number(value.toPrecision(4)).toLocaleString("en", { maximumSignificantDigits: 4 });
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const distinct = (values) => [...new Set(values)];
const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);
const geometricMean = (values) => Math.exp(sum(values, Math.log) / values.length);

function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(keyOf(row))) groups.set(keyOf(row), []);
    groups.get(keyOf(row)).push(row);
  }
  return groups;
}

function roundTicks(low, high) {
  if (high / low > 8) {
    const steps = high / low > 150 ? [1] : [1, 3], ticks = [];
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++)
      ticks.push(...steps.map((step) => step * 10 ** power));
    return ticks.filter((tick) => tick >= low && tick <= high);
  }
  const unit = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = [1, 2, 5, 10].map((n) => n * unit).find((n) => (high - low) / n <= 6);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

// An axis maps a value to a share of its length.
function logAxis(label, values) {
  const margin = Math.max((most(values) / least(values)) ** 0.06, 1.02);
  const low = least(values) / margin, high = most(values) * margin;
  const ticks = roundTicks(low, high).map((value) => ({ value, text: figure(value) }));
  return { label, low, high, ticks, share: (value) => Math.log(value / low) / Math.log(high / low) };
}

function listAxis(label, names) {
  const room = Math.max(Math.floor(52 / (most(names.map((name) => name.length)) + 3)), 1);
  const step = Math.ceil(names.length / room);
  const ticks = names.map((text, value) => ({ value, text })).filter((tick) => (names.length - 1 - tick.value) % step === 0);
  return { label, ticks, share: (value) => (value + 0.5) / names.length };
}

// Lines are {points: [[x, y]...], colour}, and dots {x, y, colour, title}.
function plot(across, up, lines, dots) {
  const [width, height, left, bottom] = [440, 250, 52, 36];
  const x = (value) => left + across.share(value) * (width - left - 10);
  const y = (value) => (height - bottom) * (1 - up.share(value));
  const centred = { "text-anchor": "middle" };
  const inside = (at, text) => Math.min(Math.max(at, 3.6 * text.length), width - 3.6 * text.length);
  const chart = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${up.label} against ${across.label}` },
    across.ticks.flatMap(({ value, text }) => [
      svg("line", { class: "grid", x1: x(value), x2: x(value), y2: height - bottom }),
      svg("text", { x: inside(x(value), text), y: height - bottom + 14, ...centred }, text)]),
    up.ticks.flatMap(({ value, text }) => [
      svg("line", { class: "grid", x1: left, x2: width - 10, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 5, y: Math.max(y(value) + 4, 9), "text-anchor": "end" }, text)]),
    svg("text", { x: (width + left) / 2, y: height - 4, ...centred }, across.label),
    svg("text", { transform: `translate(11 ${(height - bottom) / 2}) rotate(-90)`, ...centred }, up.label),
    lines.map(({ points, colour }) => svg("polyline", {
      points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" "),
      ...(colour ? { fill: "none", stroke: `var(--${colour})`, "stroke-width": 2 } : { class: "guide" }) })));
  for (const dot of dots)
    chart.append(svg("circle", { cx: x(dot.x), cy: y(dot.y), r: 3.5, fill: `var(--${dot.colour})`, "fill-opacity": 0.75 },
      svg("title", {}, dot.title)));
  return chart;
}

// Every instance's time as a mark, from the winner's to eight times that.
function strip(winner) {
  const x = (time) => 3 + 32 * Math.min(Math.max(Math.log2(time / winner.time_us), 0), 3);
  const mark = (time, colour, opacity, inset) => svg("line", {
    x1: x(time), x2: x(time), y1: inset, y2: 16 - inset, stroke: `var(--${colour})`, "stroke-width": 2, opacity });
  return svg("svg", { width: 102, height: 16 },
    svg("title", {}, `${winner.verified} instances, up to ${figure(most(winner.times))} µs`),
    winner.times.map((time) => mark(time, "faint", 0.4, 3)),
    winner.default_us ? mark(winner.default_us, "default", 1, 0) : null, mark(winner.time_us, "tuned", 1, 0));
}
