// List jest's tests, by wrapping two functions as jest loads them.
//
// So it does not matter what started jest: its own command, react-scripts or a script.
"use strict";
const Module = require("module");
const { harmless, hide, start, note, end } = require("./journal.cjs");

const runCLI = (original) => async (argv, ...rest) => {
  if (argv.listTests || argv.showConfig || argv.clearCache) return original(argv, ...rest);
  hide();
  start("jest");
  const outcome = await original(argv, ...rest);
  end();
  return outcome;
};

const list = harmless((result) => {
  const file = result.testFilePath;
  if (result.testExecError) note(file, [], "failed");
  for (const { ancestorTitles, title, status, failing } of result.testResults) {
    const counts = status === "failed" || (status === "passed" && !failing);
    note(file, [...ancestorTitles, title], counts ? status : "skipped");
  }
});

const addResult = (original) => (all, result) => {
  list(result);
  return original(all, result);
};

const WRAPPERS = new Map([
  ["@jest/core", runCLI],
  ["@jest/test-result", addResult],
]);

const load = Module._load;
Module._load = function (request) {
  const exported = load.apply(this, arguments);
  const wrap = WRAPPERS.get(request);
  if (!wrap) return exported;
  const get = (real, name) => (name === wrap.name ? wrap(real[name]) : real[name]);
  return new Proxy(exported, { get });
};
