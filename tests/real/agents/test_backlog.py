"""One backlog, shared by all three real programs."""

from tests.real.agents.scripts import SUPERVISION, query, report, shell, when
from tests.support.executing import assert_nothing_left_behind

PROGRAMS = ("claude", "codex", "opencode")
PHASES = ("assess", "work", "repair", "review")
CONFIGURATION = """
[[gates]]
name = "no-drafts"
run = "! grep -rq DRAFT --include='*.txt' ."

[agents.claude]
kind = "claude"
labels = "claude"

[agents.codex]
kind = "codex"
labels = "codex"
prices = { input = 10, output = 50 }

[agents.opencode]
kind = "opencode"
labels = "opencode"
"""


def test_each_program_assesses_works_repairs_and_reviews(repo, model):
    repo.commit({"vc.toml": CONFIGURATION})
    issues = {name: repo.create(f"Greet from {name}", "--labels", name) for name in PROGRAMS}
    drafts = [
        when(f"# Issue {issue}", shell(f"echo DRAFT {name} > {name}.txt"), report("Greet"))
        for name, issue in issues.items()
    ]
    mend = when("cannot land yet", shell("sed -i s/DRAFT/Hello/ *.txt"), report("Finish it"))
    model.set_rules([*SUPERVISION, mend, *drafts])

    with repo.start("vc", "execute", "--drain") as executor:
        output = executor.communicate(timeout=400)

    assert executor.returncode == 0, output
    assert [(run["agent"], run["outcome"]) for run in repo.runs()] == [
        (name, "landed") for name in PROGRAMS
    ]
    calls = query(repo, "SELECT agent, phase, valid, cost_usd > 0 FROM agent_calls ORDER BY id")
    assert calls == [
        (name, phase, 1, None if name == "opencode" else 1) for name in PROGRAMS for phase in PHASES
    ]
    sessions = "SELECT count(DISTINCT session_id) FROM agent_calls GROUP BY agent"
    assert query(repo, sessions) == [(3,)] * 3  # only the repair resumes one
    opinions = query(repo, "SELECT phase, verdict FROM opinions ORDER BY id")
    assert opinions == [("assess", "proceed"), ("review", "approve")] * 3
    for name, issue in issues.items():
        assert repo.git("show", f"vc/landed:{name}.txt") == f"Hello {name}"
        assert repo.show(issue)["status"] == "closed"
    assert_nothing_left_behind(repo)
