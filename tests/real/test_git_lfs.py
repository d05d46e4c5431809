"""A repository that keeps files in the real Git LFS."""

import shutil

import pytest

from tests.support.executing import drain
from tests.support.rehearsing import GATE, open_shop, price, rehearse, verdicts

POINTER = "version https://git-lfs"


@pytest.fixture(autouse=True)
def uses_lfs(repo):
    if not shutil.which("git-lfs", path=repo.env["PATH"]):
        pytest.skip("git-lfs is not installed")
    repo.git("lfs", "install", "--local")
    repo.commit({".gitattributes": "*.bin filter=lfs -text\n", "old.bin": "content\n"})
    repo.create("One")


def test_gates_see_the_content_a_pointer_lands_and_accepting_brings_the_content(repo):
    agent = "cat old.bin old.bin > new.bin; git status --short"

    drain(repo, agent, "--auto-accept", gate="! grep -L content *.bin | grep .")

    assert repo.git("show", "main:new.bin").startswith(POINTER)
    assert (repo.path / "new.bin").read_text() == "content\n" * 2
    repo.git("lfs", "fsck")


def test_without_content_a_sandbox_has_pointers_and_new_files_still_go_to_lfs(repo):
    repo.write({"vc.toml": "[sandbox]\nlfs = false\n"})

    drain(repo, "cp old.bin seen; echo new > new.bin")

    assert repo.git("diff", "--name-only", "main", "vc/landed").split() == ["new.bin", "seen"]
    assert repo.git("show", "vc/landed:seen").startswith(POINTER)
    assert repo.git("show", "vc/landed:new.bin").startswith(POINTER)


def test_a_rehearsal_has_the_content(repo):
    open_shop(repo)
    price(repo, "tea", 3)

    found = rehearse(repo, gate=f"grep -q content old.bin && {GATE}")

    assert verdicts(found) == ["right"]
