"""The names of the git refs that both programs know."""

DEFAULT_TARGET = "vc/landed"
HEADS = "refs/heads/"
REMOTES = "refs/remotes/"
OURS = "refs/vc/"
FOOTINGS = f"{OURS}footing/"  # for each target, the commit of the base that it was built on
SAVED = f"{OURS}saved/"  # the work of each run that did not land
OLD_TIPS = f"{OURS}old-tips/"  # each is named for the moment at which it was replaced
BACKUPS = f"{OURS}backups/"  # for each target with landings waiting, its tip, in case it is deleted
CANDIDATES = f"{OURS}queue/"
LEASES = f"{OURS}leases/"
COPIES = f"{OURS}remotes/"


def backup_of(ref: str) -> str:
    """For a target's ref. The name is flat, since git cannot have both `a` and `a/b`."""
    return BACKUPS + ref.removeprefix(HEADS).replace("%", "%25").replace("/", "%2F")


def copy_of(remote: str, ref: str) -> str:
    """Where a clone keeps a remote's branch, or a ref of ours on that remote."""
    if ref.startswith(HEADS):
        return f"{REMOTES}{remote}/{ref.removeprefix(HEADS)}"
    return f"{COPIES}{remote}/{ref.removeprefix(OURS)}"
