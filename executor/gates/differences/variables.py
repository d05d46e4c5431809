"""Sort the shell's variables that a sandbox does not get, by whether a trial may have them."""

import os
import re
from collections.abc import Iterable

from executor.configuration.globs import name_matches
from executor.configuration.secrets import holds_one
from executor.sandbox.environment import REFUSED, SECRET_NAMES
from executor.sandbox.sandbox import Sandbox
from storage.workspace import FOLDER

# They describe the shell or vc itself, or would aim a command at the user's own things.
IRRELEVANT = (
    *("_*", "PWD", "OLDPWD", "SHLVL", "PS[0-9]", "HOSTNAME", "EDITOR", "VISUAL", "PAGER", "MAIL"),
    *("VC_*", "BEADS_*", "BD_*", "GIT_*", "DIRENV_*", "SSH_*", "GNUPG*", "XDG_*", "DBUS_*"),
    *("VIRTUAL_ENV*", "CONDA_*", "UV_PROJECT*", "PIP_*", "CLAUDE*", "CODEX_*", "PYTEST_CURRENT*"),
)
SELECTS_A_SERVICE = (
    *("*PASS*", "*AUTH*", "*HOST*", "*PORT*", "*URL*", "*PROFILE*", "*CONTEXT*", "*ACCOUNT*"),
    *(
        "*DATABASE*",
        "*DB*",
        "PG*",
        "AWS_*",
        "AZURE_*",
        "GOOGLE_*",
        "CLOUDSDK_*",
        "KUBE*",
        "DOCKER*",
    ),
)
PLAIN_WORD = re.compile(r"(?!.*(prod|live|stag))[\w.-]{0,16}", re.IGNORECASE)


def withheld(sandbox: Sandbox) -> dict[str, str]:
    given = sandbox.variables(())
    return {
        name: value
        for name, value in os.environ.items()
        if name not in given and name != "CI" and name.isidentifier()
        if not name_matches(name, IRRELEVANT) and not holds_one(value)
    }


def names_folders(name: str, value: str) -> bool:
    """Whether it only says where things are. A toolchain reads such a variable unasked."""
    paths = [path for path in value.split(os.pathsep) if path]
    is_folder = (
        os.path.isdir(it) or (os.path.isabs(it) and not os.path.exists(it)) for it in paths
    )
    return bool(paths) and all(is_folder) and not _is_sensitive(name)


def is_plain(name: str, value: str) -> bool:
    """Whether it is a switch such as `APP_MODE=test`: no secret, and no way to a real service."""
    return bool(PLAIN_WORD.fullmatch(value)) and not _is_sensitive(name)


def is_secret(name: str, value: str) -> bool:
    return bool(value) and name_matches(name.upper(), SECRET_NAMES)


def mentioned(
    sandbox: Sandbox, names: Iterable[str], command: str, pathspecs: Iterable[str] = ()
) -> set[str]:
    """Return the names that the command, or the code in the sandbox, has as words."""
    wanted = set(names)
    if not wanted:
        return set()
    search = ("grep", "-IhowF", "--no-color", "--no-line-number", "--no-column", "-f", "-")
    code = (sandbox.made_from or "HEAD", "--", *pathspecs, ":!*.md", f":!{FOLDER}")
    found = sandbox.project.git.attempt(*search, *code, stdin="\n".join(wanted)).output
    return wanted.intersection(re.findall(r"\w+", f"{found}\n{command}"))


def _is_sensitive(name: str) -> bool:
    return name_matches(name.upper(), (*REFUSED, *SELECTS_A_SERVICE))
