"""Each prompt whole, as real runs send it, so that a change to one is read in review.

After changing a prompt: REWRITE_PROMPTS=1 .venv/bin/pytest tests/prompts
"""

import json
import os
import re
import shlex
from pathlib import Path

from tests.support.executing import report
from tests.support.hooks import hook
from tests.support.in_process import execute

EXAMPLES = Path(__file__).with_name("examples")
VARYING = {
    r"\d{4}-\d\d-\d\d \d\d:\d\d": "2026-03-14 09:30",
    r"\d{4}-\d\d-\d\d": "2026-03-14",
    r"\br-[0-9a-z]{8}\b": "r-0a1b2c3d",
    r"\b[0-9a-f]{12,40}\b": "0123456789ab",
}

GATE = "python -Bc 'import test_export'"
EXPORT = 'def row(cells):\n    return ",".join(cells)\n'
TEST = 'from export import row\n\nif row(["a", "b"]) != "a,b":\n    exit("row: wrong for a, b")\n'
NEW_TEST = 'if row(["a,b"]) != \'"a,b"\':\n    exit("row: a comma is not quoted")\n'
FIX = 'def row(cells):\n    return ",".join(f\'"{it}"\' if "," in it else it for it in cells)\n'
FILES = {
    "AGENTS.md": "# Working here\n\nUse only the standard library.\n",
    ".github/CONTRIBUTING.md": "Keep each change small.\n",
    "CHANGELOG.md": "# Unreleased\n",
    "ruff.toml": "line-length = 100\n",
    "vc.toml": 'instructions = "Write British English."\n',
}
ASSESSMENT = {
    "verdict": "proceed",
    "summary": "One function builds every row.",
    "confidence": 0.9,
    "plan": ["Quote cells in row() in export.py", "Add a case to test_export.py"],
    "risks": ["Cells that need no quotes must stay as they are"],
}
ANSWERS = {
    "assess": ASSESSMENT,
    "review": {"verdict": "approve", "summary": "It quotes commas, and tests that."},
    "judge": {"rulings": [{"report": 1, "verdict": "new"}]},
    "plan": {"title": "Import", "tasks": [{"title": "Read", "acceptance_criteria": "It reads"}]},
}
DONE = {
    "subject": "fix(export): quote cells that hold a comma",
    "summary": "A comma in a cell split it into two columns. Such cells are now quoted.",
}
FOUND = {"title": "TSV export does not escape tabs", "description": "A tab splits a cell in two."}


def keep_prompt(repo):
    return f'cat > "{repo.scratch}/$VC_PHASE-$VC_ATTEMPT"\n'


def append(file, text):
    return f"printf %s {shlex.quote(text)} >> {file}"


def supervisor(repo):
    cases = (f"{phase}) echo {shlex.quote(json.dumps(it))};;" for phase, it in ANSWERS.items())
    return f'{keep_prompt(repo)}case $VC_PHASE in {" ".join(cases)} esac > "$VC_REPORT_FILE"'


def work(repo, worker):
    agents = {"script": worker, "supervisor": {"command": supervisor(repo)}}
    settings = {"supervisor": {"agent": "supervisor"}, "sandbox": {"setup": "mkdir -p build"}}
    execute(repo, gate=GATE, agents=agents, max_attempts=3, **settings)


def start_project(repo):
    repo.commit(FILES, "docs: say how to contribute")
    repo.commit({"export.py": EXPORT, "test_export.py": TEST}, "feat(export): write rows as CSV")
    repo.bd("remember", "Customers open the exports in Excel.")
    repo.create(
        "Names with a comma break the CSV export",
        *("--id", "shop-1", "-t", "bug", "--external-ref", "gh-42"),
        *("-d", "`Smith, Jo` comes out as two columns.", "--acceptance", "It stays one column."),
    )
    repo.create("TSV export drops tabs", "--id", "shop-2", "-l", "no-auto-claim")


def assert_as_kept(repo, **examples):
    for name, sent in examples.items():
        prompt, example = (repo.scratch / sent).read_text(), EXAMPLES / f"{name}.md"
        for pattern, fixed in VARYING.items():
            prompt = re.sub(pattern, fixed, prompt)
        if os.environ.get("REWRITE_PROMPTS"):
            example.write_text(prompt)
        assert prompt == example.read_text(), __doc__


def test_a_command_is_sent_the_kept_prompts(repo):
    start_project(repo)
    script = f"""{keep_prompt(repo)}case $VC_PHASE-$VC_ATTEMPT in
        work-1) {report("question", "Should every cell be quoted, or only some?")};;
        work-2) {append("test_export.py", NEW_TEST)}; {report(**DONE)};;
        repair-2) rm export.py; {append("export.py", FIX)}
            {report(discovered=[FOUND], **DONE)};;
        work-3) {append("CHANGELOG.md", "- CSV export quotes commas.")}; {report(**DONE)};;
        esac"""

    work(repo, {"command": script})
    repo.vc("retry", "shop-1", "-m", "Only those that need it.")
    work(repo, {"command": script})
    repo.vc("revise", "shop-1", "-m", "Add a changelog entry.\nexport.py:2: Use the csv module.")
    work(repo, {"command": script})
    repo.vc("plan", "Import customers from CSV", "--agent-command", supervisor(repo))

    assert_as_kept(repo, assess="assess-1", work="work-1", repair="repair-2", review="review-2")
    assert_as_kept(repo, judge="judge-2", revise="work-3", plan="plan-")


def test_the_reviewer_of_a_bent_test_is_sent_the_kept_prompt(repo):
    start_project(repo)
    bend = "sed -i 's/a,b/a;b/' test_export.py; sed -i 's/\",\"/\";\"/' export.py"

    work(repo, {"command": f"{bend}; {report(summary='Cells are now set apart by semicolons.')}"})

    assert_as_kept(repo, **{"review-changed-tests": "review-1"})


def test_a_session_that_is_resumed_is_sent_the_kept_repair_prompt(repo):
    start_project(repo)
    stream = Path(__file__).parents[1] / "executor/agents/streams/claude-success.jsonl"
    edit = f"""if [ $VC_PHASE = work ]; then {append("test_export.py", NEW_TEST)}
        else rm export.py; {append("export.py", FIX)}; fi"""
    repo.write({"../claude.sh": f"#!/bin/sh\n{keep_prompt(repo)}{edit}\ncat {stream}\n"})

    work(repo, {"kind": "claude", "command": str(repo.scratch / "claude.sh")})

    assert_as_kept(repo, **{"repair-resumed": "repair-1"})


def test_an_agent_whose_message_is_rejected_is_sent_the_kept_prompt(repo):
    start_project(repo)
    hook(repo, "commit-msg", 'if grep -q split "$1"; then echo "Do not say split"; exit 1; fi')
    script = f"{keep_prompt(repo)}{append('CHANGELOG.md', '- Commas.')}; {report(**DONE)}"

    execute(repo, script, repairs=1)

    assert_as_kept(repo, message="repair-1")
