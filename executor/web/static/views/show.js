// The work on one issue, or one run: its diff, and each run with its gates' logs and its transcript.

import * as actions from "../actions.js";
import { get } from "../api.js";
import { diffOf, loadDiff } from "../diff.js";
import { h } from "../dom.js";
import { duration, percent, words } from "../format.js";
import {
  badge,
  card,
  doubts,
  empty,
  facts,
  link,
  log,
  row,
  shown,
  transcriptOf,
} from "../parts.js";
import { about, outcome } from "./runs.js";

const LINES = 2000;

/** @param {string} ref */
export async function load(ref) {
  const detail = await get("show", ref);
  const hasWork = detail.attempts.some((/** @type {any} */ run) => run.commit || run.saved_ref);
  const [diff, ...attempts] = await Promise.all([
    hasWork && changesOf(ref).catch((error) => ({ error: error.message })),
    ...detail.attempts.map(withTranscript),
  ]);
  return { ...detail, attempts, diff };
}

/** @param {string} ref */
async function changesOf(ref) {
  const { run, commit } = await get("diff", ref);
  return { run, changes: await loadDiff(commit) };
}

/** @param {any} run */
const withTranscript = async (run) => ({
  ...run,
  transcript: await get("runs", run.id, "tail", { limit: LINES }),
});

/** @param {any} data */
export const render = (data) => [
  h(
    "div.row",
    h("div.grow", h("h1.sentence", data.title), facts(link(data.issue))),
    badge(data.status),
  ),
  data.description && h("p.prose.muted", data.description),
  work(data),
];

/** @param {any} data */
export const work = ({ issue, title, attempts, diff }) => [
  diff &&
    card(
      "Changes",
      diff.error ? empty(diff.error) : diffOf(diff.changes),
      diff.run && link(diff.run),
    ),
  attempts.length
    ? attempts.toReversed().map((/** @type {any} */ run) => attempt(run, issue, title))
    : card("Attempts", empty("None yet.")),
];

/** @param {any} run @param {string} issue @param {string} title */
const attempt = (run, issue, title) =>
  card(
    run.heading,
    h(
      "div.padded",
      facts(link(run.id), ...about(run), run.commit?.slice(0, 8), run.saved_ref, run.pull_request),
      doubts(run),
      shown(run),
      account(run),
      run.discovered.map(discovery),
      run.gates.map(gate),
      run.transcript.lines.length > 0 && transcript(run),
    ),
    outcome(run),
    run.state === "running" && actions.stopRun(run.id, title),
    run.state === "landed" && actions.undo(issue, run.id),
  );

/** @param {any} run */
const account = ({
  assessment,
  detail,
  cause,
  summary,
  errand,
  review,
  changes_requested,
  warnings,
}) => [
  assessment &&
    h("p.prose", `Assessed, ${percent(assessment.confidence)} confident: ${assessment.summary}`),
  detail && (cause === "gate" ? log(detail) : h("p.prose", detail)),
  summary && !detail?.includes(summary) && h("p.prose", errand ? summary : `Agent: ${summary}`),
  review && h("p.prose", `Review, ${review.verdict}: ${review.summary}`),
  changes_requested.map((/** @type {any} */ it) =>
    h("p.prose", `Sent back by ${it.person}: ${it.words}`),
  ),
  warnings.map((/** @type {string} */ warning) => h("p.prose.doubt", warning)),
];

/** @param {any} it */
const discovery = ({ title, fate, issue }) =>
  row(`Found: ${title}`, facts(fate && words(fate), issue && link(issue)));

/** @param {any} it */
const gate = (it) => [
  row(
    `Gate: ${it.gate}`,
    facts(duration(it.seconds), it.remark),
    badge(it.verdict ? it.result : "control"),
  ),
  it.log_end && log(it.log_end),
];

/** @param {any} run */
const transcript = ({ id, transcript }) => [
  row(
    "Transcript",
    transcript.skipped > 0 && facts(`Its last ${LINES} lines. \`vc tail ${id}\` has all.`),
  ),
  transcriptOf(transcript),
];
