"""Hide the logins in `.git/config`, which a sandbox shares: a forge's token is often there."""

import re
from pathlib import Path

from storage.files import content_of

# As in https://me:TOKEN@host/, and the header that GitHub's checkout action stores.
_LOGIN = re.compile(rb"(?im)(https?://)[^/\s]+@|^[ \t]*extraheader[ \t]*=.*")


def config_without_logins(git_dir: Path) -> bytes | None:
    """Return the repository's git settings less their logins, or None if they have none."""
    config = content_of(git_dir / "config")
    cleaned = without_logins(config)
    return None if cleaned == config else cleaned


def without_logins(config: bytes) -> bytes:
    return _LOGIN.sub(rb"\1", config)
