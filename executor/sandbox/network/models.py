"""Find the hosts that an agent's program needs for its model."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from executor.configuration.globs import name_matches
from executor.sandbox.network.packages import text_of


class Provider(NamedTuple):
    prefix: str  # of its variables
    api: str  # unless a variable names another
    logins: tuple[str, ...] = ()  # where a subscription's login is used and refreshed


PROVIDERS = {
    "claude": Provider(
        "ANTHROPIC", "https://api.anthropic.com", ("platform.claude.com", "console.anthropic.com")
    ),
    "codex": Provider("OPENAI", "https://api.openai.com", ("chatgpt.com", "auth.openai.com")),
    "gemini": Provider(
        "GEMINI",
        "https://generativelanguage.googleapis.com",
        ("cloudcode-pa.googleapis.com", "oauth2.googleapis.com", "www.googleapis.com"),
    ),
    "opencode": Provider("OPENCODE", "https://opencode.ai", ("models.dev",)),
    "openrouter": Provider("OPENROUTER", "https://openrouter.ai"),
    "ollama": Provider("OLLAMA", "http://localhost:11434"),
}
BASE_URLS = ("*_BASE_URL", "*_API_BASE", "OLLAMA_HOST", "AZURE_OPENAI_ENDPOINT")
BASE_URL_SETTING = re.compile(r"""(?i)base_?url["']?\s*[:=]\s*["']?(https?://[^\s"']+)""")


def model_urls(
    kind: str, variables: Mapping[str, str], checkout: Path, words: Sequence[str] = ()
) -> list[str]:
    """Return them from the agent's variables, the user's settings for it, and its `words`."""
    settings = "\n".join(_settings(kind, variables, checkout))
    urls = [value for name, value in variables.items() if name_matches(name, BASE_URLS)]
    urls += BASE_URL_SETTING.findall("\n".join([settings, *words]))
    for name, provider in PROVIDERS.items():
        own = [it for it in variables if f"{provider.prefix}_" in it]
        is_chosen = f'"{provider.prefix.lower()}' in settings.replace("google", "gemini")
        if name == kind or (kind in ("opencode", "acp", "command") and (own or is_chosen)):
            is_moved = any(name_matches(it, BASE_URLS) and variables[it] for it in own)
            urls += [] if is_moved else [provider.api]
            urls += [f"https://{host}" for host in provider.logins]
    return [*urls, *_clouds(variables)]


def _settings(kind: str, variables: Mapping[str, str], checkout: Path) -> Iterator[str]:
    def folder(variable: str, usual: str) -> Path:
        return Path(variables.get(variable) or Path.home() / usual)

    files: list[Path] = []
    match kind:
        case "claude":
            files = [folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"]
        case "codex":
            files = [folder("CODEX_HOME", ".codex") / "config.toml"]
        case "gemini":
            files = [folder("GEMINI_CLI_HOME", "") / ".gemini/.env"]
        case "opencode":
            yield variables.get("OPENCODE_CONFIG_CONTENT", "")
            folders = (folder("XDG_CONFIG_HOME", ".config") / "opencode", checkout)
            files = [file for it in folders for file in it.glob("opencode.json*")]
            files.append(Path(variables.get("OPENCODE_CONFIG", "")))
            files.append(folder("XDG_DATA_HOME", ".local/share") / "opencode/auth.json")
    yield from map(text_of, files)


def _clouds(variables: Mapping[str, str]) -> Iterator[str]:
    if variables.get("CLAUDE_CODE_USE_BEDROCK"):
        region = variables.get("AWS_REGION", "us-east-1")
        yield from (f"https://{it}.{region}.amazonaws.com" for it in ("bedrock", "bedrock-runtime"))
    if variables.get("CLAUDE_CODE_USE_VERTEX") or variables.get("GOOGLE_GENAI_USE_VERTEXAI"):
        regions = filter(None, map(variables.get, ("CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION")))
        hosts = ["oauth2", "aiplatform", *(f"{region}-aiplatform" for region in regions)]
        yield from (f"https://{host}.googleapis.com" for host in hosts)
    if resource := variables.get("ANTHROPIC_FOUNDRY_RESOURCE"):
        yield f"https://{resource}.services.ai.azure.com"
