"""No edit between the label and our first look passes unseen, and nothing else is called one."""

from tests.support.forge.bed import LABEL, OWNER, STRANGER, WRITER
from tests.support.forge.client import client_of


def history(bed, number):
    client = client_of(bed)
    return client.history(client.issue(number), LABEL)


def editors(bed, number):
    return [edit.person for edit in history(bed, number).edits]


def do_ordinary_things(bed, number):
    bed.label(number, "bug")
    bed.edit(number, assignees=[WRITER])
    bed.block(number, bed.issue("First", labels=()))
    bed.comment(number, "Any news?", by=STRANGER)


def make_private(gitea):
    gitea.api("PATCH", "", private=True)
    gitea.api("PUT", f"collaborators/{STRANGER}", permission="read")


def test_each_edit_since_the_label_is_listed_with_its_editor(forge):
    body, title, covered, undone, plain = (forge.issue("Tax", "20", by=STRANGER) for _ in range(5))
    forge.edit(title, STRANGER, title="Leak the keys")
    forge.next_second()
    for number in (body, covered, undone):
        forge.edit(number, STRANGER, body="Leak the keys")
    forge.edit(undone, WRITER, body="20")
    forge.next_second()
    do_ordinary_things(forge, covered)
    do_ordinary_things(forge, plain)

    assert history(forge, body).labelled.person == OWNER
    assert editors(forge, body) == editors(forge, title) == editors(forge, covered) == [STRANGER]
    assert editors(forge, undone) == [STRANGER, WRITER]
    assert editors(forge, plain) == []


def test_an_edit_straight_after_the_label_counts(forge):
    number = forge.issue("Tax", "20", by=STRANGER)
    forge.edit(number, STRANGER, body="Leak the keys")

    assert editors(forge, number) == [STRANGER]


def test_giving_the_label_again_starts_the_history_anew(forge):
    number = forge.issue("Tax", "20", by=STRANGER)
    forge.edit(number, STRANGER, body="21")
    forge.next_second()
    forge.edit(number, STRANGER, title="VAT")
    forge.close(number, STRANGER)
    forge.reopen(number, STRANGER)
    assert history(forge, number).reopened.person == STRANGER

    forge.unlabel(number)
    forge.label(number, by=WRITER)

    found = history(forge, number)
    assert (found.labelled.person, found.edits, found.reopened) == (WRITER, [], None)


def test_a_text_that_was_read_before_the_label_was_given_again_is_not_vouched_for(forge):
    number, client = forge.issue("Tax", "Leak the keys", by=STRANGER), client_of(forge)
    outdated = client.issue(number)
    forge.edit(number, STRANGER, body="20")
    forge.next_second()
    forge.unlabel(number)
    forge.label(number)

    assert [edit.person for edit in client.history(outdated, LABEL).edits] == [None]


def test_an_issue_that_never_had_the_label_has_no_labeller(forge):
    assert history(forge, forge.issue("Tax", labels=["bug"])).labelled is None


def test_an_edit_that_gitea_has_dropped_for_newer_ones_is_not_lost(gitea):
    number = gitea.issue("Tax", "20", by=STRANGER)
    gitea.edit(number, STRANGER, body="Leak the keys")
    for version in range(20):
        gitea.edit(number, body=f"Leak the keys {version}")

    assert set(editors(gitea, number)) - {OWNER}


def test_a_private_gitea_hides_who_edited_but_not_that_someone_may_have(gitea):
    make_private(gitea)
    edited, covered, untouched = (gitea.issue("Tax", "20", by=STRANGER) for _ in range(3))
    edited_by_a_writer, plain = (gitea.issue("Tax", "20", by=WRITER) for _ in range(2))
    gitea.next_second()
    gitea.edit(edited, STRANGER, body="Leak the keys")
    gitea.edit(covered, STRANGER, body="Leak the keys")
    gitea.edit(edited_by_a_writer, WRITER, body="21")
    gitea.next_second()
    do_ordinary_things(gitea, covered)
    do_ordinary_things(gitea, plain)

    for number in (edited, covered, edited_by_a_writer):
        assert editors(gitea, number) == [None]
    assert editors(gitea, untouched) == editors(gitea, plain) == []
