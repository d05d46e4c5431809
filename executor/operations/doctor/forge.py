"""Check the forge's token, its rights and the label. Nothing is changed there."""

from collections.abc import Iterator

from executor.errors import ExecutorError
from executor.forge.address import find_address
from executor.operations.doctor.check import Check
from executor.project import Project
from executor.sandbox.confinement import readable_logins
from storage.terminal import some_of

MOST_LABELS = 10


def check_forge(project: Project) -> Iterator[Check]:
    if not (settings := project.settings.forge):
        return
    try:
        yield from _checks(project, settings.label)
    except ExecutorError as fault:
        yield Check("forge", "failed", str(fault))
    for warning in readable_logins(project):
        yield Check("token", "warning", warning)


def _checks(project: Project, label: str) -> Iterator[Check]:
    from executor.forge.connect import connect  # httpx is slow to import

    address, client = find_address(project), connect(project)
    login, repository = client.login(), client.repository()
    yield Check("forge", "ok", f"{address} takes the token, as {login}.")
    if repository.can_push:
        client.require_write_scope()
        yield Check("rights", "ok", f"{login} can write to {address.repo}.")
    else:
        yield Check(
            "rights",
            "warning" if project.settings.land == "pr" else "failed",
            f"{login} cannot write to {address.repo}, so cannot push there or close its issues.",
            "Give that user and the token write access, or open pull requests from a fork.",
        )
    if label.casefold() in map(str.casefold, labels := client.labels()):
        yield Check("label", "ok", f"Issues that a maintainer labels {label} are taken.")
    else:
        known = f" It has: {some_of(labels, MOST_LABELS)}." if labels else ""
        cure = f"Make it at {address}/labels, or change `label` under [forge] in vc.toml."
        yield Check("label", "failed", f"{address.repo} has no label {label}.{known}", cure)
