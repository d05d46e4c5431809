"""Convert a remote's URL for `gh --repo`, which accepts fewer forms than git does."""

from executor.forge.remote_url import plain_url as address_for_gh

__all__ = ["address_for_gh"]
