"""Name the shell's secrets that a gate may need, when nothing else explains its failure.

No trial settles this: a real value could reach a log, an agent's code or a live service. So the
user is asked, as for an ignored `.env`, before an agent is paid for what it may be unable to fix.
"""

import json

from executor.gates.differences.variables import is_secret, mentioned, withheld
from executor.gates.missing_files import LOG_BYTES, paths_named
from executor.gates.verdict import Failure
from executor.process.output import end_of
from executor.sandbox.sandbox import Sandbox

MOST_FILES = 200
# They name the secrets of publishing and deploying, and no gate runs them.
NOT_RUN = (":!.github", ":!.gitlab-ci.yml", ":!.circleci", ":!docs", ":!*.rst", ":!*vc.toml")
MAY_NEED = """\
It may need {names}, which its code mentions and your shell has. No trial gets a secret, so that \
is not certain. If the gate passes in your checkout, put `pass_env = {listed}` under [sandbox] in \
vc.toml, which agents get too. If it fails there as well, put `env = {{ {emptied} }}` instead, and \
an issue is filed for it."""


def suspect_secrets(sandbox: Sandbox, failure: Failure) -> str:
    """Look in the files that the failure names or, if it names none, in all of the code."""
    secrets = [name for name, value in withheld(sandbox).items() if is_secret(name, value)]
    if not (secrets and (gate := failure.gate) and failure.log):
        return ""
    said = "\n".join([*failure.failed, end_of(failure.log, LOG_BYTES)])
    blamed = _files_among(sandbox, paths_named(sandbox, gate, said))
    scripts = _files_among(sandbox, paths_named(sandbox, gate, gate.run))
    only = [f":(literal){path}" for path in (*blamed, *scripts)] if blamed else []
    if not (names := sorted(mentioned(sandbox, secrets, gate.run, [*only, *NOT_RUN]))):
        return ""
    return MAY_NEED.format(
        names=", ".join(names),
        listed=json.dumps([*sandbox.project.settings.sandbox.pass_env, *names]),
        emptied=", ".join(f'{name} = ""' for name in names),
    )


def _files_among(sandbox: Sandbox, paths: set[str]) -> list[str]:
    commit = sandbox.made_from or "HEAD"
    tracked = sandbox.project.git.entries("ls-tree", "-r", "--name-only", commit)
    return sorted(paths.intersection(tracked))[:MOST_FILES]
