// The issues around one issue, drawn like a commit graph: one to a row, each below all that it
// depends on, with the links in lanes at the left. It grows downwards, so it fits any width.

import { h, svg } from "./dom.js";
import { words } from "./format.js";
import { addressOf, toneOf } from "./parts.js";

/** @typedef {{id: string, title: string, state: string}} Issue */
/** @typedef {{issue: string, depends_on: string, type: string}} Edge */
/** @typedef {{kind: string, isPast: boolean, from: number, to: number[], top: number, bottom: number}} Line */

const ROW = 44; // as in backlog.css
const [LANE, LANES_WIDTH, MARGIN, TURN] = [14, 130, 26, 6];
const LEGEND = { blocks: "blocks", parent: "is the parent of", other: "led to, or is related to" };

/** @param {string} type */
function kindOf(type) {
  if (type === "parent-child") return "parent";
  return ["blocks", "conditional-blocks", "waits-for"].includes(type) ? "blocks" : "other";
}

/** @param {{issues: Issue[], edges: Edge[]}} around @param {string} centre */
export function graph({ issues, edges }, centre) {
  const rows = inOrder(issues, edges);
  const lanes = inLanes(linesOf(rows, edges));
  const step = Math.min(LANE, LANES_WIDTH / lanes.length);
  const right = lanes.length * step + MARGIN;
  const kinds = new Set(lanes.flat().map((it) => it.kind));
  return [
    h(
      "div.graph",
      svg(
        "svg",
        { width: right + 7, height: rows.length * ROW, "aria-hidden": "true" },
        lanes.map((lines, lane) =>
          lines.map((it) => drawn(it, right - MARGIN - lane * step, right)),
        ),
        rows.map((it, row) =>
          svg(`circle.${toneOf(it.state)}`, { cx: right, cy: middle(row), r: 6 }),
        ),
      ),
      h(
        "ol",
        rows.map((it) => node(it, it.id === centre)),
      ),
    ),
    h(
      "p.facts.legend",
      Object.entries(LEGEND)
        .filter(([kind]) => kinds.has(kind))
        .map(sample),
      lanes.flat().some((it) => it.isPast) && h("span", "faint: from a closed issue"),
    ),
  ];
}

/** Sort the issues so that each follows what it depends on. @param {Issue[]} issues @param {Edge[]} edges */
function inOrder(issues, edges) {
  const unplaced = new Map(issues.map((it) => [it.id, it]));
  /** @param {string} id @returns {Issue[]} */
  function place(id) {
    const issue = unplaced.get(id);
    if (!issue) return [];
    unplaced.delete(id); // first, which ends the walk if the links form a circle
    return [...edges.filter((it) => it.issue === id).flatMap((it) => place(it.depends_on)), issue];
  }
  return issues.flatMap((it) => place(it.id));
}

/** The links of one kind from one issue share a line. @param {Issue[]} rows @param {Edge[]} edges */
function linesOf(rows, edges) {
  /** @param {string} id */
  const rowOf = (id) => rows.findIndex((it) => it.id === id);
  return [...Map.groupBy(edges, (it) => `${kindOf(it.type)} ${it.depends_on}`).values()].map(
    (links) => {
      const [from, to] = [rowOf(links[0].depends_on), links.map((it) => rowOf(it.issue))];
      const isPast = rows[from].state === "closed";
      return {
        kind: kindOf(links[0].type),
        isPast,
        from,
        to,
        top: Math.min(from, ...to),
        bottom: Math.max(from, ...to),
      };
    },
  );
}

/** Short lines get the inner lanes, so that few lines cross. @param {Line[]} lines */
function inLanes(lines) {
  /** @type {Line[][]} */
  const lanes = [];
  for (const line of lines.toSorted((a, b) => a.bottom - a.top - (b.bottom - b.top))) {
    const free = lanes.find((lane) =>
      lane.every((it) => it.bottom <= line.top || line.bottom <= it.top),
    );
    if (free) free.push(line);
    else lanes.push([line]);
  }
  return lanes;
}

/** @param {number} row */
const middle = (row) => (row + 0.5) * ROW;

/** A line leaves below a dot's middle, and arrives above it. @param {Line} line @param {number} x @param {number} right */
function drawn({ kind, isPast, from, to }, x, right) {
  const ways = to.map((row) => {
    const [start, end] = [middle(from) + 4, middle(row) - 4];
    const turn = Math.sign(end - start) * TURN;
    const leave = `M${right - 5} ${start}H${x + TURN}q${-TURN} 0 ${-TURN} ${turn}`;
    return `${leave}V${end - turn}q0 ${turn} ${TURN} ${turn}H${right - 7}m-4 -3l4 3-4 3`;
  });
  return svg(`path.${kind}`, { d: ways.join(""), opacity: isPast ? 0.35 : 1 });
}

/** @param {Issue} issue @param {boolean} isCentre */
const node = ({ id, title, state }, isCentre) =>
  h(
    "li",
    { key: id, "aria-current": String(isCentre) },
    h(
      "a",
      { href: addressOf(id), title },
      h("span.sentence", title),
      h("span.facts", h("span.ref", id), words(state)),
    ),
  );

/** @param {[string, string]} entry */
const sample = ([kind, meaning]) =>
  h(
    "span",
    svg(
      "svg",
      { width: 30, height: 9, "aria-hidden": "true" },
      svg(`path.${kind}`, { d: "M0 4.5H26m-4 -3l4 3-4 3" }),
    ),
    meaning,
  );
