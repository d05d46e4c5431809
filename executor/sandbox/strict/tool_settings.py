"""Copy the user's settings for package managers, less their logins.

A set-up needs the user's mirror. It must not have the token that publishes to it.
"""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from pathlib import Path

from executor.sandbox.strict.places import place_of

FILES = (
    *(".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".config/pnpm/rc"),
    *(".pip/pip.conf", ".config/pip/pip.conf", ".config/uv/uv.toml", ".condarc"),
    *(".config/pypoetry/config.toml", ".cargo/config.toml", ".cargo/config", ".config/go/env"),
    *(".m2/settings.xml", ".m2/toolchains.xml"),
    *(".gemrc", ".bundle/config", ".nuget/NuGet/NuGet.Config"),
)
# Proxies too: they may hold a login, and would override the one that a sandbox can reach.
_SECRET = r"token|secret|pass|pwd|credential|auth(?!or)|key(?![a-z])|header|(?<!go)(?<!gono)proxy"
_LEFT_OUT = (
    r"(?<=://)[^/\s]+@",  # the login in an address
    r"<(servers|proxies|packageSourceCredentials|apikeys)>[\s\S]*?</\1>",
    rf"<([\w.-]*(?:{_SECRET})[\w.-]*)>[^<]*</\2>",
    rf'<add key="[^"]*(?:{_SECRET})[^>]*>',
    # A whole setting, with the lines that are indented below it.
    rf"^([ \t]*)(?:[#;] *)?(?!https?:)[^\s=<\[]*(?:{_SECRET})[\w.\"-]*[=: \t].*"
    r"(?:\n\3[ \t]+\S.*)*",
    r"^.*\{.*\b(?:token|password)[ \t]*=.*",  # in an inline table
    r"^BUNDLE_(?!MIRROR__|BUILD__)\w+__.*",  # Bundler names a login after its server
    r"^(?:cache(?:[-_]?(?:dir|folder))?|store-dir|GO(?:MOD)?CACHE)[ \t]*[=: ].*",  # ours are used
    r"<localRepository>[^<]*</localRepository>",
)
LEFT_OUT = re.compile("|".join(_LEFT_OUT).encode(), re.IGNORECASE | re.MULTILINE)


def cleaned(variables: Mapping[str, str]) -> dict[Path, bytes]:
    """Return what a sandbox sees of each settings file that the user has."""
    files = (place_of(name, variables) for name in FILES)
    texts = {file: file.read_bytes() for file in files if file.is_file()}
    return {file: LEFT_OUT.sub(b"", text.removeprefix(BOM_UTF8)) for file, text in texts.items()}


def claudes_state(variables: Mapping[str, str]) -> dict[Path, bytes]:
    """Return Claude Code's account and MCP servers, without its notes on the user's projects."""
    file = Path(variables.get("CLAUDE_CONFIG_DIR") or place_of(".", variables), ".claude.json")
    try:
        state = dict(json.loads(file.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):  # Claude Code starts a new one
        return {}
    return {file: json.dumps(state | {"projects": {}, "githubRepoPaths": {}}).encode()}
