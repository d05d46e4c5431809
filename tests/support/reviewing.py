"""Run the executor with a scripted reviewer, and note each gate run and each review."""

from tests.support.executing import WRITE_A_FILE
from tests.support.in_process import execute

TEST = "def test_tax():\n    assert TAX == 20\n"
APPROVE = """echo '{"verdict": "approve", "summary": "Sound"}' > "$VC_REPORT_FILE" """
REVISE = """echo '{"verdict": "revise", "summary": "Think again"}' > "$VC_REPORT_FILE" """


def reviewed(repo, agent=WRITE_A_FILE, *, review=APPROVE, gate="true", **settings):
    """Drain the backlog. `gated` gets each commit that is gated, and `reviews` each issue."""
    note = f"cat > {repo.scratch}/review-prompt; echo $VC_ISSUE_ID >> {repo.scratch}/reviews"
    gate = f"git rev-parse HEAD >> {repo.scratch}/gated; {gate}"
    return execute(
        repo,
        gates=[{"name": gate, "run": gate}],  # as `--gate` names it, so that `vc approve` finds it
        agents={"script": {"command": agent}, "boss": {"command": f"{note}\n{review}"}},
        supervisor={"agent": "boss", "assess": False},
        **settings,
    )


def lines(repo, name):
    file = repo.scratch / name
    return file.read_text().split() if file.exists() else []


def await_mark(repo, name):
    return f"until [ -e {repo.scratch}/{name} ]; do sleep 0.02; done"
