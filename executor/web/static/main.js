// Choosing the view, and keeping it up to date.

import { get, OutOfReach } from "./api.js";
import { ask } from "./dialogs.js";
import { $, fill, h } from "./dom.js";
import { connect, fileTask } from "./live.js";
import { badge } from "./parts.js";

const VIEWS = ["inbox", "review", "backlog", "issue", "runs", "metrics", "show"];
const LOOK_MS = 3000;
const REST_MS = 250;
/** How far down each address was left. @type {Map<string, number>} */
const places = new Map();
let [shown, isNewPlace, isStale] = ["", true, false];
/** @type {((value?: unknown) => void) | undefined} */
let wake;
/** Draws the view from the data that it last loaded. @type {(() => void) | undefined} */
let paint;

// An address is #/VIEW/ARGUMENT?QUERY. A view has `load(argument, status, query)` and `render(data)`.
async function draw() {
  const address = location.hash;
  const { pathname, searchParams } = new URL(address.slice(1), location.origin);
  const [, name = "", argument = ""] = pathname.split("/");
  const status = await get("status");
  drawHeader(status, name);
  const view = await import(`./views/${VIEWS.includes(name) ? name : "overview"}.js`);
  const data = await view.load(decodeURIComponent(argument), status, searchParams);
  const sight = JSON.stringify([address, data]);
  if (address !== location.hash || sight === shown) return;
  paint = () => fill($("main"), view.render(data));
  paint();
  if (isNewPlace) scrollTo(0, places.get(address) ?? 0);
  [shown, isNewPlace] = [sight, false];
}

/** @param {Error} [error] */
function drawTrouble(error) {
  fill($("#trouble"), error && h("span.sentence", `${error.message} This page is not up to date.`));
  if (error instanceof OutOfReach) fill($("#health"), badge("failed", "not connected"));
}

/** @param {any} status @param {string} name */
function drawHeader(status, name) {
  document.title = `${status.project} · vc`;
  fill($("#project"), status.project);
  fill($("#waiting"), status.needs_human + status.alerts.length || "");
  const working = status.workers.length ? badge("working") : badge("ready", "idle");
  fill(
    $("#health"),
    status.paused
      ? badge("paused")
      : status.alive
        ? working
        : badge(status.alerts[0]?.kind ?? "no_executor"),
  );
  for (const it of $("nav").querySelectorAll("a")) it.ariaCurrent = String(it.hash === `#/${name}`);
}

function refresh() {
  isStale = true;
  wake?.();
}

$("#new-task").onclick = () =>
  ask(
    {
      title: "New task",
      explanation: "It is filed as an issue, ahead of the backlog. The first line is its title.",
      field: "What is to be done?",
      required: true,
      verb: "File it",
    },
    fileTask,
  );
addEventListener("hashchange", ({ oldURL, newURL }) => {
  places.set(new URL(oldURL).hash, scrollY);
  if (oldURL.split("?")[0] !== newURL.split("?")[0]) fill($("main"));
  [shown, isNewPlace, paint] = ["", true, undefined];
  refresh();
});
addEventListener("acted", () => {
  shown = "";
  refresh();
});
addEventListener("redraw", () => paint?.());
history.scrollRestoration = "manual";
document.addEventListener("visibilitychange", refresh);
connect(refresh);

while (true) {
  isStale = false;
  if (!document.hidden) await draw().then(() => drawTrouble(), drawTrouble);
  await new Promise((done) => setTimeout(done, REST_MS));
  if (!isStale)
    await new Promise((done) => {
      wake = done;
      setTimeout(done, LOOK_MS);
    });
}
