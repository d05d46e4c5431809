// What needs a person, what went wrong in the night, and what was proposed.

import * as actions from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, duration, money, words } from "../format.js";
import { badge, card, doubts, facts, link, list, row, shown } from "../parts.js";
import { moment } from "./runs.js";

const LONG = 300;
const AS_THE_BUTTON = /To land it: `vc approve \S+`\. /;
/** @type {Record<string, (issue: string, run: string) => any>} */
const BUTTONS = {
  answer: actions.answer,
  retry: actions.retry,
  approve: actions.approve,
  reject: actions.reject,
  triage_accept: actions.take,
  triage_reject: actions.decline,
};

export const load = () => get("report");

/** @param {any} report */
export const render = ({ night, alerts, needs_you, warnings, to_accept, proposed, ...rest }) => [
  night && summary(night),
  [rest.stale, rest.target_damage, rest.forge?.problem].map(
    (problem) => problem && h("p.problem", problem),
  ),
  card(
    "Needs you",
    list(
      [...alerts, ...needs_you],
      (it) => (it.issue ? item(it) : alert(it)),
      to_accept || warnings.length ? "No issue needs you." : "Nothing needs you.",
    ),
    to_accept > 0 && h("a", { href: "#/review" }, `${counted(to_accept, "landing")} to review`),
  ),
  ifAny("Warnings", warnings, warning),
  ifAny("Waiting elsewhere", rest.elsewhere, (it) =>
    row(it.subject ?? it.title, facts(link(it.issue), `on ${it.target}`)),
  ),
  ifAny("Closed without a commit", rest.closed, closed),
  card("Proposed", list(proposed, item, "Nothing is proposed.")),
];

/** @param {any} item */
const runOf = (item) => item.held_run ?? item.run;

/** @param {any} item */
export const buttons = (item) =>
  item.actions.map((/** @type {string} */ name) =>
    name === "triage_merge"
      ? actions.merge(item.issue, item.resembles)
      : BUTTONS[name]?.(item.issue, runOf(item)),
  );

/** @param {any} it */
export const alert = ({ kind, message, at, clone }) =>
  row(message, facts(moment(at), clone), badge(kind));

/** @param {any} night */
const summary = ({ alive, runs, seconds, cost_usd, stop_reason, restarts }) =>
  facts(
    `The latest night ${alive ? "has had" : "had"} ${counted(runs, "run")} in ${duration(seconds)}.`,
    cost_usd != null && `It cost ${money(cost_usd)}.`,
    restarts > 0 && `Restarted after a crash (${restarts}).`,
    stop_reason && `Ended: ${stop_reason.split("\n")[0]}`,
  );

/** @param {string} title @param {any[]} items @param {(item: any) => any} render */
const ifAny = (title, items, render) => items.length > 0 && card(title, list(items, render));

/** @param {any} it */
const warning = ({ issue, message, at }) =>
  h("div", facts(moment(at), issue && link(issue)), h("p.prose", message));

/** @param {any} it */
const item = (it) =>
  row(
    it.title,
    [
      facts(
        link(it.issue),
        `P${it.priority}`,
        hasWork(it) && h("a", { href: `#/review/${runOf(it)}` }, "Review the change"),
      ),
      it.description && h("p.prose.muted", beginning(it.description)),
      reasons(it),
    ],
    it.kind !== "proposal" && badge("needs_you", words(it.kind)),
    buttons(it),
  );

/** @param {any} it */
export const reasons = (it) => [why(it), doubts(it), shown(it), needsEvidence(it) && evidence(it)];

/** A question is read whole. A failure may quote a long log, which is folded. @param {any} item */
function why({ kind, why }) {
  const [first, ...rest] = why.split("\n");
  if (kind !== "failed" || why.length <= LONG || !rest.length)
    return h("p.prose", why.replace(AS_THE_BUTTON, ""));
  return h("details", h("summary.sentence", first), h("p.prose.muted", rest.join("\n")));
}

/** @param {string} text */
const beginning = (text) => (text.length > LONG ? `${text.slice(0, LONG)}…` : text);

/** @param {any} item */
const hasWork = ({ kind }) => ["held", "pull_request"].includes(kind);

/** The guard gives the evidence with its reason. @param {any} item */
const needsEvidence = (item) => hasWork(item) && !item.why.includes("\nGates: ");

/** @param {any} item */
const evidence = ({ summary, gates_passed, review }) => [
  summary && h("p.prose", `Agent: ${summary}`),
  h("p.prose", `Gates: ${gates_passed == null ? "not run" : gates_passed ? "passed" : "failed"}`),
  review && h("p.prose", `Review, ${review.verdict}: ${review.summary}`),
];

/** @param {any} it */
const closed = (it) =>
  row(
    it.title,
    facts(
      link(it.issue),
      it.duplicate_of ? ["duplicate of ", link(it.duplicate_of)] : "already done",
    ),
  );
