"""Keep flake8 out of the `.venv` that the set-up builds, and that CI does not have.

Unlike most linters, it reads hidden and ignored folders too.
"""

import re
from posixpath import join, normpath

from executor.proposal.checkout import Checkout

SETTINGS = (".flake8", "setup.cfg", "tox.ini")
ON_EVERYTHING = re.compile(r"(?m)(?:^|(?<=&& )|(?<=-m )|(?<=run ))flake8(?= \.(?: |$)| -|$)")
DECIDED = re.compile(r"\.venv|extend[-_]exclude")  # our flag would replace the project's own list


def without_environment(checkout: Checkout, cwd: str, command: str) -> str:
    settings = checkout.texts([normpath(join(cwd, name)) for name in SETTINGS])
    if any(map(DECIDED.search, (command, *settings.values()))):
        return command
    return ON_EVERYTHING.sub("flake8 --extend-exclude=.venv", command)
