"""`vc cleanup`: recover crashed runs and delete expired data. Safe beside a running executor."""

from executor.errors import ExecutorError
from executor.maintenance.recovery import recover
from executor.maintenance.retention import Expired, expire
from executor.project import Project
from executor.sandbox.sweep import sweep_orphans


def clean_up(project: Project) -> Expired:
    try:
        failures = recover(project)
        sweep_orphans(project)
        expired = expire(project)
    finally:
        project.session.flush()
    if failures:
        advice = "All else is cleaned up. Fix that, and run `vc cleanup` again."
        raise ExecutorError("\n".join([*failures, advice]))
    return expired
