// All that waits for a verdict, doubtful first, beside the piece of work that is being read.

import * as actions from "../actions.js";
import { get } from "../api.js";
import { lineCounts } from "../diff.js";
import { h, redraw } from "../dom.js";
import { money } from "../format.js";
import { card, empty, facts, link, list, row } from "../parts.js";
import { legend, withKey } from "./review-keys.js";
import { badges, prepare, sheet, titleOf } from "./review-work.js";

/** @typedef {import("./review-work.js").Work} Work */

/** @type {Set<string>} */
const ticked = new Set(JSON.parse(sessionStorage.getItem("ticked") ?? "[]"));
let place = 0;

/** @param {Work} work @returns {string} */
const keyOf = (work) => work.key;
/** @param {Work} work */
const addressOf = (work) => `#/review/${keyOf(work)}`;

export const load = () => get("review");

/** @param {{ items: (Work & import("../actions.js").Landing)[], would_drop: Work[], stale: string?, target_damage: string? }} review */
export function render({ items, would_drop, stale, target_damage }) {
  const current = follow(items);
  const [previous, next] = [items[place - 1], items[place + 1]];
  [current, next].forEach(prepare);
  return [
    h("div.row.reviewing", h("h1.grow", "Review"), h("div.actions", accepting(items))),
    [stale, target_damage].map((warning) => warning && h("p.problem", warning)),
    would_drop.length > 0 && card("Would be dropped", list(would_drop, dropped)),
    current
      ? h(
          "div.review.reviewing",
          { key: "review" },
          h(
            "section.card.queue",
            h(
              "div.card-head",
              h("h2", `${items.filter((it) => it.kind !== "accepted").length} waiting`),
              h("div.actions", step("k", "Previous", previous), step("j", "Next", next)),
            ),
            h(
              "ul",
              items.map((it) => entry(it, it === current)),
            ),
            legend(),
          ),
          h(
            "div.card.work",
            sheet(current, current.kind === "landing" && tickAndGo(current, next)),
          ),
        )
      : h("div.card", empty("Nothing waits for review.")),
  ];
}

/**
 * Return the work that the address names, or else what has taken its place in the list.
 * @param {Work[]} items
 */
function follow(items) {
  const named = items.findIndex((it) => addressOf(it) === location.hash);
  place = named >= 0 ? named : Math.max(Math.min(place, items.length - 1), 0);
  if (items[place]) history.replaceState(history.state, "", addressOf(items[place]));
  return items[place];
}

/** @param {Work} work */
function open(work) {
  history.replaceState(history.state, "", addressOf(work));
  redraw();
  scrollTo(0, 0);
  document.querySelector(".queue .current")?.scrollIntoView({ block: "nearest" });
}

/** @param {Work} work */
function toggle(work) {
  if (!ticked.delete(keyOf(work))) ticked.add(keyOf(work));
  sessionStorage.setItem("ticked", JSON.stringify([...ticked]));
  redraw();
}

/** @param {string} key @param {string} label @param {Work} [work] */
const step = (key, label, work) =>
  withKey(
    key,
    h("button", { "aria-disabled": String(!work), onclick: () => work && open(work) }, label),
  );

/** @param {Work} work @param {Work} [next] */
function tickAndGo(work, next) {
  const isTicked = ticked.has(keyOf(work));
  const onclick = () => {
    toggle(work);
    if (next && !isTicked) open(next);
  };
  return withKey("x", h("button", { onclick }, isTicked ? "Untick" : "Tick to accept"));
}

/** @param {(Work & import("../actions.js").Landing)[]} items */
function accepting(items) {
  const landings = items.filter((it) => it.kind === "landing");
  const chosen = landings.filter((it) => ticked.has(keyOf(it)));
  const isMixed = new Set(landings.map((it) => it.doubts.length > 0)).size > 1;
  return [
    chosen.length > 0 && withKey("a", actions.acceptSome(chosen)),
    isMixed && actions.acceptSure(landings),
    landings.length > 0 && actions.accept(landings),
  ];
}

/** @param {Work} work @param {boolean} isCurrent */
function entry(work, isCurrent) {
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    open(work);
  };
  const box = {
    type: "checkbox",
    "aria-label": `Tick ${titleOf(work)}`,
    onchange: () => toggle(work),
  };
  return h(
    isCurrent ? "li.current" : "li",
    { key: keyOf(work) },
    work.kind === "landing" && h("input", { ...box, checked: ticked.has(keyOf(work)) }),
    h(
      "a",
      { href: addressOf(work), "aria-current": String(isCurrent), onclick },
      h("span.title", titleOf(work)),
      facts(
        work.diffstat && lineCounts(work.diffstat),
        work.cost_usd != null && money(work.cost_usd),
        ...badges(work),
      ),
    ),
  );
}

/** @param {Work} it */
const dropped = (it) => row(it.subject, facts(it.issue && link(it.issue), it.detail));
