"""An agent for the demo: it runs ruff's fixer for the rule that the issue names, with no model.

Any command can be an agent: it reads $VC_ISSUE_FILE, edits files, and writes $VC_REPORT_FILE.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]
TASK = re.compile(r"ruff check --select (\w+) ([\w./-]+)")
HOW_TO_ASK = "I only run ruff. Put `ruff check --select RULE FILE` in the acceptance criteria."


def work_on(issue: Json) -> Json:
    task = TASK.search(issue.get("acceptance_criteria", ""))
    if task is None:
        return {"status": "question", "summary": HOW_TO_ASK}
    rule, file = task.groups()
    if not ruff(file, "--select", rule):
        return {"status": "already_done", "summary": f"ruff finds no {rule} in {file}"}
    if ruff(file, "--select", rule, "--fix"):
        return {"status": "question", "summary": f"ruff cannot fix every {rule} in {file}"}
    unfixable = [discovery(file, finding) for finding in ruff(file) if not finding["fix"]]
    return {"status": "completed", "summary": f"Fix {rule} in {file}", "discovered": unfixable}


def ruff(file: str, *flags: str) -> list[Json]:
    """Run ruff on the file, and return the findings that remain after any fixes."""
    check = [sys.executable, "-m", "ruff", "check", "--exit-zero", "--output-format=json"]
    findings: list[Json] = json.loads(subprocess.check_output([*check, *flags, "--", file]))
    return findings


def discovery(file: str, finding: Json) -> Json:
    place = f"{file}:{finding['location']['row']}"
    return {
        "title": f"{Path(file).name}: {finding['message']}",
        "description": f"ruff reports {finding['code']} at {place}, and has no fix for it.",
        "type": "bug",
    }


if __name__ == "__main__":
    report = work_on(json.loads(Path(os.environ["VC_ISSUE_FILE"]).read_bytes()))
    Path(os.environ["VC_REPORT_FILE"]).write_text(json.dumps(report))
