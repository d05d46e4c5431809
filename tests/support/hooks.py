"""Install commit hooks, and count the calls that they cost."""


def hook(repo, name, script):
    repo.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (repo.path / ".git/hooks" / name).chmod(0o755)


def counting(repo, agent):
    return f"echo $VC_PHASE >> {repo.scratch}/calls; {agent}"


def calls(repo):
    """Return the phase of each call of a `counting` agent."""
    file = repo.scratch / "calls"
    return file.read_text().split() if file.exists() else []
