"""Recovery and expiry, by hand. Safe beside a running executor."""

from executor.expiry import Expired, expire
from executor.project import Project
from executor.recovery import recover
from executor.sandbox.sweep import sweep_strays


def clean_up(project: Project) -> Expired:
    try:
        recover(project)
        sweep_strays(project)
        return expire(project)
    finally:
        project.session.flush()
