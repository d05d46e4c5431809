// One issue: all that `bd show` and `vc show` have, what it waits for, and what can be done to it.

import { get } from "../api.js";
import { h } from "../dom.js";
import * as editor from "../editor.js";
import { money, words } from "../format.js";
import { graph } from "../graph.js";
import { badge, card, facts, link, list, row } from "../parts.js";
import { backlogAt, labels, obstacle } from "./backlog.js";
import { buttons, reasons } from "./inbox.js";
import * as show from "./show.js";

/** @typedef {Record<string, string>} Headings */

const SECTIONS = { close_reason: "Close reason", ...editor.TEXTS };
const TIMES = {
  created_at: "Created",
  updated_at: "Updated",
  closed_at: "Closed",
  due_at: "Due",
  defer_until: "Deferred until",
};
/** @type {Headings} */
const OUTGOING = {
  blocks: "Depends on",
  "parent-child": "Parent",
  "discovered-from": "Discovered from",
  related: "Related",
};
/** @type {Headings} */
const INCOMING = {
  blocks: "Blocks",
  "parent-child": "Children",
  "discovered-from": "Discovered",
  related: "Related",
};

/** A run, and an issue that was deleted, have only their work to show. @param {string} ref */
export async function load(ref) {
  const work = await show.load(ref);
  if (work.status === "deleted" || work.attempts.some((/** @type {any} */ run) => run.id === ref))
    return { work };
  const [issue, inbox] = await Promise.all([get("issues", work.issue), get("inbox")]);
  return { work, issue, waiting: inbox.find((/** @type {any} */ it) => it.issue === issue.id) };
}

/** @param {any} data */
export function render({ work, issue, waiting }) {
  if (!issue) return show.render(work);
  const { fields } = issue;
  return [
    h(
      "div.row",
      h(
        "div.grow",
        h("h1.sentence", issue.title),
        facts(link(issue.id), issue.type, obstacle(issue)),
      ),
      h(
        "div.actions",
        badge(issue.state),
        editor.priority(fields),
        editor.edit(fields),
        editor.closeOrReopen(fields),
      ),
    ),
    waiting &&
      card(
        `Needs you: ${words(waiting.kind)}`,
        h("div.padded", reasons(waiting)),
        buttons(waiting),
      ),
    h(
      "div.columns.issue",
      { key: "issue" },
      h(
        "div.stack",
        card("Issue", sections(fields)),
        card("Comments", list(fields.comments ?? [], comment, "None yet."), editor.comment(fields)),
        issue.graph.edges.length > 0 && neighbourhood(issue),
      ),
      h("div.stack", card("Details", details(issue, work)), links(issue)),
    ),
    show.work(work),
  ];
}

/** @param {Record<string, string>} fields */
function sections(fields) {
  const filled = Object.entries(SECTIONS).filter(([name]) => fields[name]);
  return list(
    filled,
    ([name, heading]) => h("div", h("h3", heading), h("p.prose", fields[name].trim())),
    "It has only a title.",
  );
}

/** @param {any} issue */
const neighbourhood = (issue) =>
  card(
    "Graph",
    graph(issue.graph, issue.id),
    issue.graph.is_cut && facts(`the nearest ${issue.graph.issues.length}`),
  );

/** @param {any} it */
const comment = (it) =>
  h("div", facts(it.author || "unknown", moment(it.created_at)), h("p.prose", it.text));

/** A time that the tracker does not use is not checked, and may be any text. @param {string} [at] */
const moment = (at = "") =>
  Date.parse(at)
    ? new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" })
    : at;

/** @param {any} issue @param {any} work */
function details(issue, work) {
  const { fields } = issue;
  const rows = [
    ["Status", words(fields.status)],
    ["Assignee", fields.assignee],
    ["Labels", issue.labels.length > 0 && h("span.waits", labels(issue))],
    ["Reference", fields.external_ref],
    ["Estimate", fields.estimated_minutes && `${fields.estimated_minutes} min`],
    ["Cost", work.cost_usd != null && money(work.cost_usd)],
    ["Filed by", fields.created_by],
    ...Object.entries(TIMES).map(([name, label]) => [label, moment(fields[name])]),
  ];
  return h(
    "dl.fields",
    rows.filter(([, value]) => value).map(([label, value]) => [h("dt", label), h("dd", value)]),
  );
}

/** @param {{id: string, dependencies: any[], dependents: any[]}} issue */
function links({ id, dependencies, dependents }) {
  const groups = Map.groupBy(
    [
      ...dependencies.map((it) => ({
        ...it,
        heading: OUTGOING[it.link] ?? `Links to (${it.link})`,
      })),
      ...dependents.map((it) => ({
        ...it,
        heading: INCOMING[it.link] ?? `Linked from (${it.link})`,
      })),
    ],
    (it) => it.heading,
  );
  /** @param {[string, any[]]} group */
  const section = ([heading, others]) => [
    h("h3", `${heading} (${others.length})`),
    h(
      "ul.links",
      others.map((it) => h("li", row(it.title, link(it.id), badge(it.state)))),
    ),
  ];
  return card(
    "Links",
    list([...groups], section, "None."),
    groups.has("Children") && h("a", { href: backlogAt({ under: id }) }, "Its backlog"),
  );
}
