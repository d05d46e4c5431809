"""`vc accept --sync` commits the issue file beside the code, and `--dry-run` foresees both."""

import pytest

from tests.support.executing import by_run
from tests.support.in_process import execute
from tests.support.lines import FILE, by_id

pytestmark = pytest.mark.usefixtures("users_shell")


def committed(repo, ref="main"):
    issues = by_id(repo.git("show", f"{ref}:{FILE}"))
    return {key: issue["status"] for key, issue in issues.items()}


def accept_as_foreseen(repo, *arguments):
    """Accept, and check that a dry run, which changed nothing, had said the same."""

    def state():
        return repo.git("for-each-ref"), repo.git("status", "-s"), repo.issue_file.read_bytes()

    def without_hashes(entries):
        return [entry | {"commit": None} for entry in entries]

    before = state()
    foreseen = repo.vc("accept", "--dry-run", *arguments)
    assert (state(), foreseen["would_refuse"]) == (before, None)
    done = repo.vc("accept", *arguments)
    assert without_hashes(foreseen["would_accept"]) == without_hashes(done["accepted"])
    assert without_hashes(foreseen["would_drop"]) == without_hashes(done["dropped"])
    assert without_hashes(foreseen["would_leave"]) == without_hashes(done["left"])
    if "--sync" in arguments:
        assert foreseen["would_sync"] == done["sync"] | {"commit": None}
    return done


def test_each_issue_is_committed_as_closed_with_its_code_and_no_sooner(repo):
    one, two, three = (repo.create(title) for title in ("One", "Two", "Three"))
    execute(repo, by_run(One="touch one", Two="touch two", Three="echo 3 > price"))
    repo.commit({"price": "mine\n"})
    repo.write({"staged": "", "README.md": "Edited\n"})
    repo.git("add", "staged")

    done = accept_as_foreseen(repo, one, "--sync")

    [dropped] = done["dropped"]
    assert (dropped["issue"], dropped["conflicts"]) == (three, ["price"])
    assert committed(repo) == {one: "closed", two: "open", three: "open"}
    assert (done["sync"]["left_out"], repo.show(two)["status"]) == ([two], "closed")
    shown = repo.git("show", "--name-only", "--format=%B").split("\n")
    assert list(filter(None, shown)) == [f"Mark {one} as closed", f"- {one}: One", FILE]
    assert repo.git("status", "-s", "-uno").split() == ["M", "README.md", "A", "staged"]
    assert repo.git("rev-parse", "vc/landed^") == done["sync"]["commit"]

    accept_as_foreseen(repo, "--sync")

    assert committed(repo) == {one: "closed", two: "closed", three: "open"}
    assert repo.git("rev-parse", "vc/landed") == repo.git("rev-parse", "main")


@pytest.mark.parametrize("given", [None, "chore: sync", "Sync\n\nRefs: 7\nSigned-off-by: Jo"])
def test_the_commit_of_the_issue_file_has_the_trailers_once(repo, given):
    repo.commit({"vc.toml": 'commit_trailers = ["Signed-off-by: Jo"]\n'})
    repo.create("One")

    accept_as_foreseen(repo, "--sync", *(["-m", given] if given else []))

    trailers = repo.git("log", "-1", "--format=%(trailers)").strip().split("\n")
    assert trailers == [*["Refs: 7"] * ("Refs" in str(given)), "Signed-off-by: Jo"]
