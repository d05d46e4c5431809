"""Have `vc execute` judge a commit as if an agent had just made it."""

import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor


def on_all_cores(judge, cases):
    """Yield `judge(case, go_cache)` for each case, in order."""
    with tempfile.TemporaryDirectory() as go_cache, ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from pool.map(lambda case: judge(case, go_cache), cases)


def use_programs_of(repo, gate, go_cache):
    """Add the gate's programs to the bare PATH, and no others, so that no paid agent is found."""
    absent = {word for word in gate.split() if not shutil.which(word, path=repo.env["PATH"])}
    folder = repo.only_on_path(*filter(shutil.which, absent))
    repo.env |= {"PATH": f"{folder}{os.pathsep}{repo.env['PATH']}", "GOCACHE": go_cache}


def offer(repo, commit, title, gate):
    """Run one issue whose agent leaves the files of `commit`, and return the run as JSON."""
    repo.run("bd", "init")
    issue = repo.bd("create", f"Replay: {title}")["id"]
    agent = f"git read-tree --reset -u {repo.git('rev-parse', commit)}"
    once = ["--once", "--repairs", "0", "--issue", issue]
    done = repo.run("vc", "execute", *once, "--agent-command", agent, "--gate", gate, status=None)
    runs = repo.vc("runs", "--issue", issue)
    assert runs, done.stdout + done.stderr
    assert runs[0]["outcome"] in ("landed", "held", "failed"), done.stdout + done.stderr
    return runs[0]


def doubts_of(run):
    return sorted({doubt["kind"] for doubt in run["doubts"]})


def standing(run):
    """Return "held", "refused", or for a landing "doubted" or "undoubted"."""
    if run["outcome"] == "landed":
        return "doubted" if doubts_of(run) else "undoubted"
    return "held" if run["outcome"] == "held" else "refused"


def describe(run):
    cause = f" ({run['cause']})" if run["cause"] else ""
    return f"{run['outcome']}{cause} {', '.join(doubts_of(run))}".rstrip()
