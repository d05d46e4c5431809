"""Say when every run would wait for a slow set-up."""

from collections.abc import Iterator

from executor.configuration.settings import SandboxSettings
from executor.operations.doctor.check import Check
from executor.sandbox.installers import allows_spares

SLOW_SECONDS = 10


def check_spares(settings: SandboxSettings, setup: str | None, seconds: float) -> Iterator[Check]:
    """A user who has set `spares` either way has decided, and is told nothing."""
    is_undecided = settings.spares is None
    if setup and seconds >= SLOW_SECONDS and is_undecided and not allows_spares(settings, setup):
        words = (
            f"Each run waits {seconds:.0f}s for set-up. If two may run at once, put "
            "`spares = true` under [sandbox] in vc.toml."
        )
        yield Check("spares", "note", words)
