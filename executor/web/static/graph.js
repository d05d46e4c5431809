// The dependency graph. Each issue stands to the right of all that it depends on.

import { h, svg } from "./dom.js";
import { addressOf, toneOf } from "./parts.js";

const [WIDTH, HEIGHT, GAP_X, GAP_Y, LETTERS] = [236, 50, 56, 14, 31];

export function graph(issues, edges) {
  const places = arrange(edges);
  const far = (axis) => Math.max(...[...places.values()].map((it) => it[axis]));
  const size = { width: far("x") + WIDTH + 1, height: far("y") + HEIGHT + GAP_Y };
  return h("div.graph", svg("svg", { ...size, "aria-label": "Dependency graph" },
    edges.map((it) => arrow(places.get(it.depends_on), places.get(it.issue), it.type)),
    issues.filter((it) => places.has(it.id)).map((it) => node(it, places.get(it.id)))));
}

function arrange(edges) {
  const needs = Map.groupBy(edges, (it) => it.issue);
  const spots = new Map();
  const nextRow = [];
  function place(id) {
    if (spots.has(id)) return spots.get(id);
    spots.set(id, { column: -1, row: 0 }); // ends the walk if the links form a circle
    const before = (needs.get(id) ?? []).map((it) => place(it.depends_on));
    const column = Math.max(-1, ...before.map((it) => it.column)) + 1;
    const row = Math.max(nextRow[column] ?? 0, before[0]?.row ?? 0);
    nextRow[column] = row + 1;
    return spots.set(id, { column, row }).get(id);
  }
  edges.forEach((it) => place(it.issue));
  return new Map([...spots].map(([id, { column, row }]) =>
    [id, { x: 1 + column * (WIDTH + GAP_X), y: 1 + row * (HEIGHT + GAP_Y) }]));
}

function arrow(from, to, type) {
  const [x1, y1, x2, y2] = [from.x + WIDTH, from.y + HEIGHT / 2, to.x - 2, to.y + HEIGHT / 2];
  const curve = (xa, ya, xb, yb) => `C${(xa + xb) / 2} ${ya} ${(xa + xb) / 2} ${yb} ${xb} ${yb}`;
  // An arrow that skips a column runs between its rows, and not behind its issues.
  const [enter, leave, lane] = [x1 + GAP_X, to.x - GAP_X, to.y + HEIGHT + GAP_Y / 2];
  const way = enter > leave ? curve(x1, y1, x2, y2) : `${curve(x1, y1, enter, lane)}H${leave}${curve(leave, lane, x2, y2)}`;
  return [
    svg(type === "blocks" ? "path.blocks" : "path", { d: `M${x1} ${y1}${way}` }),
    svg("path.head", { d: `M${x2 - 5} ${y2 - 4}l5 4-5 4` }),
  ];
}

const node = ({ id, title, state }, { x, y }) =>
  svg(`a.${toneOf(state)}`, { href: addressOf(id) },
    svg("title", title),
    svg("rect", { x, y, width: WIDTH, height: HEIGHT, rx: 9 }),
    svg("text.id", { x: x + 12, y: y + 20 }, id),
    svg("text", { x: x + 12, y: y + 38 }, title.length > LETTERS ? `${title.slice(0, LETTERS - 1)}…` : title));
