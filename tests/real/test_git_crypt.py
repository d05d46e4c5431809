"""A repository whose secrets the real git-crypt encrypts."""

import shutil

import pytest

from tests.support.executing import drain, endings

ENCRYPTED = b"\0GITCRYPT\0".hex()
SECRET = "dummy text; git-crypt shows no diff of a very short file\n"


@pytest.fixture(autouse=True)
def uses_git_crypt(repo):
    if not shutil.which("git-crypt", path=repo.env["PATH"]):
        pytest.skip("git-crypt is not installed")
    repo.run("git-crypt", "init")
    repo.commit(
        {".gitattributes": "*.vault filter=git-crypt diff=git-crypt\n", "old.vault": SECRET}
    )
    repo.create("One")


def start_of(repo, blob):
    return "".join(
        repo.run("sh", "-c", f"git cat-file blob {blob} | od -An -N10 -tx1").stdout.split()
    )


@pytest.mark.parametrize("confine", ["auto", "none"])
def test_the_agents_git_works_gates_see_clear_text_and_what_lands_is_encrypted(repo, confine):
    edit = "echo more >> old.vault; cp old.vault new.vault"
    agent = f"{edit}; git diff | grep -q +more && git add -A && git commit -qm Mine && touch worked"

    drain(repo, agent, "--confine", confine, gate="grep dummy old.vault && git status")

    assert "worked" in repo.git("ls-tree", "--name-only", "vc/landed")
    assert {start_of(repo, f"vc/landed:{it}.vault") for it in ("old", "new")} == {ENCRYPTED}


@pytest.mark.parametrize(
    "agent",
    ["rm .gitattributes; echo more >> old.vault", "git mv old.vault old.txt"],
    ids=["attribute removed", "file renamed"],
)
def test_a_secret_is_neither_landed_nor_saved_in_clear_text(repo, agent):
    done = drain(repo, agent, "--max-attempts", "1", "--repairs", "0")

    assert endings(repo) == [("failed", "rejected")]
    assert "must stay encrypted" in done.stdout + str(repo.runs())
    repo.git("grep", "dummy", *repo.git("rev-list", "--all").split(), status=1)


def test_a_locked_repository_is_named_and_takes_no_new_secret(repo):
    repo.run("git-crypt", "lock", "--force")

    done = drain(repo, "echo dummy > new.vault", "--max-attempts", "1", "--repairs", "0")

    assert "git-crypt is locked" in done.stdout + done.stderr
    assert endings(repo) == [("failed", "rejected")]
