// List vitest's tests from its own state, when it exits.
"use strict";
const { createRequire } = require("module");
const { pathToFileURL } = require("url");
const { main, complain, harmless, hide, start, note, end } = require("./journal.cjs");

const STATUSES = { pass: "passed", fail: "failed", skip: "skipped", todo: "skipped" };
const load = (name) => import(pathToFileURL(createRequire(main).resolve(name)).href);
let vitest;

// Return whether the task, a file, a suite or a test, came to its end.
function list(task, file, names) {
  const { state = task.mode, errors = [] } = task.result || {};
  const status = task.fails && state === "pass" ? "skipped" : STATUSES[state];
  const ended = (task.tasks || []).map((inner) => list(inner, file, [...names, inner.name]));
  if (status && (!task.tasks || errors.length > 0)) note(file, names, status);
  return Boolean(status) && ended.every(Boolean);
}

function listAll() {
  const ended = vitest.state.getFiles().map((file) => list(file, file.filepath, []));
  if (ended.every(Boolean) && vitest.closingPromise) end(); // set-up may exit before any file
}

function findThrough(prototype, method, instanceOf) {
  const original = prototype[method];
  prototype[method] = function (...args) {
    if (!vitest) {
      vitest = instanceOf(this, ...args);
      start("vitest");
      process.on("exit", harmless(listAll));
    }
    return original.apply(this, args);
  };
}

// The instance is not exported, but the sequencer and the reporters get it. A project may replace
// either, so both are tried.
async function watch() {
  const api = await load("vitest/node");
  findThrough(api.BaseSequencer.prototype, "sort", (sequencer) => sequencer.ctx);
  const { DefaultReporter } = api.DefaultReporter ? api : await load("vitest/reporters");
  findThrough(Object.getPrototypeOf(DefaultReporter.prototype), "onInit", (_, ctx) => ctx);
}

hide();
watch().catch(complain);
