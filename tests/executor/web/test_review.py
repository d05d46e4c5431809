"""The list of what waits, and diffs laid out for reading."""

import random

import pytest

from executor.reports import changes
from executor.reports.syntax import coloured
from tests.executor.web.dashboard import Dashboard
from tests.stories.test_sure import record
from tests.support.executing import WRITE_A_FILE, by_run, drain

POEM = "".join(f"line {number}\n" for number in range(1, 31))


def files_of(repo, query=""):
    found = Dashboard(repo).get(f"changes/{repo.git('rev-parse', 'HEAD')}{query}")
    return {it["path"]: it for it in found["files"]}


def changed(file):
    lines = (it for it in file["lines"] if it["sign"] != " ")
    return [it["sign"] + "".join(text for _, text in it["pieces"]) for it in lines]


def test_each_commit_is_a_row_and_the_doubtful_come_first(repo):
    repo.commit({"vc.toml": '[[gates]]\nname = "tests"\nrun = "true"\n'})
    sure, doubtful, held = map(repo.create, ("One", "Two", "Rig"))
    drain(repo, by_run(One=WRITE_A_FILE, Two=WRITE_A_FILE, Rig="echo '#' >> vc.toml"), gate=None)
    record(repo, doubtful, "unpinned", "no test pins it")

    items = Dashboard(repo).get("review")["items"]

    assert [it["issue"] for it in items] == [held, doubtful, sure]
    assert [(it["kind"], it["can_undo"]) for it in items] == [
        ("held", False),
        ("landing", True),
        ("landing", True),
    ]
    assert all(it["diffstat"]["files"] == 1 and it["message"] for it in items)
    assert [it["gate"] for it in items[2]["gates"]] == ["tests"]


def test_every_kind_of_change_is_named_and_numbered(repo):
    repo.commit({"old.txt": POEM, "run": "true\n", "link": "-- a\n", "dos.txt": "a\n"})
    repo.git("mv", "old.txt", "né [w].txt")
    (repo.path / "run").chmod(0o755)
    (repo.path / "link").unlink()
    (repo.path / "link").symlink_to("run")
    (repo.path / "logo.png").write_bytes(b"\x89PNG\0\xff")
    (repo.path / "dos.txt").write_bytes(b"a\r\n")
    repo.git("add", "-A")
    repo.commit({"né [w].txt": POEM.replace("line 9\n", "\u202enine\n"), "a.py": '"""\nif\n"""\n'})

    files = files_of(repo)

    moved = files["né [w].txt"]
    assert (moved["old_path"], changed(moved)) == ("old.txt", ["-line 9", "+\ufffdnine"])
    assert [it["new"] for it in moved["lines"] if it["new"]] == list(range(1, 31))
    assert (files["logo.png"]["binary"], files["logo.png"]["lines"]) == (True, [])
    assert files["run"]["modes"] == ["100644", "100755"]
    assert changed(files["link"])[:2] == ["--- a", "+run"]
    assert changed(files["dos.txt"]) == ["-a", "+a␍"]
    assert files["a.py"]["lines"][1]["pieces"] == [["string", "if"]]


def test_a_huge_file_comes_on_request_and_says_that_it_is_cut(repo):
    repo.commit({"huge.txt": "x\n" * (changes.MOST_LINES + 1), "small.txt": "y\n"})

    files = files_of(repo)
    [huge] = files_of(repo, "?path=huge.txt").values()

    assert (files["huge.txt"]["lines"], changed(files["small.txt"])) == (None, ["+y"])
    assert (len(huge["lines"]), huge["cut"]) == (changes.MOST_LINES, True)


def test_only_a_commit_of_this_clone_has_changes(repo):
    dashboard = Dashboard(repo)
    assert "no commit" in dashboard.get(f"changes/{'a' * 40}", 400)["error"]
    dashboard.get("changes/--all", 422)


@pytest.mark.parametrize("path", ["a.py", "a.md", "a.html", "Makefile", "a.yaml", "a.rb", "a"])
def test_colours_never_change_the_text(path):
    chance = random.Random(path)
    words = ['"""', "'", "<b>", "```py", "#", " ", "\t", "if", "é", "\\", "<<A", "a:", "\ufeff"]
    for _ in range(40):
        lines = ["".join(chance.choices(words, k=chance.randrange(5))) for _ in range(6)]
        assert ["".join(text for _, text in it) for it in coloured(path, lines)] == lines
