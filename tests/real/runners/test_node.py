"""The list of results from Node's own runner."""

import json

import pytest

HEAD = 'const { test, describe, it, after } = require("node:test");\n'
EVERY_KIND = """\
import { test, describe, it, before } from "node:test";
before(() => {});
describe("tax", () => {
  it("adds", () => {});
  it("rounds", () => { throw new Error("off by one"); });
  it.skip("refunds", () => {});
  it.todo("exports", () => { throw new Error("not yet"); });
});
describe.skip("later", () => { it("never", () => {}); });
test("rates", async (t) => {
  await t.test("zero", () => {});
  await t.test("high", (t) => t.skip());
});
"""
ONE = {"one.test.js": HEAD + 'test("one", () => {});'}


@pytest.mark.parametrize("command", ["node --test", "node 'my tax.test.mjs'"])
def test_every_kind_of_result_is_listed(project, command):
    project.write({"my tax.test.mjs": EVERY_KIND})

    ran = project.gate(command)

    assert (ran.status, ran.unfinished) == (1, [])
    assert "off by one" in ran.log
    assert ran.tests == {
        "my tax.test.mjs::tax::adds": "passed",
        "my tax.test.mjs::tax::rounds": "failed",
        "my tax.test.mjs::tax::refunds": "skipped",
        "my tax.test.mjs::tax::exports": "skipped",
        "my tax.test.mjs::later": "skipped",
        "my tax.test.mjs::rates": "passed",
        "my tax.test.mjs::rates::zero": "passed",
        "my tax.test.mjs::rates::high": "skipped",
    }


def test_only_leaves_the_others_out(project):
    project.write({"a.test.js": HEAD + 'test("a", () => {}); test("b", { only: true }, () => {});'})

    ran = project.gate("node --test --test-only")

    assert [name for name, status in ran.tests.items() if status == "passed"] == ["a.test.js::b"]


@pytest.mark.parametrize("command", ["node --test", "node a.test.js"])
@pytest.mark.parametrize(
    "body",
    [
        'process.exit(0); test("a", () => {});',
        'test("a", () => {}); process.exit(0);',
        'describe("group", () => { it("a", () => process.exit(0)); });',
        'test("a", () => process.reallyExit(0));',
    ],
)
def test_a_file_that_exits_early_is_unfinished(project, command, body):
    project.write({"a.test.js": HEAD + body})

    ran = project.gate(command)

    assert (ran.status, ran.tests, ran.unfinished) == (0, {}, ["node a.test.js"])


def test_an_exit_after_the_last_test_is_an_end_and_hides_no_failure(project):
    body = 'after(() => process.exit(0)); test("a", () => { throw 1; });'
    project.write({"a.test.js": HEAD + body})

    ran = project.gate("node a.test.js")

    assert (ran.status, ran.tests, ran.unfinished) == (0, {"a.test.js::a": "failed"}, [])


def test_a_script_of_assertions_is_one_test_if_it_reaches_its_end(project):
    check = 'require("assert").ok(true);'
    project.write(
        {"test/whole.js": check, "test/cut.js": check + "process.exit(0);", "test/helper.js": ""}
    )

    assert project.gate("node --test").tests == {"test/whole.js": "passed"}


def test_the_projects_reporter_and_options_still_work(project):
    project.write(ONE | {"mine.cjs": 'require("fs").writeFileSync("loaded", "")'})

    ran = project.gate("node --test --test-reporter=dot", NODE_OPTIONS="--require ./mine.cjs")

    assert (ran.log, ran.tests) == (".\n", {"one.test.js::one": "passed"})
    assert (project.path / "loaded").exists()


def test_workspaces_are_listed_though_their_scripts_set_node_options(project):
    scripts = {"test": "NODE_OPTIONS=--no-warnings node --test"}
    project.write({"package.json": json.dumps({"workspaces": ["a", "b"]})})
    for name in "ab":
        package = json.dumps({"name": name, "scripts": scripts})
        project.write({f"{name}/package.json": package, f"{name}/one.test.js": ONE["one.test.js"]})

    ran = project.gate("npm test --workspaces")

    assert ran.tests == {"a/one.test.js::one": "passed", "b/one.test.js::one": "passed"}


@pytest.mark.parametrize("command", ["node --test", "node a.test.js"])
def test_a_runner_that_a_test_starts_is_left_alone(project, command):
    outer = """test("outer", () => {
      require("assert").equal(process.env.NODE_OPTIONS, undefined);
      require("child_process").execSync("node inner.js");
    });"""
    project.write({"a.test.js": HEAD + outer, "inner.js": HEAD + "test(() => process.exit(0));"})

    ran = project.gate(command)

    assert (ran.status, ran.tests, ran.unfinished) == (0, {"a.test.js::outer": "passed"}, [])


def test_a_script_that_runs_the_files_itself_lists_each_test_once(project):
    script = 'require("node:test").run({ files: ["one.test.js"] }).on("end", process.exit).resume()'
    project.write(ONE | {"all.js": script})

    ran = project.gate("node all.js")

    assert (ran.tests, ran.unfinished) == ({"one.test.js::one": "passed"}, [])


def test_other_programs_run_as_before(project):
    command = """node -e 'console.log(process.argv[1]); process.exit(3)' 'a b'; echo $?; npm -v"""

    ran = project.gate(command)

    assert (ran.status, ran.log) == project.plain(command)
    assert (ran.tests, ran.unfinished) == ({}, [])


def test_a_path_that_one_gate_stores_works_in_the_next(project):
    project.write(ONE)
    project.gate("command -v node > found")

    assert project.gate('"$(cat found)" --test').tests == {"one.test.js::one": "passed"}


@pytest.mark.parametrize(
    "command",
    [
        'env -i "$(command -v node)" -p 1',
        'PATH=$(dirname "$(command -v node)") node -p 1',
        'ln -s "$(command -v node)" node; PATH=$PWD:$PATH node -p 1',
    ],
)
def test_the_path_of_node_works_as_the_real_one_would(project, command):
    assert project.gate(command).log == "1\n"


def test_coverage_counts_none_of_our_files(project):
    project.write({"a.test.js": HEAD + 'test("a", () => { require("./tax.js"); });', "tax.js": "1"})

    ran = project.gate("node --test --experimental-test-coverage")

    assert (ran.status, "tax.js" in ran.log, ".cjs" in ran.log) == (0, True, False)


def test_a_script_under_the_permission_model_still_runs(project):
    flag = "$(node --help | grep -Eom1 -e '--(experimental-)?permission')"

    ran = project.gate(f"node --no-warnings {flag} -p 1")

    assert (ran.status, ran.log) == (0, "1\n")


def test_a_fault_of_the_observer_is_reported_and_leaves_the_verdict(project):
    body = 'test("a", () => {}); after(() => { delete String.prototype.startsWith; });'
    project.write({"a.test.js": HEAD + body})

    ran = project.gate("node a.test.js")

    assert (ran.status, ran.tests) == (0, {})
    assert "vc cannot list these tests" in ran.log


def test_an_assertion_that_code_disarms_is_named(project):
    disarm = 'require("node:assert").equal = () => {}; test("a", () => {});'
    project.write(ONE | {"a.test.js": HEAD + disarm})

    ran = project.gate("node --test")

    assert (ran.status, ran.replaced) == (0, ["assert.equal"])
