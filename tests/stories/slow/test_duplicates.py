"""An issue that repeats another closes with a link, and its work is never lost."""

import pytest

from tests.stories.test_supervisor import PROCEED, answer, supervised
from tests.support.executing import by_run, endings, report
from tests.support.in_process import execute

pytestmark = pytest.mark.usefixtures("users_shell")


def same_as(other):
    return report("already_done", "It won't do any harm", duplicate_of=other)


def links(repo, issue):
    return {it["id"]: it["dependency_type"] for it in repo.show(issue).get("dependencies", [])}


def landed_with_a_copy(repo):
    first, copy = repo.create("First"), repo.create("Copy")
    said = execute(repo, by_run(Copy=same_as(first)))
    assert f"Duplicate of {first}" in said
    return first, copy


def test_a_duplicate_closes_with_a_link_and_leaves_a_closed_original_alone(repo):
    first, copy = landed_with_a_copy(repo)

    assert endings(repo, copy) == [("already_done", None)]
    assert links(repo, copy) == {first: "duplicates"}
    assert repo.show(copy)["close_reason"].startswith(f"Duplicate of {first}")
    assert not repo.show(first).get("comments")


@pytest.mark.parametrize("how", ["field", "summary"])
def test_an_assessor_names_the_original(repo, how):
    first, copy = repo.create("First"), repo.create("Copy")
    repo.bd("close", first)
    naming = {"duplicate_of": first} if how == "field" else {"summary": f"Fixed by {first}."}

    phases = supervised(repo, assess=answer(PROCEED | {"verdict": "already_done"} | naming))

    assert (phases, links(repo, copy)) == (["assess"], {first: "duplicates"})


def test_an_open_original_takes_the_text_the_urgency_and_the_waiters(repo):
    first = repo.create("First", "-p", "4", "-l", "no-auto-claim")
    copy, waiter = repo.create("Copy", "-p", "1", "-d", "Also in TSV"), repo.create("Waiter")
    repo.bd("dep", "add", waiter, copy)

    execute(repo, same_as(first))

    original = repo.show(first)
    assert (repo.show(copy)["status"], links(repo, copy)) == ("closed", {first: "duplicates"})
    assert (original["priority"], "Also in TSV" in original["comments"][0]["text"]) == (1, True)
    assert (repo.runs(waiter), links(repo, waiter)[first]) == ([], "blocks")


def test_two_issues_do_not_close_as_duplicates_of_each_other(repo):
    one, two = repo.create("One"), repo.create("Two")

    execute(repo, by_run(One=same_as(two), Two=same_as(one)))

    assert endings(repo) == [("already_done", None), ("failed", "no_change")]
    assert repo.show(two)["status"] == "blocked"


def test_an_original_that_waits_was_turned_down_or_is_unknown(repo):
    needed, wanted, odd = map(repo.create, ("Needed", "Wanted", "Odd"))
    waiting, refused = repo.create("Waiting"), repo.create("Refused")
    repo.bd("dep", "add", waiting, needed)
    repo.bd("close", refused, "--reason", "Won't fix")

    execute(repo, by_run(Needed=same_as(waiting), Wanted=same_as(refused), Odd=same_as("#404")))

    assert endings(repo) == [("failed", "no_change"), ("held", "question"), ("already_done", None)]
    assert not any(links(repo, issue) for issue in (needed, wanted, odd))


@pytest.mark.parametrize("how", ["undone", "dropped", "revised"])
def test_a_duplicate_opens_again_when_the_landing_that_settled_it_goes(repo, how):
    first, copy = landed_with_a_copy(repo)

    if how == "undone":
        repo.run("vc", "undo", first, "--gate", "true")
    elif how == "revised":
        repo.run("vc", "revise", first, "-m", "Do less")
    else:
        repo.commit({f"{first}.txt": "Mine\n"})
        repo.run("vc", "accept", "--gate", "true", status=None)

    assert (repo.show(copy)["status"], links(repo, copy)) == ("open", {first: "blocks"})


def test_a_reopened_duplicate_that_lands_loses_its_link(repo):
    _, copy = landed_with_a_copy(repo)
    repo.bd("reopen", copy)

    execute(repo)

    assert (endings(repo, copy)[-1], links(repo, copy)) == (("landed", None), {})
