"""Find refs that block the target's name: git cannot have both `a` and `a/b`."""

from executor.errors import UsageError
from executor.landing.target import Target
from storage.refs import FORK_POINTS, HEADS


def require_free_name(target: Target) -> None:
    """Raise if a branch, or the fork point that an earlier target left, blocks the name."""
    name, backend = target.name, target.backend
    if target.git.resolve(target.ref):
        return
    backend.fetch(name.partition("/")[0])
    place = f" on {backend.remote_name}" if backend.remote_name else ""
    for prefix, kind in ((HEADS, "branch"), (FORK_POINTS, "earlier target")):
        for other in (ref.removeprefix(prefix) for ref in backend.refs_under(prefix)):
            if name.startswith(f"{other}/") or other.startswith(f"{name}/"):
                raise UsageError(
                    f"Git cannot make the branch {name} beside the {kind} {other}{place}. "
                    "Name another target with --into, or with `into` in vc.toml."
                )
