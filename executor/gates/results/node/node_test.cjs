// List the tests of node:test, in the process that defines them, when it exits.
//
// That is one for each file under `node --test`, which itself takes an early exit for a pass.
"use strict";
const { createHook } = require("async_hooks");
const { basename, relative } = require("path");
const { fileURLToPath } = require("url");
const { main, harmless, hide, start, note, replaced, end } = require("./journal.cjs");

const runner = `node ${main ? relative(".", main) : "--test"}`;
const isStartedByRunner = Boolean(process.env.NODE_TEST_CONTEXT);
const isLoaded = (builtin) => process.moduleLoadList.includes(`NativeModule ${builtin}`);
const isA = (kind, test) => test.constructor.name === kind;
let first; // the first test defined here, which leads to the rest
let ranOutOfWork = false; // and so did not call process.exit

// Each test is an async resource. The hook slows promises, so it is on only until the first test.
const hook = createHook({
  init(_id, type, _trigger, test) {
    if (type !== "Test" || isA("TestHook", test)) return;
    first = test;
    hook.disable();
    if (isA("FileTest", test)) return; // that file's own process lists it
    hide();
    start(runner);
  },
});

// Return whether the test came to its end.
function list(test, file, outer, isInSkipped) {
  const names = [...outer, test.name];
  const skipped = isInSkipped || test.skipped || test.filtered || test.isTodo || test.expectFailure;
  test.subtests.forEach((subtest) => list(subtest, file, names, skipped));
  if (test.endTime === null && !skipped) return false;
  const status = skipped ? "skipped" : test.passed ? "passed" : "failed";
  const standsForItsTests = status !== "passed" && test.subtests.length === 0;
  if (!isA("Suite", test) || standsForItsTests) note(file, names, status);
  return true;
}

// Without isolation, one process runs every file.
function fileOf(test) {
  const file = process.execArgv.includes("--test") && test.loc ? test.loc.file : main;
  return file.startsWith("file:") ? fileURLToPath(file) : file;
}

// A script of bare assertions counts as one test, and a helper beside it as none.
function isTestScript() {
  const isNamedSo = /(^|[^a-z])(test|spec)/.test(basename(main)) && !main.includes("/node_modules/");
  return isLoaded("assert") && (isStartedByRunner || isNamedSo);
}

// A test proves nothing once code has replaced its assertions, so each is given a falsehood.
function tryAssertions() {
  const assert = require("assert");
  for (const name of ["ok", "equal", "strictEqual", "deepEqual", "deepStrictEqual"]) {
    for (const [owner, asserts] of Object.entries({ assert, "assert.strict": assert.strict })) {
      if (!throws(() => asserts[name](0, "1", "unequal"))) replaced(`${owner}.${name}`);
    }
  }
}

function throws(action) {
  try {
    action();
    return false;
  } catch (_expected) {
    return true;
  }
}

function listAll(exitStatus) {
  if (first) {
    if (isA("FileTest", first)) return;
    tryAssertions();
    const ended = first.parent.subtests.map((test) => list(test, fileOf(test), [], false));
    if (ended.every(Boolean)) end();
  } else if (isLoaded("test")) {
    if (!ranOutOfWork && exitStatus === 0) start(runner); // it left before defining a test
  } else if (isTestScript() && (ranOutOfWork || exitStatus !== 0)) {
    note(main, [], exitStatus === 0 ? "passed" : "failed");
  }
}

function awaitFirstTest() {
  if (!first && isLoaded("internal/test_runner/harness")) hook.enable();
}

if (isStartedByRunner) hide();
// The harness listens for `beforeExit` once it has made the root, which is no test of the project's.
if (process.listenerCount("beforeExit") > 0) awaitFirstTest(); // without isolation
process.once("beforeExit", () => (ranOutOfWork = true));
process.on("exit", harmless(listAll));
process.on("newListener", (event) => event === "beforeExit" && awaitFirstTest());
