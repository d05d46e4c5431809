// A button for each thing that a person can do. What is hard to take back asks first.

import { post } from "./api.js";
import { ask, busyButton, toast } from "./dialogs.js";
import { h } from "./dom.js";

async function act(path, body) {
  try {
    toast((await post(path, body)).message);
  } finally {
    dispatchEvent(new Event("acted"));
  }
}

const atOnce = (spec, verb, ...path) => busyButton(spec, verb, () => act(path));
const afterAsking = (spec, question, ...path) =>
  h(spec, { onclick: () => ask(question, (message) => act(path, { message })) }, question.verb);

export const pause = () => atOnce("button", "Pause", "pause");
export const resume = () => atOnce("button.primary", "Resume", "resume");
export const approve = (id) => atOnce("button.primary", "Approve", "issues", id, "approve");
export const take = (id) => atOnce("button", "Take on", "proposals", id, "accept");
export const merge = (id) => atOnce("button", "Merge", "proposals", id, "merge");

export const stopAll = () => afterAsking("button", {
  verb: "Stop", title: "Stop every executor?",
  explanation: "Their agents are ended, and their work is saved.",
}, "stop");

export const stopRun = (run) => afterAsking("button", {
  verb: "Stop run", title: `Stop ${run}?`,
  explanation: "Its work is saved, and its issue waits for you.",
}, "runs", run, "stop");

export const accept = () => afterAsking("button.primary", {
  verb: "Accept all", title: "Accept what has landed?",
  explanation: "Your branch and its checkout are fast-forwarded to the landings.",
}, "accept");

export const acceptSure = () => h("button", {
  onclick: () => ask({
    verb: "Accept the sure", title: "Accept the landings that have no doubt?",
    explanation: "Your branch and its checkout are fast-forwarded to them. The others keep waiting.",
  }, () => act(["accept"], { sure: true })),
}, "Accept the sure");

export const answer = (id) => afterAsking("button.primary", {
  verb: "Answer", title: `Answer ${id}`, field: "Your answer",
  explanation: "The issue is handed back, and the next agent reads your answer.",
}, "issues", id, "retry");

export const retry = (id) => afterAsking("button", {
  verb: "Retry", title: `Hand ${id} back`, field: "Your answer, if any",
  explanation: "It gets new attempts, and the next agent reads your answer.",
}, "issues", id, "retry");

export const reject = (id) => afterAsking("button", {
  verb: "Reject", title: `Reject the work on ${id}?`, field: "Why, if you like",
  explanation: "The held work is set aside, and the next attempt starts afresh.",
}, "issues", id, "reject");

export const undo = (id) => afterAsking("button", {
  verb: "Undo", title: `Undo ${id}?`,
  explanation: "Its landing is reverted through the gates, and the issue waits for you.",
}, "issues", id, "undo");

export const decline = (id) => afterAsking("button", {
  verb: "Decline", title: `Decline ${id}?`, field: "Why, if you like",
  explanation: "It is closed, and never filed again.",
}, "proposals", id, "reject");
