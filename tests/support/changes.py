"""Make a change out of two sets of files, with no checkout."""

from executor.landing.guard import Change
from storage.git import Git


def change_between(repo, old, edits):
    """`edits` has the new text of each changed file, or None to delete it."""
    git = Git(repo.path, repo.env)
    git(
        "fast-import", "--quiet", "--force", stdin=_commit("old", old) + _commit("new", old | edits)
    )
    return Change(git, "old", "new")


def _commit(branch, files):
    head = f"commit refs/heads/{branch}\ncommitter A <a@example.com> 0 +0000\ndata 0\n"
    return head + "".join(
        f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n"
        for path, text in files.items()
        if text is not None
    )
