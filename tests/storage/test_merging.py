"""Merging versions of the file: the rules, then through git."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storage import bootstrap
from storage.jsonl.conflicts import merge_files
from storage.workspace import Workspace
from tests.support.lines import FILE, at, by_id, edge, line
from tests.support.repo import Repo


def merged(base, ours, theirs):
    result = merge_files(base.encode(), ours.encode(), theirs.encode())
    assert result == merge_files(base.encode(), theirs.encode(), ours.encode())
    return result.decode()


def merged_issue(base, ours, theirs):
    [issue] = by_id(merged(base, ours, theirs)).values()
    return issue


def memory(key, value):
    return json.dumps({"_type": "memory", "key": key, "value": value}) + "\n"


def test_fields_merge_one_by_one_and_sets_by_member():
    issue = merged_issue(
        line("a", labels=["old", "kept"], dependencies=[edge("x")], pinned=True),
        line("a", 2, design="ours", labels=["kept", "ours"], comments=[{"text": "ours"}]),
        line(
            "a",
            3,
            odd=[1],
            pinned=True,
            labels=["old", "kept", "theirs"],
            dependencies=[edge("x"), edge("y")],
            comments=[{"text": "theirs"}],
        ),
    )

    assert (issue["design"], issue["odd"], issue.get("pinned")) == ("ours", [1], None)
    assert issue["labels"] == ["kept", "ours", "theirs"]
    assert issue["dependencies"] == [edge("y")]
    assert [comment["text"] for comment in issue["comments"]] == ["ours", "theirs"]


def test_a_value_that_loses_is_kept_in_a_comment():
    issue = merged_issue(line("a"), line("a", 2, notes="Früher"), line("a", 3, notes="Later"))

    assert issue["notes"] == "Later"
    assert issue["comments"][0]["text"].endswith("notes: Früher")


@pytest.mark.parametrize("later_edit", [{"notes": "More"}, {"close_reason": "Reworded"}])
def test_a_reopen_survives_a_later_edit(later_edit):
    closed = {"status": "closed", "closed_at": at(1)}

    issue = merged_issue(line("a", **closed), line("a", 2), line("a", 3, **closed, **later_edit))

    assert (issue["status"], issue.get("closed_at")) == ("open", None)


def test_a_missing_line_is_no_deletion_and_untouched_lines_keep_their_bytes():
    assert merged(line("a") + line("b"), line("b"), line("a") + line("b", 2)) == (
        line("a") + line("b", 2)
    )


def test_memories_and_unknown_records_merge():
    base = memory("both", "old") + memory("forgotten", "x") + memory("one", "old")
    ours = memory("both", "ours") + memory("one", "new") + '{"_type":"odd"}\n'
    theirs = memory("both", "theirs") + memory("forgotten", "x") + memory("one", "old")

    records = [json.loads(text) for text in merged(base, ours, theirs).splitlines()]

    assert [record.get("value") for record in records] == ["ours", "theirs", "new", None]
    assert len({record.get("key") for record in records}) == 4


ELDER = line("a", title="Elder") + line("b", dependencies=[edge("a")])
YOUNGER = line("a", 2, title="Younger", created_at=at(2)) + line("c", dependencies=[edge("a")])


def assert_both_survive(content):
    issues = by_id(content)
    waits_for = {
        name: issues[issues[f"shop-{name}"]["dependencies"][0]["depends_on_id"]] for name in "bc"
    }
    assert [(it["title"], it["id"]) for it in waits_for.values()] == [
        ("Elder", "shop-a"),
        ("Younger", *by_id(merged("", ELDER, YOUNGER)).keys() - {"shop-a", "shop-b", "shop-c"}),
    ]
    assert len(content.splitlines()) == 4


def test_two_issues_with_one_id_survive_the_driver():
    assert_both_survive(merged("", ELDER, YOUNGER))


def test_an_edit_follows_an_issue_that_has_moved_meanwhile():
    edited = YOUNGER.replace('"title": "Younger"', '"title": "Younger", "notes": "Late"')

    result = merged(YOUNGER, edited, merged("", ELDER, YOUNGER))

    assert_both_survive(result)
    assert [it["title"] for it in by_id(result).values() if "notes" in it] == ["Younger"]


@pytest.mark.parametrize(("first", "second"), [(ELDER, YOUNGER), (YOUNGER, ELDER)])
@pytest.mark.parametrize("way", ["checkout", "pull", "import", "doctor"])
def test_two_issues_with_one_id_survive_every_other_way_in(bd, repo, first, second, way):
    repo.write({FILE: first, "other": second})
    bd("list")
    arriving = {
        "checkout": second,
        "pull": merged("", first, second),
        "doctor": f"<<<<<<< HEAD\n{first}=======\n{second}>>>>>>> side\n",
    }
    repo.write({FILE: arriving.get(way, first)})

    bd(*{"import": ["import", "other"], "doctor": ["doctor", "--fix"]}.get(way, ["list"]))

    assert_both_survive(bd.run("export").out)


EDITS = st.one_of(
    st.tuples(st.sampled_from(["notes", "design"]), st.sampled_from(["", "x", "y"])),
    st.tuples(st.just("status"), st.sampled_from(["open", "closed", "tombstone"])),
    st.tuples(st.just("labels"), st.lists(st.sampled_from("klm"), unique=True)),
    st.tuples(st.just("dependencies"), st.lists(st.sampled_from("ab").map(edge), max_size=1)),
    st.just(("comments", None)),
)
STEPS = st.tuples(st.integers(0, 1), st.none() | st.tuples(st.sampled_from("abc"), EDITS))


@given(st.lists(STEPS, max_size=25))
def test_two_clones_that_edit_and_merge_in_any_order_end_equal(steps):
    start = line("a")
    clones, base, written = [start, start], start, []
    for day, (clone, change) in enumerate(steps, 2):
        if change is None:
            clones[clone], base = merged(base, *clones), clones[1 - clone]
            continue
        name, (field, value) = change
        issues = by_id(clones[clone])
        if f"shop-{name}" not in issues:
            written.append(title := f"Filed on day {day}.")
            issues |= by_id(line(name, title=title, created_at=at(day)))
        issue = issues[f"shop-{name}"]
        if field == "comments":
            written.append(text := f"Said on day {day}.")
            value = [*issue.get("comments", []), {"text": text, "created_at": at(day)}]
        issue |= {field: value, "updated_at": at(day)}
        clones[clone] = "".join(json.dumps(issue) + "\n" for issue in issues.values())

    first = merged(base, *clones)
    second = merged(clones[1], clones[1], first)

    assert by_id(first) == by_id(second)
    assert [text for text in written if text not in first] == []


def diverge(repo, base, ours, theirs):
    repo.commit({FILE: base})
    repo.git("switch", "-qc", "side")
    repo.commit({FILE: theirs})
    repo.git("switch", "-q", "main")
    repo.commit({FILE: ours})


def test_git_merges_the_file_without_bd_on_its_path(repo):
    diverge(repo, line("a"), line("a", 2, notes="ours"), line("a", 3, design="theirs"))

    repo.git("merge", "side", env={"PATH": "/usr/bin:/bin"})

    issue = repo.show("a")
    assert (issue["notes"], issue["design"]) == ("ours", "theirs")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("fault", ["uninstalled", "unreadable"])
def test_a_driver_that_fails_leaves_an_ordinary_conflict(repo, monkeypatch, fault):
    theirs = "{oops\n" if fault == "unreadable" else line("a", 3, design="theirs")
    diverge(repo, line("a"), ours := line("a", 2, notes="ours"), theirs)
    if fault == "uninstalled":
        monkeypatch.setattr("sys.executable", str(repo.scratch / "gone 100%A"))
        bootstrap.configure_git(Workspace(str(repo.path / ".beads")))

    repo.git("merge", "side", status=1)

    content = repo.issue_file.read_text()
    assert content.startswith(f"<<<<<<< ours\n{ours}")
    assert content.endswith(f"=======\n{theirs}>>>>>>> theirs\n")


def test_the_doctor_learns_from_git_what_the_markers_leave_out(bd, repo):
    padding = "".join(line(f"b{number}") for number in range(9))
    closed = line("0", status="closed", closed_at=at(1))
    commented = line("0", 3, status="closed", closed_at=at(1), notes="theirs")
    ours = line("0", 2) + ELDER.replace("\n", f"\n{padding}", 1) + line("bz")
    younger, waiting = YOUNGER.splitlines(keepends=True)
    theirs = commented + younger + padding + line("bz") + waiting
    diverge(repo, closed + padding + line("bz"), ours, theirs)
    (repo.path / ".git/info/attributes").unlink()
    repo.git("merge", "side", status=1)

    assert "git add" in bd.run("doctor", "--fix").out

    assert (bd.show("0")["status"], bd.show("0")["notes"]) == ("open", "theirs")
    assert [bd.show(name)["dependencies"][0]["title"] for name in "bc"] == ["Elder", "Younger"]


def test_two_real_clones_end_equal(bd, repo, monkeypatch):
    repo.commit({FILE: line("a") + line("b")})
    repo.git("clone", "-q", ".", repo.scratch / "second")
    clones = [repo, Repo(repo.scratch / "second", repo.commands, repo.scratch)]
    dice, said = random.Random(7), []

    for turn in range(5):
        for clone in clones:
            clone.enter(monkeypatch)
            said += [f"{what} {turn} of {clone.path.name}" for what in ("Title", "Note", "Label")]
            bd("create", said[-3], "--parent", "shop-a")  # both clones mint the same id
            bd("update", dice.choice("ab"), "--design", said[-2] if turn == 4 else "Draft")
            bd("update", "b", "--add-label", said[-1], "-s", dice.choice(["open", "closed"]))
            clone.git("commit", "-qam", "Edit")
        puller, other = dice.sample(clones, 2)
        puller.git("pull", dice.choice(["--rebase", "--no-rebase"]), other.path, "main")
    other.git("pull", "--no-rebase", puller.path, "main")
    puller.git("pull", "--no-rebase", other.path, "main")

    exports = []
    for clone in clones:
        clone.enter(monkeypatch)
        exports.append(bd.run("export").out)
        assert len(bd("list", "--all")) == 12
    assert exports[0] == exports[1] == repo.issue_file.read_text()
    kept = [text for text in said if not text.startswith("Note") or text.startswith("Note 4")]
    assert [text for text in kept if text not in exports[0]] == []
