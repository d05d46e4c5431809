// The pieces that every view is made of.

import { h } from "./dom.js";
import { uncoloured, words } from "./format.js";

const TONES = {
  good: ["landed", "already_done", "closed", "passed", "ready", "proven", "met"],
  bad: [
    "failed",
    "timed_out",
    "could_not_run",
    "died",
    "gave_up",
    "login",
    "abandoned",
    "undo_refused",
    "approval_refused",
    "submission_refused",
  ],
  warn: [
    "held",
    "blocked",
    "interrupted",
    "flaky",
    "unmet",
    "needs_you",
    "needs_human",
    "warning",
    "paused",
    "unverified",
    "undone",
    "revert",
    "sent_back",
  ],
  busy: ["running", "in_progress", "working", "proposed", "run_started", "pull_request"],
};

export const toneOf = (state) =>
  Object.entries(TONES).find(([, states]) => states.includes(state))?.[0] ?? "plain";
export const badge = (state, label = words(state)) => h(`span.badge.${toneOf(state)}`, label);
export const empty = (message) => h("p.empty", message);
export const addressOf = (ref) => `#/issue/${encodeURIComponent(ref)}`;
export const link = (ref) => h("a.ref", { href: addressOf(ref) }, ref);
export const facts = (...items) =>
  h(
    "p.facts",
    items.filter(Boolean).map((it) => h("span.sentence", it)),
  );

export const doubts = (work) =>
  work.doubts.map(({ kind, detail }) => h("p.prose.doubt", `${kind}: ${detail}`));
export const shown = (work) =>
  work.shown.length > 0 && h("p.prose.muted", `Shown: ${work.shown.join("; ")}`);

export const card = (title, body, ...aside) =>
  h(
    "section.card",
    { key: typeof title === "string" ? title : null },
    h("div.card-head", h("h2", title), h("div.actions", aside)),
    body,
  );

/** @param {any} it */
const keyOf = (it) => it?.key ?? it?.id ?? it?.run ?? it?.issue;

export const list = (items, render, whenEmpty) =>
  items.length
    ? h(
        "ul.rows",
        items.map((item) => h("li", { key: keyOf(item) }, render(item))),
      )
    : empty(whenEmpty);

export const row = (title, below, ...aside) =>
  h("div.row", h("div.grow", h("p.title.sentence", title), below), h("div.actions", aside));

export const tile = (label, value, note, ...more) =>
  h("div.card.tile", h("p.muted", label), h("p.figure", value), h("p.facts", note), more);

// A log opens at its end, where the news is.
export const log = (text) =>
  h("div.log", { tabindex: 0 }, h("pre", typeof text === "string" ? uncoloured(text) : text));

// A transcript marks a new phase with "== ", and an action with "> ".
const lineStyle = (line) =>
  line.startsWith("== ") ? "muted" : line.startsWith("> ") ? "action" : "";
// A line's number is its key, so that what is being read stays put while the first lines drop off.
export const transcriptOf = ({ skipped, lines }) =>
  log(
    lines.map((line, index) =>
      h(`span.${lineStyle(line)}`, { key: skipped + index }, `${uncoloured(line)}\n`),
    ),
  );
