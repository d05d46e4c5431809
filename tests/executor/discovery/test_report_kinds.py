"""Reports whose findings are easy to put in the wrong issue."""

import json

import pytest

from executor.discovery.findings.grouping import By, mark_of
from executor.discovery.findings.sources import read_report
from executor.operations import discover
from executor.project import open_project
from storage.tracker import changes


@pytest.fixture
def project(repo, monkeypatch):
    repo.enter(monkeypatch)
    return open_project()


@pytest.fixture
def steps(project, tmp_path):
    def steps(*reports, by=By.FILE):
        scans = []
        for report in reports:
            (tmp_path / "report").write_text(report)
            scans += read_report(tmp_path / "report", project.root)
        with project.session.writing() as db:
            planned = discover.plan(db, scans, by, close_gone=True)
            done = [discover.carry_out(db, step, []) for step in planned]
        return [(step.action, step.issue.title.split(" in ")[-1]) for step in done]

    return steps


def filed_by_an_earlier_version(project, tool, file, mark):
    with project.session.writing() as db:
        changes.create(
            db,
            file,
            actor="vc",
            labels=["finding"],
            external_ref=f"vc:{tool}:file:{file}",
            metadata={"tool": tool, "file": file, "findings": [mark]},
        )


def sarif(*files, analysis=None, base=None, bases=None):
    places = ({"artifactLocation": {"uri": file, "uriBaseId": base}} for file in files)
    results = [
        {"ruleId": "r", "message": {"text": "m"}, "locations": [{"physicalLocation": place}]}
        for place in places
    ]
    run = {"tool": {"driver": {"name": "CodeQL"}}, "results": results, "originalUriBaseIds": bases}
    return json.dumps({"runs": [run | {"automationDetails": {"id": analysis}}]})


def junit(suite, *cases):
    listed = "".join(
        f'<testcase classname="{c}" name="{n}">{end}</testcase>' for c, n, end in cases
    )
    return f'<testsuite name="{suite}">{listed}</testsuite>'


FAILS = "<failure/>"


def test_an_analysis_closes_only_its_own_findings_whatever_its_runs_are_called(steps):
    assert steps(sarif("a.py", analysis="/language:python/1")) == [("file", "a.py")]
    assert steps(sarif("a.go", analysis="/language:go")) == [("file", "a.go")]
    assert steps(sarif("b.js", analysis="monday")) == [("file", "b.js")]
    assert steps(sarif("a.py", analysis="/language:python/2")) == []
    assert steps(sarif(analysis="/language:go/")) == [("close", "a.go")]
    assert steps(sarif(analysis="tuesday")) == [("close", "b.js")]


def test_an_issue_from_before_categories_joins_the_one_that_reports_it(project, steps):
    filed_by_an_earlier_version(project, "codeql", "a.py", mark_of("a.py", "r", "m"))

    assert steps(sarif(analysis="go/")) == []
    assert steps(sarif(), sarif("a.py", analysis="python/")) == [("update", "a.py")]
    assert steps(sarif("a.py", analysis="python/")) == []
    assert steps(sarif(analysis="python/")) == [("close", "a.py")]


def test_what_a_person_wrote_or_blocked_stays(repo, steps):
    steps(sarif("a.py"), by=By.RULE)
    [issue] = [it["id"] for it in repo.bd("list")]
    repo.bd("update", issue, "-d", "Use the csv module", "--status", "blocked")

    assert [action for action, _ in steps(sarif("a.py", "b.py"), by=By.RULE)] == ["update"]
    assert steps(sarif(), by=By.RULE) == []

    shown = repo.show(issue)
    assert shown["description"] == "Use the csv module"
    assert "b.py" in shown["comments"][-1]["text"]


def test_paths_follow_their_bases(project, tmp_path):
    below = {"uri": "my%20web/", "uriBaseId": "TOP"}
    expected = [
        ("a.js", {}),
        ("a.js", {"B": {"uri": "./"}}),
        ("a.js", {"B": {"uri": "file:///elsewhere/"}}),
        ("a.js", {"B": {"uri": "https://example.com/shop/"}}),
        ("web/a.js", {"B": {"uri": f"{project.root.as_uri()}/web/"}}),
        ("my web/a.js", {"B": below, "TOP": {"uri": "file:///elsewhere/"}}),
        ("my web/a.js", {"B": below, "TOP": {"uriBaseId": "B"}}),
    ]
    for path, bases in expected:
        (tmp_path / "report").write_text(sarif("a.js", base="B", bases=bases))
        [scan] = read_report(tmp_path / "report", project.root)
        assert [finding.file for finding in scan.findings] == [path], bases


def test_a_finding_filed_without_its_base_is_not_filed_again(project, steps):
    filed_by_an_earlier_version(project, "codeql", "a.js", mark_of("a.js", "r", "m"))
    web = {"base": "WEB", "bases": {"WEB": {"uri": "web/"}}}

    assert steps(sarif("a.js", "b.js", **web)) == [("file", "web/b.js")]
    assert steps(sarif("b.js", **web)) == [("close", "a.js")]


def test_a_test_filed_under_its_title_keeps_its_issue_until_it_passes(project, steps):
    filed_by_an_earlier_version(project, "tests", "cart adds", mark_of("cart adds", "cart adds"))
    others = [(f"cart {it}", f"cart {it}", FAILS) for it in ("removes", "counts")]

    assert steps(junit("cart", ("cart adds", "cart adds", FAILS), *others)) == [("file", "cart")]
    assert steps(junit("cart", ("cart adds", "cart adds", ""), *others)) == [("close", "cart adds")]


@pytest.mark.parametrize(
    ("place", "broken"),
    [
        ("shop/cart", ("", "TestMain", FAILS)),
        ("shop/cart", ("shop/cart", "[build failed]", "<error/>")),
        ("cart.test.js", ("Test suite failed to run", "cart.test.js", FAILS)),
        ("shop.CartTest", ("shop.CartTest", "adds", f"{FAILS}<rerunFailure/>")),
    ],
)
def test_what_is_broken_is_named_and_closed_once_its_tests_pass(steps, place, broken):
    assert steps(junit(place, broken)) == [("file", place)]
    assert steps(junit("other", ("other", "adds", ""))) == []
    assert steps(junit(place, (place, "adds", "<flakyFailure/>"))) == [("close", place)]
