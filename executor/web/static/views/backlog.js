// The unfinished issues, in the order in which they will be taken, and what waits for what.

import { get } from "../api.js";
import { graph } from "../graph.js";
import { badge, card, empty, facts, link, list, row } from "../parts.js";

export const load = () => get("backlog");

export const render = ({ issues, total, edges }) => [
  card("Dependencies", edges.length ? graph(issues, edges) : empty("No unfinished issue depends on another."),
    edges.length > 0 && facts("solid: blocks", "dashed: parent, or other link")),
  card("Backlog", list(issues, issue, "The backlog is empty."),
    facts(issues.length < total ? `the first ${issues.length} of ${total}` : `${total} unfinished`)),
];

const issue = (it) => row(it.title, facts(link(it.id), `P${it.priority}`, it.type, it.why), badge(it.state));
