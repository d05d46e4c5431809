"""Where a target branch lives: in this clone, or on a remote that several machines share."""

from executor.landing.backends.base import Backend
from executor.landing.backends.local import LocalBackend, Locker
from executor.landing.backends.remote import RemoteBackend
from executor.landing.shared_remote import SharedRemote, shared_remote_of, shared_remote_of_target
from executor.project import Project
from storage.git import Git


def make_backend(git: Git, name: str, lock: Locker, shared: SharedRemote | None) -> Backend:
    return RemoteBackend(name, shared) if shared else LocalBackend(name, git, lock)


def configured_backend(project: Project) -> Backend:
    """Return the backend of the target that the settings name."""
    return make_backend(project.git, project.settings.into, project.lock, shared_remote_of(project))


def recorded_backend(project: Project, name: str) -> Backend:
    """Return the backend that a target's runs landed on, whatever the settings are now."""
    return make_backend(project.git, name, project.lock, shared_remote_of_target(project, name))
