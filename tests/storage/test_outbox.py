"""The outbox holds wanted states, on either database."""

from storage import times
from storage.ledger.forge import outbox
from storage.ledger.forge.outbox import Entry, Kind


def test_only_a_change_is_due_again(session):
    with session.writing() as db:
        outbox.put(db, "a", 1, "Taken")
        [taken] = outbox.due(db)
        outbox.put(db, "a", 1, "Working")
        outbox.mark_sent(db, taken)
        [working] = outbox.due(db)
        assert working == Entry("a", 1, "Working", Kind.COMMENT)

        outbox.mark_sent(db, working)
        outbox.put(db, "a", 1, "Working")

        assert (outbox.due(db), outbox.unsent(db)) == ([], 0)


def test_placeholders_go_last_and_a_refused_entry_waits(session):
    with session.writing() as db:
        outbox.put(db, "a", 1, "Taken", Kind.PLACEHOLDER)
        outbox.put(db, "b", None, "shop-b", Kind.ISSUE)
        outbox.put(db, "c", 3, "Parked", Kind.NOTICE)
        to_file, parked, taken = outbox.due(db)

        outbox.mark_refused(db, parked, "Locked", times.now() * 2)
        outbox.mark_sent(db, to_file._replace(number=7))

        assert (outbox.due(db), outbox.unsent(db)) == ([taken], 2)
        assert (taken.key, outbox.filed(db)) == ("a", {"shop-b": 7})
