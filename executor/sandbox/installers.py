"""Tell whether a set-up may run beside another sandbox's agent or gates.

One that resets a database, or installs outside its sandbox, would change what those gates test.
"""

import re

from executor.configuration.settings import SandboxSettings

# Each installs into its own folder, and shares its cache safely.
INSTALLERS = (
    *("npm ci", "npm install", "pnpm install", "yarn install --immutable", "bun install"),
    *(r"python[\d.]* -m venv \.venv", r"\.venv/bin/(python -m )?pip install", "poetry install"),
    *("uv sync", r"uv pip install --python \.venv", "go mod download", "cargo fetch"),
    *("pipenv (sync|install)", "composer install", "cd"),
)
STEP = re.compile(rf"(env( -u \w+)+ )?(\w+=\S+ )*({'|'.join(INSTALLERS)})( .*)?")
# Another command, a global install, or a path that leads out of the sandbox.
BEYOND = re.compile(r"[;|&`$\n]| (-g|--global|--user|--system)\b|[ ='\"][/~]|\.\.|_CREATE=false")
YARN_1 = re.compile(r"(?!.*--immutable).*\byarn\b", re.DOTALL)  # two at once can spoil its cache


def allows_spares(settings: SandboxSettings, setup: str) -> bool:
    """Follow the setting. Without one, allow installers alone, if no slot stands for a resource."""
    if settings.spares is not None:
        return settings.spares
    uses_slots = settings.teardown or any("{slot}" in value for value in settings.env.values())
    steps = (step.strip().strip("()") for step in setup.split("&&") if setup)
    return not uses_slots and all(STEP.fullmatch(it) and not BEYOND.search(it) for it in steps)


def should_ask_for_spares(proposed_setup: str) -> bool:
    """Whether a set-up of `vc init`'s, which only installs, needs the setting to get spares."""
    return not (allows_spares(SandboxSettings(), proposed_setup) or YARN_1.match(proposed_setup))
