"""JUnit XML, as pytest, Node and Surefire write it."""

from itertools import accumulate
from pathlib import Path
from xml.etree.ElementTree import Element

from executor.discovery.findings.scan import Finding, Scan, in_repository

TOOL = "tests"
MAX_TRACE = 800
NODE_CLASSNAME = "test"  # Node gives every test this one, so its suite says more


def read_junit(report: Element, root: Path) -> list[Scan]:
    if report.tag not in ("testsuites", "testsuite"):
        raise ValueError(f"its root is <{report.tag}>, not <testsuites>")
    findings = []
    passed: set[tuple[str, str]] = set()
    for suite in report.iter():
        for case in suite.findall("testcase"):
            place, name = in_repository(_place(suite, case), root), case.get("name", "unnamed")
            if problems := [*case.findall("failure"), *case.findall("error")]:
                findings.append(Finding(name, place, _account(problems[0]), is_severe=True))
            elif case.find("skipped") is None:
                modules = accumulate(place.split("."), lambda outer, inner: f"{outer}.{inner}")
                passed |= {(place, name), *((module, module) for module in modules)}  # they load
    return [Scan(TOOL, findings, passed=frozenset(passed))]


def _place(suite: Element, case: Element) -> str:
    place = case.get("file") or case.get("classname")
    if place == NODE_CLASSNAME:
        return suite.get("name", NODE_CLASSNAME)
    return place or case.get("name", "")  # a module that pytest could not load has only a name


def _account(problem: Element) -> str:
    return f"{problem.get('message', '')}\n{(problem.text or '').strip()[-MAX_TRACE:]}".strip()
