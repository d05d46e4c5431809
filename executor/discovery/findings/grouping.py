"""Findings, gathered into pieces of work that one run can finish."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, replace
from enum import StrEnum, auto

from executor.discovery.findings.scan import Finding, Scan
from storage.model import Json
from storage.terminal import bulleted

FINDING = "finding"
CATEGORY = "category"
DIGEST = "description_digest"  # shows whether a person has rewritten the description
LINTERS = ("ruff", "eslint", "pylint", "flake8", "golangci-lint", "clippy")
MOST_LISTED = 50
MAX_MESSAGE = 1000


class By(StrEnum):
    FILE = auto()
    RULE = auto()


@dataclass(frozen=True)
class Group:
    scan: Scan
    by: By
    name: str
    findings: list[Finding]

    @property
    def key(self) -> str:
        return key_prefix(self.scan, self.by) + self.name

    @property
    def key_without_category(self) -> str:
        return key_prefix(replace(self.scan, category=""), self.by) + self.name

    @property
    def labels(self) -> list[str]:
        tool = self.scan.tool
        return [FINDING, tool, *(["lint"] if tool in LINTERS else [])]

    @property
    def marks(self) -> list[str]:
        """One for each finding. A mark survives the finding's moving to another line."""
        return sorted({_mark(self.scan, it) for it in self.findings})

    def as_fields(self) -> Json:
        """The issue. Its title has no count, so that it stays the same."""
        tool, is_tests, name = self.scan.tool, self.scan.passed is not None, self.name[-100:]
        subject = f"findings in {name}" if self.by is By.FILE else f"{name} findings"
        severe = any(finding.is_severe for finding in self.findings)
        description = self._description()
        return {
            "title": f"Fix the failing tests in {name}" if is_tests else f"Fix {tool}'s {subject}",
            "description": description,
            "acceptance_criteria": "These tests pass, and none is weakened or skipped."
            if is_tests
            else f"{tool} no longer reports these, and none is merely silenced.",
            "issue_type": "bug" if severe else "chore",
            "priority": 1 if severe else 3,
            "external_ref": self.key,
            "metadata": {
                "tool": tool,
                CATEGORY: self.scan.category,
                self.by.value: self.name,
                "findings": self.marks,
                DIGEST: digest_of(description),
            },
        }

    def _description(self) -> str:
        ordered = sorted(self.findings, key=lambda it: (it.file, it.line or 0, it.rule))
        lines = [
            f"{it.file}{f':{it.line}' if it.line else ''} {it.rule}: "
            + it.message[:MAX_MESSAGE].replace("\n", "\n  ")
            for it in ordered
        ]
        return bulleted(lines, MOST_LISTED)


def groups_of(scan: Scan, by: By) -> list[Group]:
    gathered = defaultdict(list)
    for finding in scan.findings:
        gathered[finding.file if by is By.FILE else finding.rule].append(finding)
    return [Group(scan, by, name, findings) for name, findings in sorted(gathered.items())]


def key_prefix(scan: Scan, by: By) -> str:
    analysis = f"{scan.tool}/{scan.category}" if scan.category else scan.tool
    return f"vc:{analysis}:{by}:"


def as_already_filed(scan: Scan, filed: set[str]) -> Scan:
    """Leave each finding that an earlier version filed, by these marks, in the place it had."""
    unexplained = filed - {_mark(scan, finding) for finding in scan.findings}

    def placed(finding: Finding) -> Finding:
        former = replace(finding, file=finding.former_file)
        is_old = _mark(scan, finding) not in filed and _mark(scan, former) in unexplained
        return former if is_old else finding

    return replace(scan, findings=list(map(placed, scan.findings)))


def _mark(scan: Scan, finding: Finding) -> str:
    detail = finding.message if scan.passed is None else ""  # a failure's text differs each time
    return mark_of(finding.file, finding.rule, detail)


def mark_of(file: str, rule: str, detail: str = "") -> str:
    return digest_of((file, rule, detail))


def digest_of(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=4).hexdigest()
