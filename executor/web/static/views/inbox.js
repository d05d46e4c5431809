// The morning after: what needs a person, what landed, and what was proposed.

import * as actions from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, duration, money } from "../format.js";
import { badge, card, doubts, facts, link, list, log, row, shown } from "../parts.js";

const LONG = 300;
const BUTTONS = {
  answer: actions.answer,
  retry: actions.retry,
  approve: actions.approve,
  reject: actions.reject,
  triage_accept: actions.take,
  triage_reject: actions.decline,
  triage_merge: actions.merge,
};

export async function load() {
  const { night, ...report } = await get("report");
  return { ...report, ended: night && !night.alive ? night : null };
}

export const render = ({ ended, needs_you, landed, to_accept, proposed, ...rest }) => [
  ended && facts(`The latest night had ${counted(ended.runs, "run")} in ${duration(ended.seconds)}.`,
    ended.cost_usd != null && `It cost ${money(ended.cost_usd)}.`),
  [rest.stale, rest.target_damage].map((warning) => warning && h("p.problem", warning)),
  card("Needs you", list(needs_you, item, "Nothing needs you.")),
  card("Landed", list(landed, landing, "Nothing waits to be accepted."),
    to_accept > 0 && [facts(`${to_accept} to accept`), isMixed(landed) && actions.acceptSure(), actions.accept()]),
  ifAny("Would be dropped", rest.would_drop, (it) => row(it.subject, facts(it.issue && link(it.issue), it.detail))),
  ifAny("Already accepted", rest.accepted, landing),
  ifAny("Waiting elsewhere", rest.elsewhere, (it) => row(it.subject ?? it.title, facts(link(it.issue), `on ${it.target}`))),
  ifAny("Closed without a commit", rest.closed, closed),
  card("Proposed", list(proposed, item, "Nothing is proposed.")),
];

const isMixed = (landed) => new Set(landed.map((it) => it.doubts.length > 0)).size > 1;

const ifAny = (title, items, render) => items.length > 0 && card(title, list(items, render));

const item = (it) => [
  row(it.title,
    [facts(link(it.issue), `P${it.priority}`), it.description && h("p.prose.muted", beginning(it.description)),
      it.why.length <= LONG && h("p.prose.muted", it.why), doubts(it), shown(it), needsEvidence(it) && evidence(it)],
    it.kind !== "proposal" && badge("needs_you", it.kind.replace("_", " ")),
    it.actions.map((name) => BUTTONS[name]?.(it.issue))),
  it.why.length > LONG && log(it.why),
];

const beginning = (text) => (text.length > LONG ? `${text.slice(0, LONG)}…` : text);

// The guard gives the evidence with its reason.
const needsEvidence = ({ kind, why }) => ["held", "pull_request"].includes(kind) && !why.includes("\nGates: ");

const evidence = ({ summary, gates_passed, review }) => [
  summary && h("p.prose", `Agent: ${summary}`),
  h("p.prose", `Gates: ${gates_passed == null ? "not run" : gates_passed ? "passed" : "failed"}`),
  review && h("p.prose", `Review, ${review.verdict}: ${review.summary}`),
];

const landing = (it) =>
  row(it.subject ?? it.title,
    [facts(it.issue && link(it.issue), it.diffstat && diffstat(it.diffstat), it.cost_usd != null && money(it.cost_usd)),
      doubts(it), shown(it)],
    (it.remarks.length ? it.remarks : ["landed"]).map((remark) => badge(remark)),
    it.id && !it.undone && it.errand !== "undo" && actions.undo(it.issue));

const closed = (it) =>
  row(it.title, facts(link(it.issue), it.duplicate_of ? ["duplicate of ", link(it.duplicate_of)] : "already done"));

const diffstat = ({ files, added, removed }) => `${counted(files, "file")}, +${added} −${removed}`;
