// Health, the workers with their transcripts, the queue, and what has just happened.

import * as actions from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { clock, duration, money } from "../format.js";
import {
  badge,
  card,
  empty,
  facts,
  link,
  list,
  row,
  tile,
  toneOf,
  transcriptOf,
} from "../parts.js";
import { alert } from "./inbox.js";
import { moment } from "./runs.js";

/** @type {Record<string, number>} */
const STEPS = {
  "set-up": 0,
  assess: 0,
  work: 1,
  repair: 1,
  commit: 1,
  queued: 2,
  gates: 2,
  review: 3,
  landing: 3,
  judge: 3,
};
const STEP_NAMES = ["Sandbox", "Agent", "Gates", "Landing"];
const UP_NEXT = 5;
const LATEST = 11;
/** @type {Record<string, string>} */
const PLACES = { joined: "waiting for its turn", stacked: "at the gates" };

/** @param {string} _ @param {any} status */
export async function load(_, status) {
  const withTranscript = async (/** @type {any} */ it) => ({
    ...it,
    transcript: await get("runs", it.run, "tail"),
  });
  const [backlog, activity, ...workers] = await Promise.all([
    get("backlog", { state: "ready", limit: UP_NEXT }),
    get("activity"),
    ...status.workers.map(withTranscript),
  ]);
  const news = activity.filter((/** @type {any} */ it) => it.kind !== "stage").slice(-LATEST);
  return { status, backlog, news, workers };
}

/** @param {any} data */
export const render = ({ status, backlog, news, workers }) => [
  health(status),
  tiles(status, backlog.counts.ready ?? 0),
  h(
    "div.columns",
    { key: "work" },
    h(
      "div.stack",
      card("Workers", list(workers, worker, whyIdle(status))),
      status.queue.length > 0 &&
        card(
          "Merge queue",
          list(status.queue, (it) => place(it, workers)),
        ),
      card("Up next", list(backlog.issues, upNext, "Nothing is ready to start.")),
    ),
    card("Activity", feed(news)),
  ),
];

/** @param {any} status @param {number} ready */
const tiles = ({ workers, landings_waiting, needs_human, alerts, night_cost_usd }, ready) =>
  h(
    "div.tiles",
    { key: "tiles" },
    tile("At work", workers.length, `${ready} ready to start`),
    tile("To accept", landings_waiting, h("a", { href: "#/review" }, "Open the review")),
    tile("Needs you", needs_human + alerts.length, h("a", { href: "#/inbox" }, "Open the inbox")),
    tile(
      "Spent",
      money(night_cost_usd),
      night_cost_usd == null ? "no cost reported" : "in the latest night",
    ),
  );

/** @param {any} status */
function whyIdle({ alive, baselines }) {
  if (baselines.length) return "Checking the gates before any work starts.";
  return alive ? "No agent is at work." : "No executor is running. Start one with `vc execute`.";
}

/** @param {any} it */
const worker = (it) => [
  row(
    it.title,
    facts(
      link(it.issue),
      it.agent,
      `attempt ${it.attempt}`,
      duration(it.seconds),
      it.cost_usd && money(it.cost_usd),
    ),
    badge("working", it.stage),
    actions.stopRun(it.run, it.title),
  ),
  h(
    "ol.steps",
    STEP_NAMES.map((name, step) =>
      h(`li.${step < STEPS[it.stage] ? "done" : step === STEPS[it.stage] ? "now" : ""}`, name),
    ),
  ),
  it.transcript.lines.length > 0 && transcriptOf(it.transcript),
];

/** @param {any} entry @param {any[]} workers */
const place = ({ run, issue, stage }, workers) =>
  row(workers.find((it) => it.run === run)?.title, facts(link(issue)), badge(stage, PLACES[stage]));

/** @param {any} it */
const upNext = (it) => row(it.title, facts(link(it.id), `P${it.priority}`, it.type));

/** @param {any} status */
function health({ executors, alerts, last_stop, paused, paused_by, alive }) {
  const last = last_stop
    ? `The last one ended at ${moment(last_stop.at)}. ${last_stop.reason}`
    : "None has run yet.";
  const rows = list([...alerts, ...executors], (it) => (it.kind ? alert(it) : executor(it)), last);
  return card(
    "Executors",
    rows,
    paused && badge("paused", `paused by ${paused_by}`),
    paused ? actions.resume() : actions.pause(),
    alive && actions.stopAll(),
  );
}

/** @param {any} it */
const executor = (it) =>
  row(
    `Running since ${moment(it.started_at)}`,
    facts(
      !it.here && it.clone,
      `pid ${it.pid}`,
      it.progress_at && `last progress ${clock(it.progress_at)}`,
      it.waiting,
    ),
    it.suspended
      ? badge("paused", "suspended")
      : it.stopping
        ? badge("paused", "stopping")
        : badge("ready", "alive"),
  );

/** @param {any[]} events */
const feed = (events) =>
  events.length
    ? h(
        "ol.feed",
        events
          .toReversed()
          .map((it) =>
            h(
              `li.${toneOf(it.outcome ?? it.result ?? it.kind)}`,
              { key: it.id },
              h("time", clock(it.at)),
              h("p.sentence", { title: it.message }, it.issue && [link(it.issue), " "], it.message),
            ),
          ),
      )
    : empty("Nothing has happened yet.");
