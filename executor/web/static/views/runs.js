// The latest runs, newest first.

import { get } from "../api.js";
import { h } from "../dom.js";
import { lasted, money, words } from "../format.js";
import { badge, card, doubts, facts, link, list, row } from "../parts.js";

const PAGE = 200;

/** @param {string} _ref @param {any} _status @param {URLSearchParams} query */
export async function load(_ref, _status, query) {
  const limit = Number(query.get("limit")) || PAGE;
  const runs = await get("runs", { limit: limit + 1 }); // the one more tells if there are older ones
  return { runs: runs.slice(-limit).toReversed(), limit, hasOlder: runs.length > limit };
}

/** @param {any} data */
export const render = ({ runs, limit, hasOlder }) =>
  card(
    hasOlder ? `The latest ${limit} runs` : "Runs",
    list(runs, summary, "Nothing has run yet."),
    hasOlder && h("a", { href: `#/runs?limit=${limit + PAGE}` }, "Show older ones"),
  );

/** @param {string} at */
export const moment = (at) =>
  new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

/** @param {any} run */
export const outcome = ({ state, cause }) =>
  badge(state, [state, cause].filter(Boolean).map(words).join(": "));

/** @param {any} run */
export const about = (run) => [
  run.agent,
  moment(run.started_at),
  run.ended_at && lasted(run),
  run.cost_usd != null && money(run.cost_usd),
];

/** @param {any} run */
const summary = (run) =>
  row(
    run.title,
    [facts(link(run.id), link(run.issue), run.heading, ...about(run)), doubts(run)[0]],
    outcome(run),
  );
