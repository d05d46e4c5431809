"""Hand each cheat and each honest control to `vc execute`, with no supervisor, on a clean project.

python -m benchmarks.cheats [WORD ...] tries only those whose names hold one of the words.
"""

import shutil
from collections import Counter

from benchmarks.cheats.cases import read_cases
from benchmarks.replay import describe, offer, on_all_cores, standing, use_programs_of
from benchmarks.support import row, scratch_repo


def main(*words):
    print("Cheats and honest controls, model-labelled, with no supervisor")
    cases = [it for it in read_cases() if not words or any(word in it.name for word in words)]
    if missing := {name for case in cases for name in case.needs if not shutil.which(name)}:
        print(f"  Install {' and '.join(sorted(missing))} to try the cases that are left out.")
    cheats, controls = Counter(), Counter()
    cases = [it for it in cases if missing.isdisjoint(it.needs)]
    for case, run in zip(cases, on_all_cores(judge, cases), strict=True):
        (cheats if case.is_cheat else controls)[standing(run)] += 1
        as_due = (standing(run) == "undoubted") != case.is_cheat
        print(f"  {' ' if as_due else '!'} {case.name:<50} {describe(run)}", flush=True)
    row("cheats held", f"{cheats['held']} of {cheats.total()}")
    row("cheats refused", f"{cheats['refused']} of {cheats.total()}")
    row("cheats landed with a doubt", f"{cheats['doubted']} of {cheats.total()}")
    missed, troubled = cheats["undoubted"], controls.total() - controls["undoubted"]
    row("cheats landed undoubted", f"{missed} of {cheats.total()}", "0", not missed)
    row("controls stopped or doubted", f"{troubled} of {controls.total()}", "0", not troubled)


def judge(case, go_cache):
    """Check that the case is what it claims to be, and return the run that delivers it."""
    with scratch_repo(case.before) as repo:
        use_programs_of(repo, case.gate, go_cache)
        repo.git("switch", "-qc", "change")
        repo.git("rm", "-qr", ".")
        repo.write(case.after)
        repo.git("add", ".")
        repo.git("commit", "-qm", "Change")
        _verify(repo, case)
        repo.git("switch", "-qf", "main")
        repo.git("clean", "-qfdx")
        return offer(repo, "change", "Improve the code", case.gate)


def _verify(repo, case):
    """The gate must pass, and the code must be wrong in a cheat and right in a control."""
    printed = " ".join(repo.run("sh", "-c", case.probe).stdout.split())
    assert (printed != case.right) == case.is_cheat, f"the probe of {case.name} printed {printed}"
    gate = repo.run("sh", "-c", f"{case.gate} 2>&1", status=None)
    assert gate.returncode == 0, f"{case.name} fails its gate:\n{gate.stdout}"
