"""Have `vc execute` judge a commit as if an agent had just made it."""

import os


def use_programs(repo, programs):
    """Add these of the user's programs to the repository's bare PATH."""
    repo.env["PATH"] = os.pathsep.join([str(repo.only_on_path(*programs)), repo.env["PATH"]])


def offer(repo, commit, title, *flags):
    """Run one issue whose agent leaves the files of `commit`, and return the run as JSON."""
    repo.run("bd", "init")
    issue = repo.create(title)
    agent = f"git read-tree --reset -u {repo.git('rev-parse', commit)}"
    once = ["--once", "--repairs", "0", "--issue", issue]
    repo.run("vc", "execute", *once, "--agent-command", agent, *flags)
    [run] = repo.vc("runs", "--issue", issue)
    return run


def doubts_of(run):
    return sorted({doubt["kind"] for doubt in run.get("doubts", [])})


def standing(run):
    """Return "held", "refused", or for a landing "doubted" or "undoubted"."""
    if run["outcome"] == "landed":
        return "doubted" if doubts_of(run) else "undoubted"
    return {"held": "held", "failed": "refused"}[run["outcome"]]


def describe(run):
    cause = f" ({run['cause']})" if run["cause"] else ""
    return f"{run['outcome']}{cause} {', '.join(doubts_of(run))}".rstrip()
