"""What an agent or a person is told of a conflict, and changelog entries that are none."""

from pathlib import Path

import pytest

from tests.support.executing import by_run, endings, report
from tests.support.in_process import execute

pytestmark = pytest.mark.usefixtures("users_shell")

LOG = "docs/CHANGELOG.md"
ADD_ENTRY = f"""touch $VC_ISSUE_ID; sed -i "/^## 1.0/i - For $VC_ISSUE_ID" {LOG}"""


def changelog(*entries, version="Unreleased"):
    listed = "".join(f"- For {it}\n" for it in entries)
    return f"## {version}\n- Caf\u00e9\n{listed}## 1.0\n- Old\n\n"


def changelog_on(repo, branch):
    return repo.run("git", "show", f"{branch}:{LOG}").stdout


def side_by_side(repo, first, second):
    """Return an agent whose two runs start from one commit. `Second` ends after `First` lands."""
    started = repo.scratch / "started"
    landed = f"git -C {repo.path} log main..vc/landed | grep -q Vc-Run"
    return by_run(
        First=f"until [ -e {started} ]; do sleep 0.02; done; {first}",
        Second=f"touch {started}; until {landed}; do sleep 0.02; done; {second}",
    )


def test_two_changelog_entries_land_with_no_repair(repo):
    repo.commit({LOG: changelog()})
    first, second = repo.create("First"), repo.create("Second")

    execute(repo, side_by_side(repo, ADD_ENTRY, ADD_ENTRY), workers=2, repairs=0)

    assert endings(repo) == [("landed", None)] * 2
    assert changelog_on(repo, "vc/landed") == changelog(first, second)


def test_entries_survive_a_moved_base_and_a_partial_accept(repo):
    repo.commit({LOG: changelog()})
    first, second = repo.create("First"), repo.create("Second")
    execute(repo, ADD_ENTRY)
    repo.commit({LOG: changelog("me")})

    repo.run("vc", "accept", second, "--gate", "true")
    assert changelog_on(repo, "main") == changelog("me", second)

    repo.run("vc", "accept", "--gate", "true")
    assert changelog_on(repo, "main") == changelog("me", second, first)


def test_a_landing_is_undone_although_a_later_entry_stands_beside_its_own(repo):
    repo.commit({LOG: changelog()})
    first, second = repo.create("First"), repo.create("Second")
    execute(repo, ADD_ENTRY)

    repo.run("vc", "undo", first, "--gate", "true")

    assert changelog_on(repo, "vc/landed") == changelog(second)


def test_an_entry_is_not_merged_into_a_version_released_meanwhile(repo):
    repo.commit({LOG: changelog()})
    issue = repo.create("First")
    execute(repo, ADD_ENTRY)
    repo.commit({LOG: changelog("me", version="1.1")})

    repo.run("vc", "accept", "--gate", "true", status=None)

    assert changelog_on(repo, "main") == changelog("me", version="1.1")
    assert endings(repo, issue) == [("failed", "conflict")]


def test_a_conflict_names_its_sides_and_what_the_other_change_was_for(repo):
    repo.commit({"src/tax rate.py": "TAX = 0\n"})
    first, second = repo.create("First complaint"), repo.create("Second")
    edit = "echo 'TAX = {}' > 'src/tax rate.py'"
    why = report("completed", "The law changed in May.", subject="Raise the tax")
    look = f"cat - src/* > {repo.scratch}/seen"
    stubborn = f"if [ $VC_PHASE = work ]; then {edit.format(7)}; else {look}; fi"

    agent = side_by_side(repo, f"{edit.format(20)}; {why}", stubborn)
    execute(repo, agent, workers=2, repairs=1)
    takeover = repo.run("vc", "takeover", second, "--gate", "true")

    marked = (
        "<<<<<<< theirs: already on the target\nTAX = 20\n=======\n"
        "TAX = 7\n>>>>>>> yours: the work on this issue\n"
    )
    seen = (repo.scratch / "seen").read_text()
    assert endings(repo, second) == [("failed", "conflict")]
    assert seen.endswith(marked)
    for told in (seen, takeover.stdout + takeover.stderr):
        assert all(it in told for it in ("The law changed", f"{first}: First complaint"))
    sandbox = Path(repo.vc("takeover", second, "--gate", "true")["path"])
    assert (sandbox / "src/tax rate.py").read_text() == marked
    refusal = repo.run("vc", "submit", second, "--gate", "true", status=1)
    assert "Resolve the conflict markers" in refusal.stderr


def test_held_entries_merge_as_they_are_approved_onto_a_shared_remote(repo):
    repo.commit({LOG: changelog()})
    hub = repo.scratch / "hub.git"
    repo.git("clone", "-q", "--bare", repo.path, hub)
    repo.git("remote", "add", "-f", "origin", hub)
    issues = repo.create("First"), repo.create("Second")
    execute(repo, ADD_ENTRY, land="review", remote="origin")

    for issue in issues:
        repo.run("vc", "approve", issue, "--gate", "true")

    assert repo.run("git", "-C", hub, "show", f"vc/landed:{LOG}").stdout == changelog(*issues)
