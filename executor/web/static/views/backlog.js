// The issues, a page at a time, in the order in which they will be taken. The search, the filters
// and the page are kept in the address, so that Back, a reload and a link all keep them.

import { get } from "../api.js";
import { h } from "../dom.js";
import { PRIORITIES, select, TYPES } from "../editor.js";
import { words } from "../format.js";
import { addressOf, badge, card, facts, link, list, row } from "../parts.js";

const PAGE = 50;
const STATES = [
  "ready",
  "in_progress",
  "needs_you",
  "waiting",
  "blocked",
  "proposed",
  "deferred",
  "hooked",
  "pinned",
  "closed",
];
const SELF_EXPLAINING = ["needs_you", "proposed", "in_progress"];

/** @typedef {Record<string, string>} Query */

/** @returns {Query} */
const query = () => Object.fromEntries(new URLSearchParams(location.hash.split("?")[1]));

/** An empty value is left out. @param {Query} asked */
export const backlogAt = (asked) =>
  `#/backlog?${new URLSearchParams(Object.entries(asked).filter(([, value]) => value))}`;

/** @param {Query} change */
const changed = (change) => backlogAt({ ...query(), offset: "", ...change });

export async function load() {
  const asked = query();
  return { asked, ...(await get("backlog", { ...asked, limit: PAGE })) };
}

/** @param {any} page */
export function render({ asked, issues, total, counts }) {
  const offset = Number(asked.offset ?? 0);
  const whenEmpty = Object.keys(asked).length ? "No issue matches." : "The backlog is empty.";
  return [
    filters(asked),
    chips(asked, counts),
    card(
      "Backlog",
      list(issues, entry, whenEmpty),
      issues.length > 0 && facts(`${offset + 1}–${offset + issues.length} of ${total}`),
    ),
    h(
      "div.pages",
      offset > 0 && turn("Previous page", Math.max(Math.min(offset, total) - PAGE, 0)),
      offset + PAGE < total && turn("Next page", offset + PAGE),
    ),
  ];
}

/** @param {string} label @param {number} offset */
const turn = (label, offset) =>
  h("a", { key: label, href: changed({ offset: String(offset || "") }) }, label);

/** @param {Query} asked */
const filters = (asked) =>
  h(
    "div.filters",
    { role: "search", oninput: narrow },
    h("input", {
      type: "search",
      name: "q",
      value: asked.q ?? "",
      "aria-label": "Search",
      placeholder: "Search ids, titles, text and comments",
    }),
    select(
      { name: "priority", "aria-label": "Priority" },
      [["", "Any priority"], ...PRIORITIES],
      asked.priority,
    ),
    select({ name: "type", "aria-label": "Type" }, [["", "Any type"], ...TYPES], asked.type),
  );

/** @param {Event} event */
function narrow(event) {
  const { name, value } = /** @type {HTMLInputElement} */ (event.target);
  location.replace(changed({ [name]: value }));
}

/** @param {Query} asked @param {Record<string, number>} counts */
function chips(asked, counts) {
  const { closed, pinned, ...unfinished } = counts;
  const states = [...new Set([...STATES, ...Object.keys(counts)])].filter(
    (it) => counts[it] || it === asked.state,
  );
  /** @param {string} state @param {number} count */
  const chip = (state, count) =>
    h(
      "a",
      {
        key: state || "all",
        href: changed({ state }),
        "aria-current": String(state === (asked.state ?? "")),
      },
      `${words(state || "unfinished")} ${count}`,
    );
  return h(
    "div.chips",
    chip(
      "",
      Object.values(unfinished).reduce((sum, it) => sum + it, 0),
    ),
    states.map((it) => chip(it, counts[it] ?? 0)),
    ["label", "under"]
      .filter((name) => asked[name])
      .map((name) =>
        h(
          "a",
          {
            key: name,
            href: changed({ [name]: "" }),
            "aria-current": "true",
            title: "Remove this filter",
          },
          `${name} ${asked[name]} ×`,
        ),
      ),
  );
}

/** @param {any} issue */
const entry = (issue) =>
  row(
    h("a.sentence", { href: addressOf(issue.id) }, issue.title),
    facts(link(issue.id), `P${issue.priority}`, issue.type, ...labels(issue), obstacle(issue)),
    badge(issue.state),
  );

/** @param {{labels: string[]}} issue */
export const labels = (issue) =>
  issue.labels.map((label) => h("a", { href: backlogAt({ label }) }, `#${label}`));

/** Why an issue is not taken, with links. @param {{state: string, why: string | null, waits_for: string[]}} issue */
export function obstacle({ state, why, waits_for }) {
  const linked = (why ?? "")
    .split(/([\s,]+)/)
    .map((word) => (waits_for.includes(word) ? link(word) : word));
  const others = waits_for.filter((id) => !why?.split(/[\s,]+/).includes(id));
  const parts = [
    why && why !== state && !SELF_EXPLAINING.includes(state) && h("span", linked),
    others.length > 0 && ["waits for", others.map((id) => link(id))],
  ].filter(Boolean);
  return parts.length > 0 && h("span.waits", parts);
}
