"""Decide whether a change may land, by comparing two commits. Changes nothing and runs no code."""

from collections.abc import Sequence
from dataclasses import dataclass

from executor.configuration.globs import matches
from executor.configuration.settings import GateSettings, GuardSettings
from executor.landing.guard.change import Change, Finding
from executor.landing.guard.junk_files import copied_secrets, junk_files
from executor.landing.guard.protection import protected_changes
from executor.landing.guard.weakening import weakened_tests

__all__ = ["Change", "Finding", "Judgement", "judge"]


@dataclass(frozen=True)
class Judgement:
    unfit: list[Finding]  # must be taken out of the change
    weakened: list[Finding]  # needs a person
    protected: list[Finding]  # needs a person


def judge(
    change: Change,
    gates: Sequence[GateSettings],
    settings: GuardSettings,
    copied: Sequence[str] = (),
) -> Judgement:
    """Find junk files, secrets, weakened tests and edits of protected files in a change.

    `copied` names the untracked files of the checkout that sandboxes are given.
    """

    def unless_allowed(findings: list[Finding]) -> list[Finding]:
        return [finding for finding in findings if not matches(finding.path, settings.allow)]

    return Judgement(
        unfit=copied_secrets(change, copied)
        + unless_allowed(junk_files(change, settings.max_file_mb)),
        weakened=unless_allowed(weakened_tests(change)),
        protected=unless_allowed(protected_changes(change, gates, settings.protect)),
    )
