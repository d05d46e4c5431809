// The latest attempts, newest first.

import { get } from "../api.js";
import { lasted, money, words } from "../format.js";
import { badge, card, doubts, facts, link, list, row } from "../parts.js";

export const load = () => get("runs");
export const render = (runs) => card("Runs", list(runs.toReversed(), summary, "Nothing has run yet."));

export const outcome = (run) =>
  badge(run.outcome, [run.outcome, run.cause].filter(Boolean).map(words).join(": "));

export const about = (run) => [
  run.agent, `attempt ${run.attempt}`, new Date(run.started_at).toLocaleString(),
  run.ended_at && lasted(run), run.cost_usd != null && money(run.cost_usd),
];

const summary = (run) =>
  row(run.title, [facts(link(run.id), link(run.issue), ...about(run)), doubts(run)[0]], outcome(run));
