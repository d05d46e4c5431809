"""The former home of `open_database`."""

from storage.location import open_database

__all__ = ["open_database"]
