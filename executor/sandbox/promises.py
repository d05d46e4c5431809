"""What the banner and the doctor say of each level of confinement."""

from executor.project.repository import Repository
from executor.sandbox.confinement import Level

PROMISES: dict[Level, str] = {
    "landlock": (
        "Confined by Landlock: agents and gates cannot write to your checkout, repository or "
        "tracker, nor add files directly to the folders above them. bubblewrap lifts that limit."
    ),
    "bubblewrap": (
        "Confined: agents and gates cannot write to your checkout, repository or tracker."
    ),
    "strict": (
        "Confined strictly: agents and gates see only the system, their toolchains and their "
        "sandbox, and reach only allowed hosts."
    ),
}
STRANGERS = (
    "Other people can write the forge's issues and comments, and an agent that obeys them can read "
    'your keys and send them anywhere. Set confine = "strict" in vc.toml.'
)


def strangers_warnings(project: Repository) -> list[str]:
    return [STRANGERS] if project.settings.forge and project.settings.confine != "strict" else []
