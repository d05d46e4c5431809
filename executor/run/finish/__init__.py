"""End a run: its row and its issue change in one transaction."""

from executor.run.finish.by_person import finish_rejected, finish_released
from executor.run.finish.finish_run import finish_run
from executor.run.finish.pull_request import finish_merged, finish_unmerged

__all__ = ["finish_merged", "finish_rejected", "finish_released", "finish_run", "finish_unmerged"]
