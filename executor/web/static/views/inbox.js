// The morning after: what needs a person, what landed, and what was proposed.

import * as actions from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, duration, money } from "../format.js";
import { badge, card, facts, link, list, log, row } from "../parts.js";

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

export async function load(_, status) {
  const { night, ...report } = await get("report");
  const ended = night && !night.alive ? night : null;
  return { ...report, ended, waiting: status.landings_waiting };
}

export const render = ({ ended, needs_you, landed, proposed, waiting }) => [
  ended && facts(`The last executor made ${counted(ended.runs, "run")} in ${duration(ended.seconds)}.`,
    ended.cost_usd != null && `It spent ${money(ended.cost_usd)}.`),
  card("Needs you", list(needs_you, item, "Nothing needs you.")),
  card("Landed", list(landed, landing, "The last executor landed nothing."),
    waiting > 0 && [facts(`${waiting} to accept`), actions.accept()]),
  card("Proposed", list(proposed, item, "Nothing is proposed.")),
];

const item = (it) => [
  row(it.title, [facts(link(it.issue), `P${it.priority}`), it.why.length <= LONG && h("p.prose.muted", it.why)],
    it.kind !== "proposal" && badge("needs_you", it.kind.replace("_", " ")),
    it.actions.map((name) => BUTTONS[name]?.(it.issue))),
  it.why.length > LONG && log(it.why),
];

const landing = (it) =>
  row(it.title,
    facts(link(it.issue), it.diffstat && diffstat(it.diffstat), it.cost_usd != null && money(it.cost_usd), it.accepted && "accepted"),
    badge(standing(it)), it.commit && !it.undone && actions.undo(it.issue));

const standing = (it) => (it.undone ? "undone" : it.proven ? "proven" : it.verified ? it.outcome : "unverified");
const diffstat = ({ files, added, removed }) => `${counted(files, "file")}, +${added} −${removed}`;
