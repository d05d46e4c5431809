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

MAX_BYTES = 100_000_000
HOW = "Give SARIF or JUnit XML, as from `ruff check --output-format sarif` or `pytest --junitxml`."


def read_report(path: Path, root: Path) -> list[Scan]:
    """`-` is standard input."""
    with open(0 if str(path) == "-" else path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise UsageError(f"{path} is over {MAX_BYTES // 10**6} MB. Scan a part at a time.")
    return _parse(content, str(path), root)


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
    except (ValueError, ElementTree.ParseError, RecursionError) as error:
        raise UsageError(f"Cannot read {name}: {error}. {HOW}") from None
    except (LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"{name} is not laid out as SARIF 2.1 ({error!r}). {HOW}") from None
