"""The names of the git refs that both programs know."""

DEFAULT_TARGET = "vc/landed"
HEADS = "refs/heads/"
PULL_BASES = f"{HEADS}vc/pr/"  # the target of work that goes into pull requests, for each base
REMOTES = "refs/remotes/"
OURS = "refs/vc/"
FORK_POINTS = f"{OURS}footing/"  # for each target, the commit of the base that it was built on
SAVED = f"{OURS}saved/"  # the work of each run that did not land
INCLUDED = f"{OURS}included/"  # the commit of its pull request's branch that a run's work includes
OLD_TIPS = f"{OURS}old-tips/"  # replaced tips of targets, each named for the time of that
BACKUPS = f"{OURS}backups/"  # for each target with landings waiting, its tip, in case it is deleted
CANDIDATES = f"{OURS}queue/"
FENCES = f"{OURS}leases/"
COPIES = f"{OURS}remotes/"


def backup_of(ref: str) -> str:
    """Return a target's backup ref. Its name is flat, since git cannot have both `a` and `a/b`."""
    return BACKUPS + ref.removeprefix(HEADS).replace("%", "%25").replace("/", "%2F")


def copy_of(remote: str, ref: str) -> str:
    """Return the ref under which a clone keeps a remote's branch, or a vc ref of that remote."""
    if ref.startswith(HEADS):
        return f"{REMOTES}{remote}/{ref.removeprefix(HEADS)}"
    return f"{COPIES}{remote}/{ref.removeprefix(OURS)}"
