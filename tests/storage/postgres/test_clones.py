"""Several clones, each with its own file, on one database."""

import json
import random
import shutil
from contextlib import chdir

import pytest

from storage.codec import compact
from storage.jsonl import clones, journal
from storage.location import VARIABLE
from storage.session import Session
from storage.tracker import changes, lookup
from storage.workspace import Workspace
from tests.support.lines import FILE, at, by_id, line


class Checkout:
    def __init__(self, bd, path):
        self.bd, self.path, self.file = bd, path, path / FILE

    def __call__(self, *arguments):
        with chdir(self.path):
            return self.bd(*arguments)

    def refusal(self, *arguments):
        with chdir(self.path):
            return self.bd.run(*arguments, status=1).err

    def show(self, name):
        return self("show", f"shop-{name}")[0]

    def export(self):
        self("export", "-o", FILE)
        return self.file.read_bytes()

    def in_file(self, name):
        return by_id(self.file.read_text())[f"shop-{name}"]

    def edit(self, name, **fields):
        """As in an editor, which leaves `updated_at` alone."""
        issues = {json.loads(it)["id"]: it for it in self.file.read_text().splitlines()}
        issues[f"shop-{name}"] = compact(self.in_file(name) | fields)
        self.file.write_text("".join(f"{it}\n" for it in issues.values()))


@pytest.fixture
def here(url, bd, repo):
    """The first clone, with two issues in an unsorted file that is committed."""
    repo.commit({FILE: line("m", labels=["old"]) + line("c")})
    bd("list")
    return Checkout(bd, repo.path)


@pytest.fixture
def clone(bd, repo):
    def make(name):
        repo.git("clone", "-q", ".", repo.scratch / name)
        return Checkout(bd, repo.scratch / name)

    return make


@pytest.fixture
def there(here, clone):
    (second := clone("there"))("list")
    return second


def test_a_change_reaches_another_file_at_its_next_export_and_not_on_a_read(here, there):
    before = there.file.read_bytes()

    here("close", "m")

    assert there.show("m")["status"] == "closed"
    assert there.file.read_bytes() == before
    assert there.export() == here.file.read_bytes() != before


def test_sync_commits_what_another_clone_changed(repo, here, there):
    here("close", "m")

    assert there("sync")["commit"]

    committed = repo.git("show", f"HEAD:{FILE}", cwd=there.path)
    assert by_id(committed)["shop-m"]["status"] == "closed"


@pytest.mark.parametrize("fields", [{}, {"updated_at": at(2)}], ids=["by hand", "pulled"])
def test_an_edit_in_a_stale_file_is_merged_against_what_that_file_had(here, there, fields):
    here("update", "m", "--notes", "from here", "--remove-label", "old")

    there.edit("m", design="from there", **fields)

    issue = there.show("m")
    assert (issue["notes"], issue["design"]) == ("from here", "from there")
    assert not issue.get("labels")
    assert not issue.get("comments")
    assert there.export() == here.export()


def test_two_clones_edit_one_line_by_hand(here, there):
    here.edit("m", notes="from here")
    there.edit("m", design="from there")

    here("list")
    there("list")
    there.edit("m", design="thought again")
    there("list")

    assert (here.show("m")["notes"], here.show("m")["design"]) == ("from here", "thought again")
    assert not here.show("m").get("comments")


@pytest.mark.parametrize("looks_first", [True, False])
def test_an_edit_on_a_pulled_line_does_not_bring_back_what_was_undone(here, there, looks_first):
    here("update", "m", "--claim")
    shutil.copy(here.file, there.file)
    here("update", "m", "--status", "open")

    if looks_first:
        there("list")
    there.edit("m", notes="Noted", **{"updated_at": "2099-01-01T00:00:00Z"} if looks_first else {})

    assert (there.show("m")["status"], there.show("m")["notes"]) == ("open", "Noted")


def test_an_edit_of_a_stale_line_counts_whichever_clone_sees_it_first(here, there):
    here("close", "m")
    there.edit("m", notes="Noted")
    shutil.copy(there.file, here.file)

    assert (here.show("m")["status"], here.show("m")["notes"]) == ("closed", "Noted")
    assert (there.show("m")["status"], there.show("m")["notes"]) == ("closed", "Noted")


@pytest.mark.parametrize("file", ["older", "never seen", "empty", "missing"])
def test_a_fresh_clone_sets_nothing_back_and_exports_the_same_bytes(here, clone, file):
    here("update", "m", "--title", "Newer", "--remove-label", "old")
    here("create", "Added", "--id", "shop-d")
    wanted = here.file.read_bytes()
    fresh = clone("fresh")
    if file == "never seen":
        fresh.file.write_text(line("m", updated_at="2024-01-01T00:00:00Z", notes="x") + line("c"))
        fresh.path.joinpath(".git").rename(fresh.path / "no-git")
    elif file == "empty":
        fresh.file.write_text("")
    elif file == "missing":
        fresh.file.unlink()

    assert fresh.show("m")["title"] == "Newer"
    assert fresh.export() == here.export() == wanted


def test_an_edit_made_before_a_clones_first_command_is_kept(here, clone):
    here("close", "m")
    fresh = clone("fresh")

    fresh.edit("m", notes="Noted")

    assert (fresh.show("m")["status"], fresh.show("m")["notes"]) == ("closed", "Noted")


@pytest.mark.parametrize("day", [2, 4])
def test_an_uncommitted_change_from_before_the_database_is_merged(url, bd, repo, clone, day):
    repo.commit({FILE: line("m")})
    late = clone("late")
    late.edit("m", notes="Noted", updated_at=at(day))
    repo.issue_file.write_text(line("m", day=3, design="Designed"))
    bd("list")

    assert (late.show("m")["design"], late.show("m")["notes"]) == ("Designed", "Noted")


def test_a_clone_from_before_the_database_pulls_and_edits_stale_lines(url, bd, repo, clone):
    repo.commit({FILE: line("m")})
    late = clone("late")
    repo.commit({FILE: line("m", day=2, assignee="ann")})
    repo.issue_file.write_text(line("m", day=3, design="Designed"))
    bd("list")

    late("list")
    repo.git("pull", "-q", cwd=late.path)
    late("list")
    late.edit("m", notes="Noted")

    issue = late.show("m")
    assert (issue["design"], issue["notes"]) == ("Designed", "Noted")
    assert not issue.get("assignee")
    assert not issue.get("comments")


def test_new_lines_go_to_the_same_places_one_by_one_or_all_at_once(here, there):
    for name in "zdanbe":
        here("create", name, "--id", f"shop-{name}")

    assert there.export() == here.file.read_bytes()


def test_two_issues_with_one_id_both_reach_every_file(here, there):
    here("create", "The younger", "--id", "shop-x")
    there.file.write_text(there.file.read_text() + line("x", title="The elder"))

    for checkout in (there, here):
        titles = {it["title"]: key for key, it in by_id(checkout.export().decode()).items()}
        assert titles.keys() == {"m", "c", "The elder", "The younger"}
        assert titles["The elder"] == "shop-x"


def test_an_import_in_one_clone_reaches_the_other(repo, here, there):
    repo.write({"in": line("m", day=2, title="Renamed") + line("n")})

    here("import", "in")

    assert there.export() == here.file.read_bytes()
    assert there.in_file("m")["title"] == "Renamed"


def test_a_memory_stays_in_its_own_file(here, there):
    here("remember", "Prices are in cents")

    assert b"cents" not in there.export()
    assert b"cents" in here.export()


def test_with_nothing_changed_a_flush_writes_nothing(repo, here, there):
    here("close", "m")
    there.export()
    session = repo.session()
    before = repo.sql("SELECT * FROM clones ORDER BY name"), here.file.stat()

    session.refresh()
    session.flush()

    assert repo.sql("SELECT * FROM clones ORDER BY name") == before[0]
    assert here.file.stat().st_ctime_ns == before[1].st_ctime_ns


def test_a_clone_that_stays_away_is_forgotten_and_may_come_back(repo, here, there):
    there.file.write_text(line("m", labels=["old"]))
    there("list")
    here("close", "m")
    age = max(clones.FORGOTTEN_AFTER, journal.KEPT_FOR) + 1
    repo.sql(f"UPDATE clones SET seen_at = seen_at - {age}, level_at = level_at - {age}")
    repo.sql(f"UPDATE past_lines SET changed_at = changed_at - {age}")

    here("close", "c")

    assert repo.sql("SELECT name FROM clones") == [(Workspace(here.file.parent).clone,)]
    assert repo.sql("SELECT * FROM agreed_lines") == []
    assert repo.sql("SELECT issue_id FROM past_lines") == [("shop-c",)]
    assert by_id(there.export().decode()) == by_id(here.file.read_text())
    assert there.in_file("m")["status"] == "closed"


def everything_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def unrelated(bd, repo, here):
    (path := repo.scratch / "garden").mkdir()
    repo.git("init", "-q", cwd=path)
    repo.git("commit", "-qm", "Plant", "--allow-empty", cwd=path)
    return Checkout(bd, path)


@pytest.mark.parametrize("used_before", [False, True])
def test_a_clone_of_another_tracker_is_refused(repo, here, unrelated, used_before):
    unrelated.file.parent.mkdir()
    unrelated.file.write_text(line("a", id="garden-1"))
    if used_before:
        repo.bd("list", cwd=unrelated.path, env={VARIABLE: ""})
    before = everything_in(unrelated.path), repo.sql("SELECT * FROM facts ORDER BY name")

    for command in ("list", "create Weed", "init", f"import {FILE}", "move-to-postgres"):
        refusal = unrelated.refusal(*command.split())
        assert "another tracker" in refusal
        assert "Unset it" in refusal

    assert (everything_in(unrelated.path), repo.sql("SELECT * FROM facts ORDER BY name")) == before
    assert len(here("list")) == 2


def test_init_in_an_unrelated_repository_is_refused_unless_it_names_the_prefix(unrelated):
    for flags in ((), ("--prefix", "garden")):
        assert "bd init --prefix shop" in unrelated.refusal("init", *flags)
    assert not unrelated.file.parent.exists()

    unrelated("init", "--prefix", "shop")

    assert by_id(unrelated.file.read_text()).keys() == {"shop-m", "shop-c"}


class Actor:
    """A clone for the random test, without the command line's cost."""

    def __init__(self, path, database, content):
        (path / ".beads").mkdir(exist_ok=True)
        self.checkout = Checkout(None, path)
        self.checkout.file.write_text(content)
        self.session = Session(Workspace(str(path / ".beads")), database)
        self.newest = {}
        self.look()

    def look(self):
        """Take in the file, and say which of its lines are the newest that it has had."""
        self.session.refresh()
        times = {it: lines["updated_at"] for it, lines in by_id(self.content()).items()}
        self.newest = {
            it: max(times.get(it, ""), self.newest.get(it, "")) for it in {*times, *self.newest}
        }
        return [it for it, time in times.items() if time == self.newest[it]]

    def content(self):
        return self.checkout.file.read_text()


@pytest.mark.parametrize("seed", range(2))
def test_whatever_three_clones_do_nothing_is_lost_and_they_converge(repo, database, seed):
    chance, start = random.Random(seed), line("m") + line("c")
    paths = [shutil.copytree(repo.path, repo.scratch / name) for name in "abc"]
    actors = [Actor(path, database, start) for path in paths]
    labels, removed = {"shop-m": set(), "shop-c": set()}, set()

    for step in range(60):
        actor, other = chance.sample(actors, 2)
        issue_id, label = chance.choice(sorted(labels)), f"label-{step}"
        deed = chance.choice(["add", "add", "remove", "create", "edit", "edit", "copy", "export"])
        if deed == "copy":
            shutil.copy(other.checkout.file, actor.checkout.file)
        elif deed == "export":
            actor.session.flush()
        elif deed == "edit" and issue_id in actor.look():
            name = issue_id.removeprefix("shop-")
            had = actor.checkout.in_file(name).get("labels", [])
            actor.checkout.edit(name, labels=[*had, label])
            labels[issue_id].add(label)
        elif deed != "edit":
            with actor.session.writing(export=chance.random() < 0.5) as db:
                issue = lookup.find(db, issue_id)
                if deed == "create":
                    new_id = f"shop-{chance.choice('adnz')}{step}"
                    labels[changes.create(db, label, actor="", issue_id=new_id).id] = set()
                elif deed == "add":
                    changes.relabel(db, issue, add=[label])
                    labels[issue_id].add(label)
                elif issue.labels:
                    removed.add(gone := chance.choice(issue.labels))
                    changes.relabel(db, issue, remove=[gone])
        actor.look()
        with actor.session.reading() as db:
            found = {it.id: set(it.labels) for it in lookup.find_all(db, labels).values()}
        assert found == {it: given - removed for it, given in labels.items()}, (step, deed)

    for actor in actors:
        actor.session.flush()
    assert len({actor.content() for actor in actors}) == 1
    exported = by_id(actors[0].content())
    assert {key: set(it.get("labels", ())) for key, it in exported.items()} == found
