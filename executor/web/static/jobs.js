// Long actions. The server keeps them, so a reload loses neither their progress nor their result.

import { get, post } from "./api.js";
import { toast } from "./dialogs.js";
import { h } from "./dom.js";

/** @typedef {{id: string, title: string, state: string, message: string, warnings: string[]}} Job */

const LOOK_MS = 500;
const RETRY_MS = 3000;
/** @type {Set<string>} */
const followed = new Set(JSON.parse(sessionStorage.getItem("jobs") ?? "[]"));
const save = () => sessionStorage.setItem("jobs", JSON.stringify([...followed]));
const isPending = (/** @type {Job} */ job) => job.state === "queued" || job.state === "running";
const sleep = (/** @type {number} */ ms) => new Promise((done) => setTimeout(done, ms));

/** @returns {Promise<Job[]>} */
async function list() {
  while (true) {
    try {
      return await get("jobs");
    } catch {
      await sleep(RETRY_MS); // the page already says that the server is down
    }
  }
}

/**
 * Queue an action, and return as soon as the server has it.
 * @param {string[]} path
 * @param {object} body
 * @param {() => void} [onSuccess]
 */
export async function start(path, body, onSuccess) {
  const job = await post(path, body, { Prefer: "respond-async" });
  follow(job.id, onSuccess);
}

/** @param {string} id @param {() => void} [onSuccess] */
async function follow(id, onSuccess) {
  followed.add(id);
  save();
  const note = h("p.toast.job", "Starting…");
  document.querySelector("#toasts")?.append(note);
  const look = async () => (await list()).find((it) => it.id === id);
  let job = await look();
  while (job && isPending(job)) {
    const text = `${job.title} (${job.state})\n${job.message}`;
    if (note.textContent !== text) note.textContent = text;
    await sleep(LOOK_MS);
    job = await look();
  }
  note.remove();
  followed.delete(id);
  save();
  tell(job);
  if (job?.state === "done") onSuccess?.();
  dispatchEvent(new Event("acted"));
}

/** @param {Job | undefined} job */
function tell(job) {
  if (!job)
    return toast("The server restarted during an action. See in Runs whether it ended.", "bad");
  const text = [job.message, ...job.warnings].join("\n");
  if (job.state === "failed") toast(`${job.title} failed. ${text}`, "bad");
  else toast(text, job.warnings.length ? "warn" : "good");
}

list().then((jobs) => {
  const pending = jobs.filter(isPending).map((it) => it.id);
  for (const id of new Set([...followed, ...pending])) follow(id);
});
