"""What the stories of `vc revise` share."""


def landed(repo, branch="vc/landed"):
    """Return the issue of each landing, oldest first."""
    return repo.git(
        "log", "--reverse", "--format=%(trailers:key=Vc-Issue,valueonly)", branch
    ).split()


def keeping_prompts(repo, script):
    """Return an agent that runs the script, and keeps its last prompt for `prompt_of`."""
    return f'cat > "{repo.scratch}/$VC_ISSUE_ID.$VC_PHASE"\n{script}'


def prompt_of(repo, issue_id, phase="work"):
    return (repo.scratch / f"{issue_id}.{phase}").read_text()
