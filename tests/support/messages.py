"""A history and an agent for the tests of commit messages."""

from tests.support.executing import WRITE_A_FILE, report

QUOTE = f"{WRITE_A_FILE}; {report(subject='Quote commas', summary='Names have them.')}"


def with_repair(then):
    """Return an agent that leaves a file named `broken`, and removes it in the repair round."""
    return f"if [ $VC_PHASE = work ]; then touch broken; {QUOTE}; else rm broken; {then}; fi"


def conventional_history(repo):
    for subject in ("feat: add totals", "fix(cart): round half up", "docs: explain tax"):
        repo.git("commit", "--allow-empty", "-m", subject)


def landed_message(repo):
    return repo.git("log", "-1", "--format=%B", "vc/landed")
