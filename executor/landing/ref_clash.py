"""Git cannot have both a ref `a` and a ref `a/b`, so other branches can be in a target's way."""

from executor.errors import UsageError
from executor.landing.target import Target
from storage.refs import FOOTINGS, HEADS


def require_room(target: Target) -> None:
    """An earlier target can be in the way too, since it leaves its footing behind."""
    name, hub = target.name, target.hub
    if target.git.resolve(target.ref):
        return
    if hub:
        hub.fetch(name.partition("/")[0])
    listing, place = (hub.known_under, f" on {hub.name}") if hub else (target.git.refs, "")
    for prefix, kind in ((HEADS, "branch"), (FOOTINGS, "earlier target")):
        for other in (ref.removeprefix(prefix) for ref in listing(prefix)):
            if name.startswith(f"{other}/") or other.startswith(f"{name}/"):
                raise UsageError(
                    f"Git cannot make the branch {name} beside the {kind} {other}{place}. "
                    "Name another target with --into, or with `into` in vc.toml."
                )
