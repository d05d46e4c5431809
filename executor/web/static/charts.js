// Small charts, as SVG: the page's policy forbids inline styles, but not attributes.

import { h, svg } from "./dom.js";

const SLOTS = 6; // at least, so that a lone column is no slab

export const bar = (share, tone = "busy") =>
  svg(`svg.bar.${tone}`, svg("rect", { width: `${Math.min(share, 1) * 100}%`, rx: 4 }));

// Each row is [label, share of the whole width, value in words].
export const bars = (rows) =>
  h(
    "div.bars",
    rows.map(([label, share, value]) => [h("span", label), bar(share), h("span.muted", value)]),
  );

// Columns from zero, oldest first, with the goal as a dashed line.
export function trend(series, spell, goal) {
  const top = Math.max(...series, goal ?? 0) || 1;
  const y = (value) => 99 - (value / top) * 97;
  const width = 100 / Math.max(series.length, SLOTS);
  const column = (value, index) =>
    value != null &&
    svg(
      "rect",
      {
        x: `${index * width}%`,
        width: `${width * 0.84}%`,
        y: `${y(value) - 1}%`,
        height: `${101 - y(value)}%`,
        rx: 2,
      },
      svg("title", spell(value)),
    );
  const level = (spec, value) =>
    svg(spec, { x1: 0, x2: "100%", y1: `${y(value)}%`, y2: `${y(value)}%` });
  return svg(
    "svg.trend",
    { role: "img", "aria-label": series.map(spell).join(", ") },
    level("line", 0),
    series.map(column),
    goal != null && level("line.goal", goal),
  );
}
