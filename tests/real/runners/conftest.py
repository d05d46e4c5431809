"""Run a gate's command against real test runners, as vc does, and give the list that it gets."""

import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from executor.configuration.settings import GateSettings
from executor.gates.results.observation import Observation
from executor.gates.results.protocol import GateRun
from tests.support.repo import Repo


def _found(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


@pytest.fixture(scope="session")
def toolchains(tmp_path_factory):
    """The variables under which node, go and cargo work with a scratch HOME."""
    # rustup's proxies look for the toolchain in HOME, so they are passed over.
    sysroot = subprocess.check_output([_found("rustc"), "--print", "sysroot"], text=True).strip()
    folders = [Path(_found(name)).parent for name in ("node", "npm", "go")] + [f"{sysroot}/bin"]
    # A system folder goes last, where the repository's PATH has it already.
    own = [str(folder) for folder in folders if str(folder) not in ("/bin", "/usr/bin")]
    return own, {"GOCACHE": str(tmp_path_factory.mktemp("go")), "npm_config_update_notifier": "0"}


@pytest.fixture
def equip(toolchains):
    def equip(repo):
        folders, variables = toolchains
        repo.env |= variables | {"PATH": ":".join([*folders, repo.env["PATH"]])}
        return repo

    return equip


@dataclass
class Ran:
    status: int
    log: str
    tests: dict
    unfinished: list
    replaced: list


class Project(Repo):
    def plain(self, command, env=None):
        """Run the command unobserved, and return its exit status and output."""
        done = self.run("sh", "-c", f"exec 2>&1\n{command}", env=env, status=None)
        return done.returncode, done.stdout

    def gate(self, command, **variables):
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        run = GateRun(GateSettings(name="test", run=command), self.path, folder, folder / "log")
        observation = Observation(run, self.env | variables)
        status, log = self.plain(command, variables | observation.variables)
        run.log.write_text(log)
        results = observation.results()
        tests = {str(test): str(test.status) for test in results.tests}
        return Ran(status, log, tests, sorted(results.unfinished), sorted(results.replaced))


@pytest.fixture
def project(tmp_path, commands, equip):
    project = equip(Project(tmp_path / 'it\'s a "sändbox"' / "the shop", commands))
    project.env["CI"] = "1"
    return project
