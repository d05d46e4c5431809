"""Where findings come from: a report that the user gives, or else our own copy of ruff."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from executor.discovery.findings.junit import read_junit
from executor.discovery.findings.sarif import read_sarif
from executor.discovery.findings.scan import Scan
from executor.errors import UsageError
from storage.inputs import Limit, read_stream

REPORT = Limit(100, "Scan a part at a time.")
HOW = "Give SARIF or JUnit XML, as from `ruff check --output-format sarif` or `pytest --junitxml`."


def read_report(path: Path, root: Path) -> list[Scan]:
    """`-` is standard input."""
    source, name = (0, "The input") if str(path) == "-" else (path, str(path))
    with open(source, "rb") as file:
        return _parse(read_stream(file, REPORT, name), name, root)


def run_ruff(root: Path) -> list[Scan]:
    command = [sys.executable, "-I", "-m", "ruff", "check", "--output-format=sarif"]
    harmless = ["--no-cache", "--no-fix", "--no-fix-only", "--exit-zero", "--quiet"]
    done = subprocess.run([*command, *harmless], cwd=root, capture_output=True, check=False)
    if done.returncode:
        raise UsageError(f"ruff failed: {done.stderr.decode(errors='replace').strip()}\n{HOW}")
    return _parse(done.stdout, "ruff's output", root)


def _parse(content: bytes, name: str, root: Path) -> list[Scan]:
    start = content.lstrip()
    try:
        if b"<" in start[:4]:  # after a byte order mark, if any
            return read_junit(ElementTree.fromstring(start), root)
        return read_sarif(json.loads(content), root)
    except (ValueError, OverflowError, ElementTree.ParseError, RecursionError) as error:
        raise UsageError(f"Cannot read {name}: {error}. {HOW}") from None
    except (LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"{name} is not laid out as SARIF 2.1 ({error!r}). {HOW}") from None
