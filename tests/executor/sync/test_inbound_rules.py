"""What a forge's labels mean, and whose word hands an issue over."""

from dataclasses import replace

import pytest

from executor.forge.model import Action, ForgeIssue, History
from executor.sync.inbound.fields import TEXT, fields_of, text_digest
from executor.sync.inbound.trust import objection_to
from storage.ledger.forge.mirrors import Hold, Mirror

ISSUE = ForgeIssue(7, "https://example.com/o/r/issues/7", "Add tax", "20%", "sam", [], True, 9)
OWNER, WRITER, STRANGER, NOBODY = (Action(it, 5) for it in ("olive", "walter", "sam", None))


@pytest.mark.parametrize(
    ("labels", "priority", "kind"),
    [
        (["P0", "bug"], 0, "bug"),
        (["Priority/High", "Kind/Feature"], 1, "feature"),
        (["priority: 3", "type: documentation"], 3, "docs"),
        (["priority/important-soon", "kind/cleanup"], 1, "chore"),
        (["P-low", "C-enhancement"], 3, "feature"),
        (["low priority", "🐛 Bug"], 3, "bug"),
        (["p4", "urgent", "bug", "epic"], 0, "epic"),
        (["priority: lowest"], 4, "task"),
        (["effort: high", "low", "1", "p10", "not a bug", "gate", "question"], 2, "task"),
    ],
)
def test_labels_give_the_priority_and_type(labels, priority, kind):
    fields = fields_of(replace(ISSUE, labels=labels))
    assert (fields["priority"], fields["issue_type"]) == (priority, kind)


@pytest.mark.parametrize(
    ("written", "taken"),
    [
        ("Sort a List<T>\u200b\U000e0041", "Sort a List<T>"),
        ("語" * 255, "語" * 166),
        ("\u200b", "Issue 7"),
    ],
)
def test_a_title_is_taken_as_it_shows_and_fits(written, taken):
    assert fields_of(replace(ISSUE, title=written))["title"] == taken


def mirrored(body="10%", labelled_at=5, edits=0):
    digests = {TEXT: text_digest(replace(ISSUE, body=body))}
    return Mirror(None, 7, ISSUE.url, labelled_at=labelled_at, edits=edits, digests=digests)


@pytest.mark.parametrize(
    ("history", "mirror", "hold"),
    [
        (History(OWNER, []), None, None),
        (History(STRANGER, []), None, Hold.UNTRUSTED),
        (History(NOBODY, []), None, Hold.UNTRUSTED),
        (History(None, []), mirrored("20%"), Hold.UNTRUSTED),
        (History(OWNER, [], STRANGER), mirrored("20%"), Hold.UNTRUSTED),
        (History(OWNER, [], WRITER), mirrored("20%"), None),
        (History(OWNER, [OWNER]), mirrored(), None),
        (History(OWNER, [WRITER]), mirrored(), Hold.EDITED),
        (History(OWNER, [STRANGER, OWNER]), None, Hold.EDITED),
        (History(OWNER, [NOBODY]), mirrored(), Hold.EDITED),
        (History(OWNER, [NOBODY]), mirrored("20%"), None),  # the text is as it was taken
        (History(OWNER, []), mirrored(), Hold.EDITED),  # no edit accounts for the change
        (History(OWNER, [OWNER]), mirrored(edits=1), Hold.EDITED),
        (History(OWNER, []), mirrored(labelled_at=1), None),  # the label was given again
    ],
)
def test_only_a_writers_label_on_the_same_text_is_trusted(history, mirror, hold):
    found = objection_to(ISSUE, history, mirror, "vc", {"olive", "walter"}.__contains__)
    assert (found and found.hold) == hold
