"""The list of results from jest and from vitest."""

import json

import pytest

EVERY_KIND = """\
describe("tax", () => {
  it("adds", () => {});
  it("rounds", () => { throw new Error("off by one"); });
  it.skip("refunds", () => {});
  it.todo("exports");
  (it.failing || it.fails)("is known to fail", () => { throw new Error(); });
  it.each([1, 2])("takes %i", () => {});
});
"""
ONE = 'it("one", () => {});'
NESTED = 'it("outer", () => { require("child_process").execSync("node inner.cjs"); });'
REPORTER = (
    'class { onRunComplete() { console.log("mine"); } onTestRunEnd() { console.log("mine"); } }'
)


@pytest.fixture(autouse=True)
def _installed(project, real_program):
    programs = real_program("jest").parent
    project.write({"package.json": "{}"})
    project.env["PATH"] += f":{programs}"


@pytest.mark.parametrize("command", ["jest --maxWorkers=2", "vitest run --globals"])
def test_every_kind_of_result_is_listed(project, command):
    project.write(
        {
            "my tax.test.js": EVERY_KIND,
            "broken.test.js": "throw new Error();",
            "only.test.js": 'it.only("a", () => {}); it("b", () => {});',
            "nested.test.js": NESTED,
            "inner.cjs": 'require("node:test")(() => process.exit(0));',
            "package.json": json.dumps({"scripts": {"test": f"NODE_OPTIONS= {command}"}}),
        }
    )

    ran = project.gate("npm test -- --allowOnly" if "vitest" in command else "npm test")

    assert (ran.status, ran.unfinished) == (1, [])
    assert "off by one" in ran.log
    assert ran.tests == {
        "my tax.test.js::tax::adds": "passed",
        "my tax.test.js::tax::rounds": "failed",
        "my tax.test.js::tax::refunds": "skipped",
        "my tax.test.js::tax::exports": "skipped",
        "my tax.test.js::tax::is known to fail": "skipped",
        "my tax.test.js::tax::takes 1": "passed",
        "my tax.test.js::tax::takes 2": "passed",
        "broken.test.js": "failed",
        "only.test.js::a": "passed",
        "only.test.js::b": "skipped",
        "nested.test.js::outer": "passed",
    }


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("jest", {"jest.config.js": 'module.exports = { reporters: ["./mine.cjs"] };'}),
        (
            "vitest run --globals",
            {"vitest.config.mjs": 'export default { test: { reporters: ["./mine.cjs"] } };'},
        ),
    ],
)
def test_the_configured_reporter_is_still_the_only_one(project, command, files):
    project.write(files | {"one.test.js": ONE, "mine.cjs": f"module.exports = {REPORTER};"})

    ran = project.gate(command)

    assert (ran.status, ran.log, ran.tests) == (0, "mine\n", {"one.test.js::one": "passed"})


def test_jest_that_a_test_ends_is_unfinished(project):
    project.write({"a.test.js": 'it("a", () => process.exit(0));'})

    ran = project.gate("jest --runInBand")

    assert (ran.status, ran.tests, ran.unfinished) == (0, {}, ["jest"])


def test_vitest_that_its_set_up_ends_is_unfinished(project):
    config = 'export default { test: { globalSetup: "./stop.mjs" } };'
    project.write({"one.test.js": ONE, "vitest.config.mjs": config, "stop.mjs": "process.exit(0)"})

    ran = project.gate("vitest run --globals")

    assert (ran.status, ran.tests, ran.unfinished) == (0, {}, ["vitest"])


@pytest.mark.parametrize("command", ["jest --listTests", "vitest --version"])
def test_a_command_that_runs_no_tests_has_no_list(project, command):
    project.write({"one.test.js": ONE})

    ran = project.gate(command)

    assert (ran.status, ran.tests, ran.unfinished) == (0, {}, [])


@pytest.mark.parametrize("command", ["jest", "vitest run"])
def test_finding_no_tests_is_an_end(project, command):
    ran = project.gate(f"{command} --passWithNoTests")

    assert (ran.status, ran.tests, ran.unfinished) == (0, {}, [])
