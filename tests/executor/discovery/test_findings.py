"""The reports are real tools' output on a made-up project in /shop."""

from codecs import BOM_UTF8
from pathlib import Path

import pytest

from executor.discovery.findings.sources import read_report
from executor.errors import UsageError

REPORTS = Path(__file__).with_name("reports")
APP, JS = "my pkg/app.py", "cart.test.js"
FOUND = {
    "ruff.sarif": ("ruff", [(APP, "F401", 1), (APP, "S307", 7)]),
    "bandit.sarif": ("bandit", [(APP, "B404", 2), (APP, "B602", 6), (APP, "B307", 7)]),
    "semgrep.sarif": ("semgrep", [(APP, "no-eval", 7)]),
    "pytest.xml": (
        "tests",
        [("test_broken", "test_broken", None), ("test_cart", "test_total", None)],
    ),
    "node.xml": ("tests", [("cart", "adds", None)]),
    "jest.xml": ("tests", [("cart", "cart adds", None), ("cart", "cart removes", None)]),
    "vitest.xml": ("tests", [(JS, "cart > adds", None), (JS, "cart > removes", None)]),
    "mocha.xml": ("tests", [(JS, "cart adds", None), (JS, "cart removes", None)]),
}


@pytest.mark.parametrize("name", FOUND)
def test_each_tools_report_is_read_however_it_was_saved(tmp_path, name):
    clean = (REPORTS / name).read_bytes()
    for content in (clean, BOM_UTF8 + clean.replace(b"\n", b"\r\n"), b"\n" + clean + b"\n\n"):
        (tmp_path / name).write_bytes(content)
        [scan] = read_report(tmp_path / name, Path("/shop"))
        assert (scan.tool, [(it.file, it.rule, it.line) for it in scan.findings]) == FOUND[name]


@pytest.mark.parametrize(
    "content", ["", "[]", '{"runs": [{}]}', "<html/>", "<testsuite", "[" * 9999]
)
def test_anything_else_is_refused_with_what_would_do(tmp_path, content):
    (tmp_path / "report").write_text(content)
    with pytest.raises(UsageError, match="SARIF or JUnit"):
        read_report(tmp_path / "report", tmp_path)
