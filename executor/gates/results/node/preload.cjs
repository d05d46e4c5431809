// Every Node process of a gate loads this first, to list the tests of node:test, jest and vitest.
//
// They are watched from inside, since a reporter named on the command line would replace the
// project's own or clash with them. The syntax is old, since the gate's Node may be.
"use strict";
const { folder, main } = require("./journal.cjs");

// Node's permission model would forbid the journal.
if (folder && !process.permission && require("worker_threads").isMainThread) {
  // The shim that started us left PATH, and the scripts of `npm test` need it too.
  const shims = `${__dirname}/bin:`;
  const { PATH } = process.env;
  if (PATH && !PATH.includes(shims)) process.env.PATH = shims + PATH;

  if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(main)) {
    require("./vitest.cjs");
  } else {
    require("./jest.cjs");
    if (parseInt(process.versions.node, 10) >= 18) require("./node_test.cjs");
  }
}
