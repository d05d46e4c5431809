"""Find Codex's model provider. With a custom one, Codex works but says it is not logged in."""

import argparse
from pathlib import Path

from executor.configuration.settings import AgentSettings
from executor.errors import UsageError
from executor.gates.detect.files import Table, read_toml, table

KEY, USUAL = "model_provider", "openai"


def own_provider(agent: AgentSettings, variables: dict[str, str]) -> str | None:
    """Return the custom provider, if any. A flag beats a profile, which beats config.toml."""
    flags = _flags(agent)
    if flags.oss:
        return flags.local_provider or "a local provider"
    pairs = (setting.partition("=") for setting in flags.config)
    overrides = {key.strip(): value.strip().strip("\"'") for key, _, value in pairs}
    file = Path(variables.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    base = {} if flags.ignore_user_config else read_toml(file)
    profile = _profile(file, base, flags.profile or (base | overrides).get("profile"))
    provider = str((base | profile | overrides).get(KEY, USUAL))
    return None if provider == USUAL else provider


def _profile(file: Path, base: Table, name: str | None) -> Table:
    """Read a profile from its own file or, for older versions, from a table in config.toml."""
    if not name:
        return {}
    return table(file, base, "profiles", name) | read_toml(file.parent / f"{name}.{file.name}")


def _flags(agent: AgentSettings) -> argparse.Namespace:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("-c", "--config", action="append", default=[])
    parser.add_argument("-p", "--profile")
    parser.add_argument("--local-provider")
    parser.add_argument("--oss", action="store_true")
    parser.add_argument("--ignore-user-config", action="store_true")
    try:
        return parser.parse_known_args([*agent.argv[1:], *agent.args])[0]
    except argparse.ArgumentError as error:
        raise UsageError(f"its `args` are wrong: {error}") from None
