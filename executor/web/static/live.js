// The WebSocket: it files tasks, tells of their results, and resumes where it broke off.

import { token } from "./api.js";
import { toast } from "./dialogs.js";

const RECONNECT_MS = 2000;
const awaited = new Set();
/** @type {WebSocket} */
let socket;
/** @type {number | undefined} */
let after;
/** @type {PromiseWithResolvers<void> | null} */
let filing;

/** @param {() => void} onNews */
export function connect(onNews) {
  socket = new WebSocket(`ws://${location.host}/ws?token=${encodeURIComponent(token())}`);
  socket.onopen = () => send({ type: "init", watch: true, after, issues: [...awaited] });
  socket.onclose = () => {
    filing?.reject(new Error("The connection broke. See whether the backlog has the task."));
    setTimeout(connect, RECONNECT_MS, onNews);
  };
  socket.onmessage = ({ data }) => {
    hear(JSON.parse(data));
    onNews();
  };
}

/** @param {string} content */
export function fileTask(content) {
  if (socket.readyState !== WebSocket.OPEN)
    throw new Error("Not connected. Is `vc serve` running?");
  send({ type: "task", content });
  filing = Promise.withResolvers();
  return filing.promise.finally(() => {
    filing = null;
  });
}

/** @param {any} news */
function hear({ type, event_id, issue, message, success, waits_because }) {
  after = event_id ?? after;
  if (type === "error" && filing) filing.reject(new Error(message));
  else if (type === "error") toast(message, "bad");
  if (type === "accepted") {
    awaited.add(issue);
    filing?.resolve();
    toast(message, waits_because ? "warn" : "good");
  }
  if (type === "result") {
    awaited.delete(issue);
    toast(`${issue}: ${message}`, success ? "good" : "warn");
  }
}

/** @param {object} message */
const send = (message) => socket.send(JSON.stringify(message));
