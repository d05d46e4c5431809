"""A run's ending becomes changes to the tracker, in one transaction. Safe to repeat."""

from executor.run.finish.finish_run import finish_run
from executor.run.finish.pull_request import finish_merged, finish_unmerged

__all__ = ["finish_merged", "finish_run", "finish_unmerged"]
