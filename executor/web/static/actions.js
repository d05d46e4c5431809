// A button for each thing that a person can do. What is hard to take back asks first.
// Each request names what the page showed, so the server refuses it if that has changed.

import { post } from "./api.js";
import { ask, busyButton, draftKey, toast } from "./dialogs.js";
import { h } from "./dom.js";
import { start } from "./jobs.js";

/** @typedef {{run: string | null, commit: string, subject: string, doubts: unknown[]}} Landing */
/** @typedef {Parameters<typeof ask>[0]} Question */

const IF_WAITING = { if_waiting: true };

/** @param {string[]} path @param {object} [body] */
async function act(path, body) {
  try {
    toast((await post(path, body)).message);
  } finally {
    dispatchEvent(new Event("acted"));
  }
}

/** @param {string} spec @param {Question} question @param {(message: string) => Promise<void>} send */
const asking = (spec, question, send) =>
  h(spec, { onclick: () => ask(question, send) }, question.verb);

export const pause = () => busyButton("button", "Pause", () => act(["pause"]));
export const resume = () => busyButton("button.primary", "Resume", () => act(["resume"]));

/** @param {string} id @param {string} [run] */
export const approve = (id, run) =>
  busyButton("button.primary", "Approve", () => start(["issues", id, "approve"], { run }));

/** @param {string} id */
export const take = (id) =>
  busyButton("button", "Take on", () => act(["proposals", id, "accept"], IF_WAITING));

/** @param {string} id @param {string} into */
export const merge = (id, into) =>
  busyButton("button", `Merge into ${into}`, () =>
    act(["proposals", id, "merge"], { into, ...IF_WAITING }),
  );

export const stopAll = () =>
  asking(
    "button",
    {
      verb: "Stop",
      title: "Stop every executor?",
      explanation: "Their agents are ended, and their work is saved.",
    },
    () => act(["stop"]),
  );

/** @param {string} run @param {string} [title] of its issue */
export const stopRun = (run, title) =>
  asking(
    "button",
    {
      verb: "Stop run",
      title: title ? `Stop the work on “${title}”?` : `Stop ${run}?`,
      explanation: `The work of ${run} is saved, and its issue waits for you.`,
    },
    () => act(["runs", run, "stop"]),
  );

/** @param {string} spec @param {string} verb @param {Landing[]} landings @param {boolean} [sure] */
function accepting(spec, verb, landings, sure) {
  const coming = landings.filter((it) => !(sure && it.doubts.length));
  const names = landings.map((it) => it.run ?? it.commit);
  return asking(
    spec,
    {
      verb,
      title: `Accept ${coming.length} ${coming.length === 1 ? "landing" : "landings"}?`,
      explanation: "Your branch and its checkout get these. Any others keep waiting.",
      details: h(
        "ol",
        coming.map((it) => h("li", it.subject)),
      ),
    },
    () => start(["accept"], { landings: names, sure }),
  );
}

/** @param {Landing[]} landings */
export const accept = (landings) => accepting("button.primary", "Accept all", landings);

/** @param {Landing[]} landings */
export const acceptSome = (landings) => accepting("button", "Accept the chosen", landings);

/** @param {Landing[]} landings */
export const acceptSure = (landings) => accepting("button", "Accept the sure", landings, true);

/** @param {string} id */
export const answer = (id) =>
  asking(
    "button.primary",
    {
      verb: "Answer",
      title: `Answer ${id}`,
      field: "Your answer",
      required: true,
      explanation: "The issue is handed back, and the next agent reads your answer.",
    },
    (message) => act(["issues", id, "retry"], { message, ...IF_WAITING }),
  );

/** @param {string} id */
export const retry = (id) =>
  asking(
    "button",
    {
      verb: "Retry",
      title: `Hand ${id} back`,
      field: "Your answer, if any",
      explanation: "It gets new attempts, and the next agent reads your answer.",
    },
    (message) => act(["issues", id, "retry"], { message, ...IF_WAITING }),
  );

/** @param {string} id @param {string} [run] */
export const reject = (id, run) =>
  asking(
    "button",
    {
      verb: "Reject",
      title: `Reject the work on ${id}?`,
      field: "Why, if you like",
      explanation: "The held work is set aside, and the next attempt starts afresh.",
    },
    (message) => act(["issues", id, "reject"], { message, run }),
  );

/**
 * @param {string} id
 * @param {string} [run]
 * @param {{path: string, line: number, text: string}[]} [comments]
 * @param {string[]} [drafts] the keys under which the comments are kept
 */
export const revise = (id, run, comments = [], drafts = []) => {
  const title = `Send ${id} back?`;
  return asking(
    "button",
    {
      verb: "Send back",
      title,
      keepsDraft: true,
      field: "What should change?",
      required: !comments.length,
      explanation: `The next agent starts from this work, and reads your words${comments.length ? " and your comments on lines" : ""}.`,
    },
    (message) =>
      start(["issues", id, "revise"], { message, comments, run }, [draftKey(title), ...drafts]),
  );
};

/** @param {string} id @param {string} [run] */
export const undo = (id, run) =>
  asking(
    "button",
    {
      verb: "Undo",
      title: `Undo ${id}?`,
      explanation: `${run ? `The landing of ${run}` : "Its latest landing"} is reverted through the gates, and the issue waits for you. Once begun, this cannot be cancelled.`,
    },
    () => start(["issues", id, "undo"], { run }),
  );

/** @param {string} id */
export const decline = (id) =>
  asking(
    "button",
    {
      verb: "Decline",
      title: `Decline ${id}?`,
      field: "Why, if you like",
      explanation: "It is closed, and never filed again.",
    },
    (message) => act(["proposals", id, "reject"], { message, ...IF_WAITING }),
  );
