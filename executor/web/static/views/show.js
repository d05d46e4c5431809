// One issue or one run: its diff, and each attempt with its gates' logs and its transcript.

import { get } from "../api.js";
import { h } from "../dom.js";
import { duration, percent } from "../format.js";
import { badge, card, doubts, empty, facts, link, log, row, shown, transcriptOf } from "../parts.js";
import { about, outcome } from "./runs.js";

export async function load(ref) {
  const detail = await get("show", ref);
  const hasWork = detail.attempts.some((run) => run.commit || run.saved_ref);
  const [diff, ...transcripts] = await Promise.all([
    hasWork && get("diff", ref).catch((error) => ({ files: [], error: error.message })),
    ...detail.attempts.map((run) => get("runs", run.id, "transcript")),
  ]);
  const attempts = detail.attempts.map((run, index) => ({ ...run, seconds: null, transcript: transcripts[index] }));
  return { ...detail, attempts, diff };
}

export const render = ({ issue, title, status, description, attempts, diff }) => [
  h("div.row", h("div.grow", h("h1", title), facts(link(issue))), badge(status)),
  description && h("p.prose.muted", description),
  diff && card("Changes", diff.error ? empty(diff.error) : diff.files.map(file), diff.run && link(diff.run)),
  attempts.length ? attempts.toReversed().map(attempt) : card("Attempts", empty("None yet.")),
];

const attempt = (run) =>
  card(`Attempt ${run.attempt}`, h("div.padded",
    facts(link(run.id), ...about(run), run.saved_ref),
    doubts(run), shown(run),
    run.assessment && h("p.prose", `Assessed, ${percent(run.assessment.confidence)} confident: ${run.assessment.summary}`),
    run.detail && (run.cause === "gate" ? log(run.detail) : h("p.prose", run.detail)),
    run.summary && !run.detail?.includes(run.summary) && h("p.prose", `Agent: ${run.summary}`),
    run.review && h("p.prose", `Review, ${run.review.verdict}: ${run.review.summary}`),
    run.changes_requested.map((it) => h("p.prose", `Sent back by ${it.person}: ${it.words}`)),
    run.warnings.map((warning) => h("p.prose", warning)),
    run.gates.map(gate),
    run.transcript.length > 0 && [h("p.title", "Transcript"), transcriptOf(run.transcript)],
  ), outcome(run));

const gate = (it) => [
  row(`Gate: ${it.gate}`, facts(duration(it.seconds), it.remark), badge(it.verdict ? it.result : "control")),
  it.log_end && log(it.log_end),
];

function file({ path, kind, notes, patch }) {
  const lines = patch.split("\n");
  const firstHunk = Math.max(lines.findIndex((line) => line.startsWith("@@")), 0);
  const preamble = lines.slice(0, firstHunk).filter((line) => line.includes(" mode "));
  return h("div.diff", h("pre",
    h("span.file", kind === "code" ? path : `${path} (${kind})`),
    notes.map((note) => h("span.bad", note)),
    preamble.map((line) => h("span.plain", line)),
    lines.slice(firstHunk).map((line) => h(`span.${LINE_TONES[line[0]] ?? ""}`, line))));
}

const LINE_TONES = { "+": "good", "-": "bad", "@": "busy" };
