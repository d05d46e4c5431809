"""Time the wait from a claim to its agent, in projects that install real packages.

The packages come from the registries, once: everything that is timed finds them in the cache.
"""

import json
import os
from pathlib import Path
from statistics import median

from benchmarks.support import add_tasks, cost_of, row, scratch_repo
from executor.sandbox.environment import inherited
from storage import times
from tests.support.executing import WRITE_A_FILE, command_line

HERE = Path(__file__).parent
RUNS = 3
QUIET = {  # so that no time goes on asking a registry
    "npm_config_audit": "false",
    "npm_config_update_notifier": "false",
    "npm_config_prefer_offline": "true",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}
PROJECTS = {
    "npm": (["package.json", "package-lock.json"], "npm ci", "node -e 'require(\"express\")'"),
    "pip": (
        ["requirements.txt"],
        "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
        "flask --version",  # its first line holds the absolute path of the environment
    ),
}


def main():
    for name, (files, setup, gate) in PROJECTS.items():
        print(f"From claim to agent with {name}: {RUNS} runs, each agent as slow as one set-up")
        contents = {file: (HERE / file).read_text() for file in files}
        with scratch_repo(contents | {".gitignore": ".venv\nnode_modules\n"}) as repo:
            repo.env = inherited() | repo.env  # for the proxy and the certificates
            repo.env["PATH"] += os.pathsep + os.environ["PATH"]
            repo.env |= QUIET
            plain = min(_plain(repo, setup, folder) for folder in ("cold", "warm"))
            row("a plain set-up", f"{plain:.1f} s")
            [without] = _waits(repo, f"setup = {json.dumps(setup)}\nspares = false", "", 1, 0)
            row("vc execute, with spares = false", f"{without:.2f} s, {without / plain:.0%}")
            waits = _waits(repo, f"setup = {json.dumps(setup)}", gate, RUNS, plain)
            for level in ("auto", "strict"):
                settings = f"setup = {json.dumps(setup)}\nspares = false"
                _, *warm = _waits(repo, settings, "", RUNS, 0, level)
                row(f"later set-ups under {level}", ", ".join(f"{it:.2f} s" for it in warm))
        usual, worst = median(waits), max(waits)
        figure = f"median {usual:.2f} s, worst {worst:.2f} s, {worst / plain:.0%}"
        row("vc execute", figure, "< 20%", worst < plain / 5)


def _plain(repo, setup, folder):
    repo.git("clone", "-q", ".", f"../{folder}")
    return cost_of(repo, "sh", "-c", f"cd ../{folder} && {setup}").wall


def _waits(repo, settings, gate, count, agent_seconds, confine="auto"):
    """Return the seconds from each run's claim to its agent's first command."""
    repo.commit(
        {"vc.toml": f'confine = "{confine}"\n[sandbox]\nwritable = ["~/began"]\n{settings}\n'}
    )
    (repo.home / "began").mkdir(exist_ok=True)
    if not repo.issue_file.exists():
        add_tasks(repo, ["Task"] * (3 * RUNS + 1))
    agent = f'touch "$HOME/began/$VC_RUN_ID"; sleep {agent_seconds}; {WRITE_A_FILE}'
    flags = ["--drain", "--max-missions", str(count), *([] if gate else ["--no-gates"])]
    cost_of(repo, *command_line(agent, *flags, gate=gate))
    runs = repo.runs()[-count:]
    assert [run["outcome"] for run in runs] == ["landed"] * count
    return [
        (repo.home / "began" / run["id"]).stat().st_mtime
        - times.parse(run["started_at"]) / times.SECOND
        for run in runs
    ]
