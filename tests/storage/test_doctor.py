import json

import pytest

from tests.support.lines import FILE, at, by_id, edge, line


def problems(bd, status=0):
    checks = json.loads(bd.run("doctor", "--json", status=status).out)["checks"]
    return {check["name"]: check["subjects"] for check in checks if check["status"] != "ok"}


def test_a_healthy_tracker_is_left_as_it_is(bd, repo):
    repo.write({FILE: (content := line("b") + "\n" + line("a"))})

    assert "checks pass" in bd.run("doctor", "--check=validate", "--fix", "--yes").out
    assert repo.issue_file.read_text() == content


def test_conflicts_are_merged_even_inside_each_other(bd, repo):
    inner = f"<<<<<<< 1\n{line('a', 2, notes='x')}=======\n{line('a', 3, design='y')}>>>>>>> 2\n"
    repo.write({FILE: f"<<<<<<< HEAD\n{inner}=======\n{line('b')}>>>>>>> side\n{line('c')}"})
    assert "bd doctor --fix" in bd.run("list", status=1).err
    assert problems(bd, status=1)["conflict-markers"][0] == "line 1"

    assert bd("doctor", "--fix")["fixed"] == ["conflict-markers"]

    assert list(by_id(repo.issue_file.read_text())) == ["shop-a", "shop-b", "shop-c"]
    assert (bd.show("a")["notes"], bd.show("a")["design"]) == ("x", "y")


@pytest.mark.parametrize("bad", ["{oops\n", "<<<<<<< never closed\n"])
def test_what_cannot_be_read_is_named_and_left_alone(bd, repo, bad):
    repo.write({FILE: (content := line("a") + bad + line("a", 2))})

    assert "line 2" in bd.run("doctor", status=1).out
    assert "line 2" in bd.run("doctor", "--fix", status=1).err
    assert repo.issue_file.read_text() == content


def test_of_a_repeated_id_the_last_line_counts_and_the_fix_loses_nothing(bd, repo):
    repo.write({FILE: line("a", 3, notes="First") + line("a", 2, notes="Last")})
    assert problems(bd) == {"repeated-ids": ["shop-a"]}
    assert bd.show("a")["notes"] == "Last"

    bd("doctor", "--fix")

    issue = bd.show("a")
    assert (issue["notes"], issue["comments"][0]["text"].split("\n")[1]) == ("Last", "notes: First")
    assert problems(bd) == {}


def test_damage_is_fixed_but_links_are_left_to_a_person(bd, repo):
    damaged = line("a", status="closed", dependencies=[edge("gone")])
    cycle = line("b", dependencies=[edge("c")]) + line("c", dependencies=[edge("b")])
    repo.write({FILE: damaged + cycle, ".git/info/attributes": ""})
    bd("create", "Waiting", "--no-auto-flush")
    repo.sql("UPDATE issues SET priority = 4 WHERE id = 'shop-b'")

    fixed = bd("doctor", "--fix")["fixed"]

    assert fixed == ["merge-driver", "damaged-lines", "unexported", "index"]
    assert problems(bd) == {
        "missing-targets": ["shop-a → shop-gone"],
        "cycles": ["shop-c → shop-b → shop-c"],
    }


def test_the_doctor_finds_the_links_that_the_other_commands_find(bd, repo):
    def circle(one, other, kind, **fields):
        pairs = ((one, other), (other, one))
        return "".join(line(it, dependencies=[edge(to, kind)], **fields) for it, to in pairs)

    to_a_tombstone = line("a", dependencies=[edge("b")]) + line("b", status="tombstone")
    finished = circle("e", "f", "blocks", status="closed", closed_at=at(1))
    repo.write({FILE: to_a_tombstone + circle("c", "d", "parent-child") + finished})

    assert problems(bd) == {
        "missing-targets": ["shop-a → shop-b"],
        "cycles": ["shop-d → shop-c → shop-d"],
    }


def test_old_deletions_become_tombstones_unless_the_issue_changed_since(bd, repo):
    records = [json.dumps({"id": f"shop-{name}", "ts": at(2), "by": "me"}) for name in "abc"]
    repo.write({FILE: line("a") + line("b", 3), ".beads/deletions.jsonl": "\n".join(records)})

    bd("doctor", "--fix")

    assert bd.ids("list") == ["shop-b"]
    assert by_id(repo.issue_file.read_text())["shop-a"]["deleted_by"] == "me"


def test_only_trial_issues_are_pollution_and_cleaning_takes_a_yes(bd, repo):
    titles = {"a": "Test issue 3", "b": "Test the checkout"}
    lines = [line(name, title=title) for name, title in titles.items()]
    repo.write({FILE: "".join(lines) + line("c", title="Debug", description="Why it hangs")})

    assert bd("doctor", "--check=pollution")["issues"] == [{"id": "shop-a", "title": titles["a"]}]
    assert "--yes" in bd.run("doctor", "--check=pollution", "--clean", status=1).err
    assert bd("doctor", "--check=pollution", "--clean", "--yes")["polluted_count"] == 1
    assert bd.ids("list") == ["shop-b", "shop-c"]
