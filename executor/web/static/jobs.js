// Long actions. The server keeps them, so a reload loses neither their progress nor their result.

import { get, post } from "./api.js";
import { toast } from "./dialogs.js";
import { h } from "./dom.js";

/** @typedef {{id: string, title: string, state: string, message: string, warnings: string[]}} Job */

const LOOK_MS = 500;
const RETRY_MS = 3000;
/** For each job, the drafts to forget when it has succeeded. @type {Map<string, string[]>} */
const followed = new Map(JSON.parse(sessionStorage.getItem("jobs") ?? "[]"));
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
 * @param {string[]} drafts the keys in `localStorage` of the text that it sends
 */
export async function start(path, body, drafts = []) {
  const job = await post(path, body, { Prefer: "respond-async" });
  follow(job.id, drafts);
}

/** @param {string} id @param {string[]} drafts */
async function follow(id, drafts) {
  followed.set(id, drafts);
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
  if (job?.state === "done") for (const key of drafts) localStorage.removeItem(key);
  dispatchEvent(new Event("acted"));
}

/** @param {Job | undefined} job */
function tell(job) {
  if (!job)
    return toast("The server restarted during an action. See in Runs whether it ended.", "bad");
  const text = [job.message, ...job.warnings].join("\n");
  if (job.state === "failed") toast(`${job.title} failed. ${text}`, "bad");
  else if (job.warnings.length) toast(text, "warn", true);
  else toast(text);
}

list().then((jobs) => {
  const pending = jobs.filter(isPending).map((it) => it.id);
  for (const id of new Set([...followed.keys(), ...pending])) follow(id, followed.get(id) ?? []);
});
