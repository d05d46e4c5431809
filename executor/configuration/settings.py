"""Every setting, with its default. `load.py` fills these from `vc.toml` and the flags."""

import re
import shlex
from pathlib import Path, PurePosixPath
from string import Formatter
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from executor.configuration.durations import UNITS, parse_duration
from storage.refs import DEFAULT_TARGET

DAY = UNITS["d"]
MEGABYTE = 1_000_000
FIRST_OPEN_PORT = 1024  # nothing in a sandbox may listen on a lower one, so none can be forwarded
LAST_PORT = 65535
SUBJECT_FIELDS = ("id", "title", "type", "kind", "summary", "subject")


def _in_lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


def _inside_the_repository(path: str) -> str:
    if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
        raise ValueError(f"{path!r} must be a path inside the repository, below this file's folder")
    return path


def _trailer(line: str) -> str:
    if not re.fullmatch(r"(?i)(?!.*\bvc-\w+:)[a-z][\w-]*: \S.*", line):
        raise ValueError("give one line, such as `Signed-off-by: Jo <jo@example.com>`, with no Vc-")
    return line


def _subject_template(template: str) -> str:
    for _, name, style, conversion in Formatter().parse(template):
        if name not in (None, *SUBJECT_FIELDS) or style or conversion:
            raise ValueError("its fields are {" + "}, {".join(SUBJECT_FIELDS) + "}")
    return template


def _web_address(url: str) -> str:
    if not re.fullmatch(r"(?i)https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[^\s?#]*)?", url):
        raise ValueError("give an address such as https://git.example.com, with no login in it")
    return url.rstrip("/")


def _owner_and_name(repo: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*/(?!\.+$)[\w.-]+", repo := repo.strip("/").removesuffix(".git")):
        raise ValueError("give OWNER/NAME, such as me/shop")
    return repo


def _host(host: str) -> str:
    found = re.fullmatch(r"((?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::(\d+))?", host.lower())
    if not found or not 0 < int(found[2] or 1) <= LAST_PORT:
        raise ValueError(f"{host!r} is not a host such as pypi.org, *.example.com or nexus:8081")
    return found[0]


def _time_of_day(value: Any) -> str:
    if not (clock := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(:00)?", str(value).strip())):
        raise ValueError(f"{value!r} is not a time of day such as 07:30 or 23:00")
    return f"{clock[1]:0>2}:{clock[2]}"


def _switch_or(word: str) -> BeforeValidator:
    def parse(value: Any) -> bool | str:
        if _in_lower_case(value) == word:
            return word
        try:
            return TypeAdapter(bool).validate_python(value)
        except ValidationError:
            raise ValueError(f'{value!r} is not true, false or "{word}"') from None

    return BeforeValidator(parse)


AnyCase = BeforeValidator(_in_lower_case)
OneOrMore = BeforeValidator(_as_list)
Duration = Annotated[float, BeforeValidator(parse_duration), Field(gt=0)]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Names = Annotated[list[str], OneOrMore]
RelativePath = Annotated[Words, AfterValidator(_inside_the_repository)]
Paths = Annotated[list[Annotated[Words, StringConstraints(pattern=r"^[^\x00]+$")]], OneOrMore]
Dollars = Annotated[float, BeforeValidator(lambda cost: str(cost).removeprefix("$")), Field(ge=0)]
Allowance = Annotated[int, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]
AgentKind = Literal["claude", "codex", "gemini", "opencode", "acp", "command"]
ForgeKind = Literal["github", "gitea", "forgejo"]
PROGRAMS: tuple[AgentKind, ...] = ("claude", "codex", "gemini", "opencode")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _accept_keys_as_typed(cls, table: Any) -> Any:
        """Normalise the keys, so that `Max-Attempts` is `max_attempts`."""
        if not isinstance(table, dict):
            return table
        plain = {key.lower().replace("-", "_"): value for key, value in table.items()}
        if len(plain) < len(table):
            raise ValueError("a key is given twice, in two spellings")
        return plain


class Prices(Section):
    """US dollars for a million tokens."""

    input: Price
    output: Price
    cached_input: Price | None = None  # None: as any other input


class AgentSettings(Section):
    kind: Annotated[AgentKind, AnyCase] = "command"
    command: Words | None = None
    labels: Names = []
    model: Words | None = None
    args: Names = []
    prices: Prices | None = None
    pass_env: Names = []

    @property
    def argv(self) -> list[str]:
        """The arguments that start its program, unless it is a shell command."""
        return shlex.split(self.command or self.kind)

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if self.kind in ("acp", "command") and not self.command:
            raise ValueError(f"an agent of the kind {self.kind!r} needs a `command`")
        if self.prices and self.kind in ("claude", "command"):
            raise ValueError(f"the kind {self.kind!r} gives its own cost, so leave out `prices`")
        return self


def _kinds_from_names(agents: Any) -> Any:
    """`[agents.codex]` adjusts the built-in agent, unless it gives a `kind` or a `command`."""
    if not isinstance(agents, dict):
        return agents
    for name in PROGRAMS:
        table = agents.get(name)
        if isinstance(table, dict) and {"kind", "command"}.isdisjoint(map(str.lower, table)):
            agents = agents | {name: table | {"kind": name}}
    return agents


class GateSettings(Section):
    name: Words
    run: Words
    timeout: Duration = 30 * 60
    cwd: RelativePath = "."
    paths: Names = []
    junit: RelativePath | None = None  # the report that it writes, from its `cwd`


class SandboxSettings(Section):
    setup: str | None = None
    teardown: str | None = None
    spares: bool | None = None
    timeout: Duration = 30 * 60
    copied: Annotated[list[RelativePath] | None, OneOrMore, Field(alias="copy")] = None
    env: dict[str, str] = {}
    pass_env: Names = []
    root: Path | None = None
    submodules: bool = True
    lfs: bool = True
    # What strict confinement lets through, besides what it finds for itself.
    readable: Paths = []
    writable: Paths = []
    allow_hosts: Annotated[list[Annotated[Words, AfterValidator(_host)]], OneOrMore] = []
    ports: Annotated[list[Annotated[int, Field(ge=FIRST_OPEN_PORT, le=LAST_PORT)]], OneOrMore] = []
    # For one command. None: a default under strict confinement, else no limit. 0: no limit.
    max_memory_mb: Allowance | None = None
    max_processes: Allowance | None = None
    max_disk_mb: Allowance | None = None


class DiscoverySettings(Section):
    per_run: Allowance = 5
    per_day: Allowance = 25
    blockers_per_run: Allowance = 3
    blockers_per_day: Allowance = 25
    subtasks_per_run: Allowance = 10
    subtasks_per_day: Allowance = 50
    generations: Allowance = 3
    unasked_generations: Allowance = 2
    window: Count = 20


class SupervisorSettings(Section):
    agent: Words | None = None  # None: the working agent, unless that is a command
    assess: Annotated[bool | Literal["auto"], _switch_or("auto")] = True
    review: bool = True

    @property
    def named(self) -> str | None:
        """The agent chosen as supervisor, unless that is `none`."""
        return self.agent if self.agent and self.agent.lower() != "none" else None


class GuardSettings(Section):
    protect: Names = []
    allow: Names = []
    max_file_mb: Annotated[float, Field(gt=0)] = 5
    require_proof: bool = False
    changed_tests: Annotated[Literal["review", "hold", "allow"], AnyCase] = "review"
    pinning_runs: Allowance = 3


class KeepSettings(Section):
    events: Duration = 90 * DAY
    logs: Duration = 30 * DAY
    refs: Duration = 90 * DAY


class ForgeSettings(Section):
    # Each of these three, if None, is what the remote's address says.
    kind: Annotated[ForgeKind, AnyCase] | None = None
    url: Annotated[Words, AfterValidator(_web_address)] | None = None
    repo: Annotated[Words, AfterValidator(_owner_and_name)] | None = None
    label: Words = "vc"
    max_open: Count = 10
    max_rounds: Allowance = 3
    file_discoveries: bool = False


class Settings(Section):
    agent: Words | None = None
    agents: Annotated[dict[str, AgentSettings], BeforeValidator(_kinds_from_names)] = {}
    escalate: Names = []
    instructions: Annotated[str, StringConstraints(strip_whitespace=True)] = ""  # for every prompt
    discovery: DiscoverySettings = DiscoverySettings()
    supervisor: SupervisorSettings = SupervisorSettings()
    gates: list[GateSettings] | None = None  # None: detect them. Empty: land unverified.
    sandbox: SandboxSettings = SandboxSettings()
    confine: Annotated[Literal["auto", "none", "required", "strict"], AnyCase] = "auto"
    guard: GuardSettings = GuardSettings()
    keep: KeepSettings = KeepSettings()
    forge: ForgeSettings | None = None

    base: Words | None = None
    into: Words = DEFAULT_TARGET
    remote: Words | None = None  # None: where this target was last worked on
    lease: Annotated[Duration, Field(ge=1)] = 60
    land: Annotated[Literal["commit", "review", "pr"], AnyCase] = "commit"
    auto_accept: Annotated[bool | Literal["sure"], _switch_or("sure")] = False
    commit_hooks: bool = True
    commit_subject: Annotated[Words, AfterValidator(_subject_template)] = "{title} ({id})"
    commit_trailers: Annotated[list[Annotated[Words, AfterValidator(_trailer)]], OneOrMore] = []

    timeout: Duration = 30 * 60
    idle_timeout: Duration = 10 * 60
    notify: Words | None = None
    notify_timeout: Duration = 30
    poll_interval: Duration = 5
    workers: Count = 1
    gate_jobs: Count = 1
    max_cost: Dollars | None = None
    max_run_cost: Dollars | None = None
    max_daily_cost: Dollars = 50
    max_missions: Count | None = None
    until: Annotated[str, BeforeValidator(_time_of_day)] | None = None
    min_free_mb: Allowance | None = None
    breaker_cooldown: Duration = 15 * 60
    max_attempts: Count = 3
    repairs: Allowance = 2

    def kind_of(self, agent: str) -> str:
        """Return an agent's kind. One that `vc.toml` does not define is named after its kind."""
        return self.agents[agent].kind if agent in self.agents else agent
