// Choosing the view, and keeping it up to date.

import { get } from "./api.js";
import { ask } from "./dialogs.js";
import { fill } from "./dom.js";
import { connect, fileTask } from "./live.js";
import { badge } from "./parts.js";
import * as backlog from "./views/backlog.js";
import * as inbox from "./views/inbox.js";
import * as metrics from "./views/metrics.js";
import * as overview from "./views/overview.js";
import * as runs from "./views/runs.js";
import * as show from "./views/show.js";

const VIEWS = { "": overview, inbox, backlog, runs, metrics, show };
const LOOK_MS = 3000;
const REST_MS = 250;
const $ = (selector) => document.querySelector(selector);
let shown, wake, isStale;

async function draw() {
  const address = location.hash;
  const [, name = "", argument = ""] = address.split("/");
  const view = VIEWS[name] ?? overview;
  const status = await get("status");
  drawHeader(status, name);
  const data = await view.load(decodeURIComponent(argument), status);
  const sight = JSON.stringify([address, data]);
  if (address !== location.hash || sight === shown || isBeingRead(address)) return;
  shown = sight;
  fill($("main"), view.render(data)).dataset.address = address;
}

// Drawing again would lose a selection, or the place in a log that was scrolled back.
const isBeingRead = (address) =>
  $("main").dataset.address === address &&
  (!getSelection().isCollapsed || [...document.querySelectorAll(".log:hover")].some((it) => it.scrollTop));

function drawHeader(status, name) {
  document.title = `${status.project} · vc`;
  fill($("#project"), status.project);
  fill($("#waiting"), status.needs_human || "");
  const working = status.workers.length ? badge("working") : badge("ready", "idle");
  fill($("#health"), status.paused ? badge("paused") : status.alive ? working : badge("no_executor"));
  for (const it of document.querySelectorAll("nav a")) it.ariaCurrent = it.hash === `#/${name}`;
}

function refresh() {
  isStale = true;
  wake?.();
}

$("#new-task").onclick = () =>
  ask({
    title: "New task",
    explanation: "It is filed as an issue, ahead of the backlog. The first line is its title.",
    field: "What is to be done?",
    verb: "File it",
  }, fileTask);
addEventListener("hashchange", () => {
  fill($("main"));
  shown = null;
  refresh();
});
addEventListener("acted", () => {
  getSelection().empty();
  refresh();
});
document.addEventListener("visibilitychange", refresh);
connect(refresh);

while (true) {
  isStale = false;
  if (!document.hidden) await draw().then(() => "", (error) => error.message).then((it) => fill($("#trouble"), it));
  await new Promise((done) => setTimeout(done, REST_MS));
  if (!isStale) await new Promise((done) => setTimeout((wake = done), LOOK_MS));
}
