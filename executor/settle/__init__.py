"""A run's ending becomes changes to the tracker, in one transaction. Safe to repeat."""

from executor.settle.ending import settle
from executor.settle.merges import settle_merged, settle_unmerged

__all__ = ["settle", "settle_merged", "settle_unmerged"]
