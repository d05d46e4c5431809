"""What a project's CI files say: its checks, what they need, and what was left out."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["format", "lint", "typecheck", "build", "test"]
KINDS: tuple[Kind, ...] = ("format", "lint", "typecheck", "build", "test")  # cheap ones first


@dataclass(frozen=True)
class Command:
    command: str  # for a POSIX shell
    source: str  # "file: job"
    cwd: str = "."  # relative to the repository's root
    env: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Check(Command):
    """A command that a pull request must pass."""

    kinds: tuple[Kind, ...]  # all that it does, in the order of KINDS: `make ci` may do several
    needs: tuple[str, ...] = ()  # programs that CI gets from an action, an image or the system
    services: tuple[str, ...] = ()  # those that its job starts
    follows_build: bool = False  # in its job, so that it may need what that wrote
    is_guess: bool = False  # a program of the project's own, which counts as a build

    @property
    def kind(self) -> Kind:
        return self.kinds[-1]


@dataclass(frozen=True, kw_only=True)
class Install(Command):
    """A step that prepares for the checks of the same source, and writes only to the checkout.

    Python packages are meant for `.venv`, which the caller creates and puts on PATH.
    """

    tool: bool = False  # it adds a named tool, which installing the project's manifest may not


@dataclass(frozen=True)
class Unused:
    source: str
    what: str
    why: str  # a clause, such as "it needs a secret"
    # A pull request seems to need it, so that without it the gates are weaker than CI.
    is_check: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Service:
    name: str  # such as "PostgreSQL"
    image: str
    source: str


@dataclass(frozen=True)
class Ci:
    checks: tuple[Check, ...] = ()  # in CI's order, each once
    installs: tuple[Install, ...] = ()
    unused: tuple[Unused, ...] = ()
    services: tuple[Service, ...] = ()
    # False where no workflow or pipeline gave a check, so that `checks` are only what pre-commit,
    # tox, nox, just and Make offer.
    from_pipeline: bool = False


@dataclass(frozen=True)
class Step:
    """A step of any CI system. What only CI can work out stays in it as `${{ expression }}`."""

    script: str
    cwd: str = "."
    env: dict[str, str] = field(default_factory=dict)
    why_not: str | None = None  # set where the CI file itself rules the step out
    required: bool = True  # False if CI skips it for a pull request, or lets it fail


@dataclass(frozen=True)
class Job:
    source: str
    steps: tuple[Step, ...]
    images: tuple[str, ...] = ()  # of its services
    spare: bool = False  # a further variant of a matrix, wanted only for what the first one lacks
    other_versions: bool = False  # it is a spare that has versions which the first one has not
    system: str | None = None  # where it runs, if not on Linux
