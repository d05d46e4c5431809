"""A checkout in which a person uses git, `bd` and an editor."""

import json
from contextlib import chdir

from storage.codec import compact
from storage.session import Session
from storage.workspace import find_workspace
from tests.support.lines import FILE, by_id


class Checkout:
    def __init__(self, bd, repo, path=None):
        self._bd, self._repo, self.path = bd, repo, path or repo.path
        self.file = self.path / FILE

    def bd(self, *arguments):
        with chdir(self.path):
            return self._bd(*arguments)

    def session(self):
        return Session(find_workspace(str(self.path)))

    def git(self, *arguments, **options):
        return self._repo.git(*arguments, cwd=self.path, **options)

    def tries(self, *arguments):
        return self._repo.run("git", *arguments, cwd=self.path, status=None).returncode == 0

    def commit(self, *bd_arguments):
        if bd_arguments:
            self.bd(*bd_arguments)
        self.git("commit", "-qam", "Edit the issues")

    def clone(self, name, *options):
        self.git("clone", "-q", *options, f"file://{self.path}", self._repo.scratch / name)
        other = Checkout(self._bd, self._repo, self._repo.scratch / name)
        other.bd("list")
        return other

    def show(self, name="a"):
        return self.bd("show", f"shop-{name}")[0]

    def comments(self, name="a"):
        return "\n".join(comment["text"] for comment in self.show(name).get("comments", ()))

    def in_file(self, name="a"):
        return by_id(self.file.read_text())[f"shop-{name}"]

    def edit(self, name="a", **fields):
        """Edit an issue's line by hand, which leaves `updated_at` and the other lines alone."""
        lines = {json.loads(it)["id"]: it for it in self.file.read_text().splitlines()}
        lines[f"shop-{name}"] = compact(self.in_file(name) | fields)
        self.file.write_text("".join(f"{it}\n" for it in lines.values()))
