"""Git cannot have both a ref `a` and a ref `a/b`, so other branches can be in a target's way."""

from executor.errors import UsageError
from executor.landing.target import Target
from storage.refs import FOOTINGS, HEADS


def require_room(target: Target) -> None:
    """An earlier target can be in the way too, since it leaves its footing behind."""
    name, backend = target.name, target.backend
    if target.git.resolve(target.ref):
        return
    backend.fetch(name.partition("/")[0])
    place = f" on {backend.remote_name}" if backend.remote_name else ""
    for prefix, kind in ((HEADS, "branch"), (FOOTINGS, "earlier target")):
        for other in (ref.removeprefix(prefix) for ref in backend.refs_under(prefix)):
            if name.startswith(f"{other}/") or other.startswith(f"{name}/"):
                raise UsageError(
                    f"Git cannot make the branch {name} beside the {kind} {other}{place}. "
                    "Name another target with --into, or with `into` in vc.toml."
                )
