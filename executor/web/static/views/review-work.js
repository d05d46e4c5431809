// One piece of work: what was asked, what is known of it, what can be done, and its diff.

import * as actions from "../actions.js";
import { diffOf, loadDiff } from "../diff.js";
import { h, redraw } from "../dom.js";
import { duration, money, words } from "../format.js";
import { badge, doubts, empty, facts, link, log } from "../parts.js";
import { commentsKey, commentsOn, margin } from "./review-comments.js";
import { withKey } from "./review-keys.js";

/** @typedef {Record<string, any>} Work an item of /api/review */

/** @type {Map<string, import("../diff.js").Changes | Error | null>} null while it loads */
const diffs = new Map();
/** @type {Record<string, string>} */
const KINDS = { held: "held", pull_request: "pull request", accepted: "accepted" };

/** @param {Work} work */
export const titleOf = (work) =>
  work.kind === "held" ? work.title : (work.subject?.replace(` (${work.issue})`, "") ?? work.title);

/** @param {Work} work */
export function badges({ kind, doubts, remarks }) {
  const doubted = doubts.map((/** @type {{ kind: string }} */ it) => it.kind);
  const labels = new Set([KINDS[kind], ...doubted, ...remarks].filter(Boolean));
  return [...labels].map((it) => badge(doubted.includes(it) ? "warning" : it, words(it)));
}

/** @param {Work | undefined} work */
export function prepare(work) {
  const commit = work?.commit;
  if (!commit || diffs.has(commit)) return;
  diffs.set(commit, null);
  loadDiff(commit)
    .catch((error) => error)
    .then((found) => {
      diffs.set(commit, found);
      redraw();
    });
}

/** @param {Work} work @param {unknown} tick */
export const sheet = (work, tick) =>
  h(
    "article",
    { key: work.run ?? work.commit },
    h(
      "div.padded",
      h("h2", titleOf(work)),
      facts(
        work.issue && link(work.issue),
        work.run && link(work.run),
        work.commit?.slice(0, 8),
        work.cost_usd != null && money(work.cost_usd),
        ...badges(work),
      ),
      h("div.actions", tick, verdicts(work)),
      doubts(work),
      h(
        "dl",
        Object.entries(evidence(work)).map(
          ([name, it]) => it && [h("dt", name), h("dd.prose", { tabindex: 0 }, it)],
        ),
      ),
    ),
    changes(work),
  );

/** @param {Work} work */
const verdicts = (work) => [
  work.kind === "held" && [
    actions.approve(work.issue, work.run),
    actions.reject(work.issue, work.run),
  ],
  /^https?:\/\//.test(work.pull_request ?? "") &&
    withKey(
      "o",
      h(
        "a",
        { href: work.pull_request, target: "_blank", rel: "noreferrer" },
        "Open the pull request",
      ),
    ),
  work.can_revise &&
    withKey(
      "r",
      actions.revise(work.issue, work.run, commentsOn(work.run), [commentsKey(work.run)]),
    ),
  work.can_undo && withKey("u", actions.undo(work.issue, work.run)),
];

/** @param {Work} work */
const evidence = (work) => ({
  Held: work.kind === "held" && work.why,
  Issue: [work.title, work.description].filter(Boolean).join("\n"),
  Criteria: work.acceptance_criteria,
  Message: work.body,
  Agent: work.summary && !unwrapped(work.message).includes(unwrapped(work.summary)) && work.summary,
  Gates: work.gates.length > 0 ? work.gates.map(gate) : "None ran.",
  Shown: work.shown.join("\n"),
  Review: work.review && `${work.review.verdict}: ${work.review.summary}`,
});

/** @param {string} text */
const unwrapped = (text) => text.replace(/\s+/g, " ");

/** @param {Record<string, any>} it */
function gate(it) {
  const result = it.verdict ? badge(it.result) : badge("control", it.remark);
  const heading = [`${it.gate}, ${duration(it.seconds)} `, result];
  return it.log_end ? h("details", h("summary", heading), log(it.log_end)) : h("p", heading);
}

/** @param {Work} work */
function changes({ commit, run, can_revise }) {
  if (!commit) return empty("This clone does not have its commit.");
  const found = diffs.get(commit);
  if (!found) return empty("Loading its changes…");
  if (found instanceof Error) {
    const onclick = () => diffs.delete(commit) && redraw();
    return h("p.padded.problem", found.message, h("button", { onclick }, "Try again"));
  }
  return diffOf(found, can_revise ? (file) => margin(run, file) : undefined);
}
