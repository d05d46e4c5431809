"""`vc init`: create the tracker, and a `vc.toml` from what is detected."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from executor.agents.registry import installed_agent
from executor.configuration.load import FILE_NAME, load_settings
from executor.forge.address import Place, kind_at, place_of
from executor.gates.missing_files import ignored_env_files
from executor.gates.plan import gates_in_force
from executor.project.layout import with_files
from executor.proposal.gates import Proposed
from executor.proposal.survey import Advice, Survey
from executor.sandbox.copying import INCLUDE_FILE
from executor.sandbox.installers import should_ask_for_spares
from storage import transfer
from storage.git import Git
from storage.workspace import workspace_to_create

NO_AGENT = """\
# No agent was found on PATH. Install one, or describe any command as an agent:
# [agents.mine]
# kind = "command"
# command = "./my-agent.sh"
"""
INSTRUCTIONS = '# instructions = "Add a line to the changelog."  # text for every prompt\n'
SUPERVISOR = """\
[supervisor]
assess = "auto"  # skip the assessment of a task or bug with a description and no failed run
"""
SPARES = """
# Set up the next sandbox while agents work. Remove this if `setup` comes to change something
# that sandboxes share, such as a database.
spares = true"""
NO_GATES = """\
# No gates were detected. Give the command that tests this project:
# [[gates]]
# name = "test"
# run = "make test"
"""
FORGE = """
# To work from the issues labelled "vc" at {url}/{repo},
# set VC_FORGE_TOKEN and uncomment this. With land = "pr" at the top, each gets a pull request.
# [forge]
{kind}# label = "vc"
"""
UNKNOWN_KIND = '# kind = "gitea"  # or "forgejo", or "github" for GitHub Enterprise\n'
OTHER_HOSTS = re.compile(r"gitlab|bitbucket|azure\.com|sr\.ht")


class Initialised(NamedTuple):
    config: str
    written: bool  # False if the file was there, and was left alone
    agent: str | None
    gates: dict[str, str]
    setup: str | None
    uncopied: Sequence[str] = ()  # files such as `.env`, about which the user has yet to decide
    folders: Mapping[str, str] = {}  # each gate's `cwd`
    advice: Advice = Advice()
    forge: str | None = None  # a repository whose issues could be worked from, and are not yet


def initialise(root: Path, prefix: str | None = None, start: Path | None = None) -> Initialised:
    file, checkout = root / FILE_NAME, with_files(root)
    written, found = not file.exists(), Survey(checkout)
    load_settings(root)  # a file that is wrong stops us before anything has changed
    transfer.initialise(workspace_to_create(str(start or root)), prefix)
    env_files = [] if (root / INCLUDE_FILE).is_file() else ignored_env_files(Git(checkout))
    place = _forge_of(Git(checkout))
    if written:
        text = _config_text(installed_agent(), found, env_files) + _forge_text(place)
        file.write_text(text, encoding="utf-8")
    settings = load_settings(root)
    gates = gates_in_force(root, settings)
    agent = settings.agent or next(iter(settings.agents), None) or installed_agent()
    uncopied = env_files if settings.sandbox.copied is None else []
    runs, folders = {it.name: it.run for it in gates}, {it.name: it.cwd for it in gates}
    setup, advice = settings.sandbox.setup, found.advice(gates)
    offer = f"{place.url}/{place.repo}" if place and not settings.forge else None
    return Initialised(str(file), written, agent, runs, setup, uncopied, folders, advice, offer)


def _forge_of(git: Git) -> Place | None:
    """Return where the remote is, if that may be a forge that we know. This asks no server."""
    places = filter(None, (place_of(git, name) for name in ("origin", *git.lines("remote"))))
    return next((it for it in places if not OTHER_HOSTS.search(it.url)), None)


def _forge_text(place: Place | None) -> str:
    if not place:
        return ""
    return FORGE.format(**place._asdict(), kind="" if kind_at(place.url) else UNKNOWN_KIND)


def _config_text(agent: str | None, found: Survey, env_files: list[str]) -> str:
    gates = list(map(_gate_text, found.gates))
    setup = '# setup = "make install"'
    if found.setup:
        setup = f"{_origin(*found.setup_sources)}setup = {_quoted(found.setup)}"
        setup += SPARES if should_ask_for_spares(found.setup) else ""
    copy = f"# copy = [{', '.join(map(_quoted, env_files or ['.env']))}]"
    sandbox = f"[sandbox]\n{setup}\n{copy}  # ignored files that the gates need\n"
    top = f"agent = {_quoted(agent)}\n{INSTRUCTIONS}" if agent else f"{INSTRUCTIONS}\n{NO_AGENT}"
    return "\n".join([top, *(gates or [NO_GATES]), SUPERVISOR, sandbox])


def _gate_text(proposed: Proposed) -> str:
    keys = proposed.gate.model_dump(exclude_defaults=True)
    lines = "".join(f"{key} = {_quoted(value)}\n" for key, value in keys.items())
    return f"{_origin(proposed.source)}[[gates]]\n{lines}"


def _origin(*sources: str) -> str:
    return f"# From {_quoted(', '.join(sources))[1:-1]}\n"  # escaped, as a name may have a newline


def _quoted(value: str | list[str]) -> str:
    # JSON's strings and arrays are TOML's too, but for this one character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
