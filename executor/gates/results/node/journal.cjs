// Write this process's journal, in the format that journal.py reads.
"use strict";
const { existsSync, openSync, realpathSync, writeSync } = require("fs"); // before a test mocks them

const folder = existsSync(process.env.VC_TEST_RESULTS || "") && process.env.VC_TEST_RESULTS;
const main = existsSync(process.argv[1] || "") ? realpathSync(process.argv[1]) : "";
const path = `${folder}/node-${process.pid}-${Date.now()}.jsonl`;
let journal;

const complain = (error) => console.error(`vc cannot list these tests: ${error.message}`);

// The observers read their runners' internals. If those change, the gate's verdict must not.
function harmless(observe) {
  return (...args) => {
    try {
      observe(...args);
    } catch (error) {
      complain(error);
    }
  };
}

const write = harmless((row) => {
  journal = journal || openSync(path, "a");
  writeSync(journal, `${JSON.stringify(row)}\n`);
});

// Give the tests the environment that they would have without us. What they start is not listed.
function hide() {
  const { env } = process;
  delete env.VC_TEST_RESULTS;
  if (env.PATH) env.PATH = env.PATH.replace(`${__dirname}/bin:`, "");
  const ours = `--require ${JSON.stringify(`${__dirname}/preload.cjs`)}`;
  env.NODE_OPTIONS = (env.NODE_OPTIONS || "").replace(ours, "").trim();
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
}

module.exports = {
  folder,
  main,
  complain,
  harmless,
  hide,
  start: (runner) => write({ start: runner }),
  note: (file, names, status) => write({ file, name: names.join("::"), status }),
  replaced: (part) => write({ replaced: part }),
  end: () => write({ end: true }),
};
