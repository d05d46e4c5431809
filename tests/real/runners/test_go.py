"""The list of results from `go test`."""

import json
import re

import pytest

MODULE = {"go.mod": "module example.com/shop\n\ngo 1.19\n"}


def package(name, body, *imports):
    lines = [f"package {name}", *(f'import "{it}"' for it in ("testing", *imports)), body]
    return {f"{name}/{name}_test.go": "\n".join(lines) + "\n"}


def untimed(log):
    return re.sub(r"\d+\.\d+s|\(cached\)", "", log)


GOOD = package("good", 'func TestOne(t *testing.T) { t.Log("chatter") }')
TAX = package(
    "tax",
    """func TestAdds(t *testing.T) { t.Log("chatter"); fmt.Print("no newline") }
func TestRefunds(t *testing.T) { t.Skip("later") }
func TestRates(t *testing.T) {
    t.Run("is zero", func(t *testing.T) { t.Parallel() })
    t.Run("high", func(t *testing.T) { t.Error("off by one") })
}""",
    "fmt",
)


@pytest.fixture(autouse=True)
def _module(project):
    project.write(MODULE | GOOD | {"plain/plain.go": "package plain\n"})


def test_every_kind_of_result_is_listed_and_only_failures_are_shown(project):
    project.write(TAX | {"Makefile": "test:\n\tgo test ./...\n"})

    ran = project.gate("make test")

    assert (ran.status, ran.unfinished) == (2, [])
    assert ran.tests == {
        "good::TestOne": "passed",
        "tax::TestAdds": "passed",
        "tax::TestRefunds": "skipped",
        "tax::TestRates": "failed",
        "tax::TestRates/is_zero": "passed",
        "tax::TestRates/high": "failed",
    }
    assert re.search(r"--- FAIL: TestRates/high .*\n +tax_test.go:8: off by one\n", ran.log)
    assert not re.search("chatter|=== |--- PASS|Action", ran.log)


@pytest.mark.parametrize(
    ("command", "variables"),
    [
        ("go test ./good ./plain", {}),
        ("go test -v -count=1 ./good", {}),
        ("go test ./good", {"GOFLAGS": "-v -count=1"}),
        ("go test -cover ./good", {}),
        ("go test ./good", {"GO111MODULE": "off"}),
        ("cd good && go test", {}),
    ],
)
def test_a_green_log_is_as_it_was(project, command, variables):
    _, before = project.plain(command, variables)

    ran = project.gate(command, **variables)

    assert (ran.status, ran.tests, ran.unfinished) == (0, {"good::TestOne": "passed"}, [])
    assert untimed(ran.log) == untimed(before)


def test_json_that_was_asked_for_goes_where_it_was_sent(project):
    ran = project.gate("go test -json ./good > events")

    events = [json.loads(line) for line in (project.path / "events").read_text().splitlines()]
    assert (ran.log, ran.tests) == ("", {"good::TestOne": "passed"})
    assert events[-1]["Action"] == "pass"


def test_cached_results_are_used_and_listed(project):
    project.gate("go test ./...")

    ran = project.gate("go test ./...")

    assert "(cached)" in ran.log
    assert (ran.tests, ran.unfinished) == ({"good::TestOne": "passed"}, [])


@pytest.mark.parametrize("where", ["init()", "TestMain(m *testing.M)"])
def test_a_package_that_exits_early_is_unfinished(project, where):
    body = f"func {where} {{ os.Exit(0) }}\nfunc TestA(t *testing.T) {{}}"
    project.write(package("cut", body, "os"))

    ran = project.gate("go test ./cut")

    assert (ran.status, ran.tests, ran.unfinished) == (0, {}, ["go test example.com/shop/cut"])


def test_a_failure_that_test_main_hides_is_listed(project):
    body = "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n"
    project.write(package("hid", body + "func TestA(t *testing.T) { t.Fail() }", "os"))

    ran = project.gate("go test ./hid")

    assert (ran.status, ran.tests) == (0, {"hid::TestA": "failed"})


@pytest.mark.parametrize(
    ("body", "shown"), [("nothing()", "undefined: nothing"), ('panic("boom")', "panic: boom")]
)
def test_a_failed_build_and_a_panic_are_shown(project, body, shown):
    project.write(package("bad", f"func TestA(t *testing.T) {{ {body} }}"))

    ran = project.gate("go test ./...")

    assert ran.status == project.plain("go test ./...")[0] != 0
    assert shown in ran.log


def test_a_workspace_is_listed_without_the_runs_that_its_tests_start(project):
    body = """func TestOuter(t *testing.T) {
    if err := exec.Command("go", "test", "../../good").Run(); err != nil { t.Fatal(err) }
}"""
    files = {"go.mod": "module other.org/tool\n\ngo 1.19\n"} | package("outer", body, "os/exec")
    project.write({f"tool/{name}": text for name, text in files.items()})
    project.write({"go.work": "go 1.19\n\nuse .\nuse ./tool\n"})

    assert project.gate("go test other.org/tool/...").tests == {"tool/outer::TestOuter": "passed"}


@pytest.mark.parametrize("command", ["go test -list . ./good", "go help test", "go vet ./..."])
def test_a_command_that_runs_no_tests_is_left_alone(project, command):
    ran = project.gate(command)

    assert (ran.status, ran.tests, ran.unfinished) == (0, {}, [])
    assert untimed(ran.log) == untimed(project.plain(command)[1])


def test_a_build_tag_decides_whether_a_file_is_listed(project):
    [(name, source)] = package("good", "func TestTwo(t *testing.T) {}").items()
    project.write({name.replace("_test", "2_test"): f"//go:build slow\n\n{source}"})

    assert list(project.gate("go test ./good").tests) == ["good::TestOne"]
    assert "good::TestTwo" in project.gate("go test ./good", GOFLAGS="-tags=slow").tests
