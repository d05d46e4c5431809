"""JUnit XML, as the test runners of Python, JavaScript, Go and Java write it."""

from itertools import accumulate
from pathlib import Path
from xml.etree.ElementTree import Element

from executor.discovery.findings.scan import Finding, Scan, in_repository

TOOL = "tests"
MAX_TRACE = 800
NODE_CLASSNAME = "test"  # Node gives every test this one, so its suite says more
JEST_CANNOT_LOAD = "Test suite failed to run"
JEST_NO_SUITE = "undefined"  # a file that starts with no `describe`
GO_CANNOT_BUILD = ("TestMain", "[build failed]")  # from gotestsum and from go-junit-report


def read_junit(report: Element, root: Path) -> list[Scan]:
    if report.tag not in ("testsuites", "testsuite"):
        raise ValueError(f"its root is <{report.tag}>, not <testsuites>")
    findings = []
    passed: set[tuple[str, str]] = set()
    for suite in report.iter():
        for case in suite.findall("testcase"):
            name = case.get("name", "unnamed")
            place = in_repository(_place(suite, case), root)
            former = in_repository(_owner(suite, case), root)
            if problems := [*case.findall("failure"), *case.findall("error")]:
                account = _account(problems[0])
                findings.append(Finding(name, place, account, is_severe=True, former_file=former))
            elif case.find("skipped") is None:
                passed |= {(place, name), (former, name), *_failures_to_load(place)}
    return [Scan(TOOL, findings, passed=frozenset(passed))]


def _place(suite: Element, case: Element) -> str:
    """The file, class or suite whose failures make one issue."""
    name, classname = case.get("name", ""), case.get("classname", "")
    if case.get("file"):
        return _owner(suite, case)
    if classname == JEST_CANNOT_LOAD:
        return name
    # jest-junit and mocha-junit-reporter put the test's title where its class belongs.
    is_title = bool(classname) and f" {name}".endswith(f" {classname}")
    if is_title or (not classname and name in GO_CANNOT_BUILD):
        place = suite.get("file") or suite.get("name") or name
        return "unnamed suites" if place == JEST_NO_SUITE else place
    return _owner(suite, case)


def _owner(suite: Element, case: Element) -> str:
    """What the test itself says that it belongs to."""
    place = case.get("file") or case.get("classname")
    if place == NODE_CLASSNAME:
        return suite.get("name", NODE_CLASSNAME)
    return place or case.get("name", "")  # a module that pytest could not load has only a name


def _failures_to_load(place: str) -> list[tuple[str, str]]:
    """Those that a passing test rules out. No report lists them as passed."""
    modules = accumulate(place.split("."), lambda outer, inner: f"{outer}.{inner}")
    return [*((module, module) for module in modules), *((place, it) for it in GO_CANNOT_BUILD)]


def _account(problem: Element) -> str:
    return f"{problem.get('message', '')}\n{(problem.text or '').strip()[-MAX_TRACE:]}".strip()
