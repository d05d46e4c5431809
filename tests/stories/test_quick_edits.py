"""Git reads a fresh checkout no second time, yet sees an edit of the very same second."""

import os
from itertools import count

import pytest

from executor.sandbox.index_time import SMALL_INDEX_BYTES
from executor.sandbox.lifecycle import open_sandbox
from tests.support.in_process import open_context

pytestmark = pytest.mark.usefixtures("users_shell")


@pytest.fixture
def fresh(repo):
    """Return a maker of sandboxes whose index is not small."""
    files = {f"{n}{'x' * 200}": "" for n in range(SMALL_INDEX_BYTES // 200)}
    repo.commit(files | {"one": "old", "two": "old"})
    project, tip = open_context(repo)[0].project, repo.git("rev-parse", "HEAD")
    names = (f"fresh-{n}" for n in count())
    return lambda: open_sandbox(project, next(names), tip, None)


def edit_unseen(file):
    """Keep the size and the mtime. Return whether the ctime stayed in its second, too."""
    before = file.stat()
    file.write_text("new")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    return file.stat().st_ctime_ns // 10**9 == before.st_ctime_ns // 10**9


@pytest.mark.parametrize("after_a_reset", [False, True])
def test_an_edit_in_the_second_of_the_checkout_is_staged_and_undone(repo, fresh, after_a_reset):
    for _ in range(5):  # it holds in any second, but one without a tick is the hard case
        with fresh() as sandbox:
            if after_a_reset:
                sandbox.worktree.reset(sandbox.made_from)
            was_hard = edit_unseen(sandbox.path / "two")
            tree = sandbox.worktree.snapshot()
            sandbox.worktree.reset(sandbox.made_from)

            assert repo.git("show", f"{tree}:two") == "new"
            assert (sandbox.path / "two").read_text() == "old"
        if was_hard:
            break


def test_an_edit_just_after_staging_is_undone(fresh):
    with fresh() as sandbox:
        tree = sandbox.worktree.snapshot()
        edit_unseen(sandbox.path / "two")
        sandbox.worktree.fill(tree)

        assert (sandbox.path / "two").read_text() == "old"


def test_untouched_files_are_not_read_again(repo, request):
    reads = repo.scratch / "reads"
    repo.commit({".gitattributes": "two filter=counted\n"})
    fresh = request.getfixturevalue("fresh")
    repo.git("config", "filter.counted.clean", f"touch {reads}; cat")
    with fresh() as sandbox:
        if not (sandbox.path / "two").stat().st_ctime_ns % 10**9:
            pytest.skip("this file system keeps whole seconds")
        (sandbox.path / "new").touch()
        sandbox.worktree.fill(sandbox.worktree.snapshot())

    assert not reads.exists()
