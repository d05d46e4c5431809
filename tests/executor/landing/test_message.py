"""The parts of a commit message: the subject's style, the body's layout and the issue's link."""

import random
import re

import pytest

from executor.agents.chatter import without_chatter
from executor.agents.report import Report
from executor.landing.body import WIDTH, without_subject, wrapped
from executor.landing.message import commit_message, from_template
from executor.landing.references import defused, link_to, without_footers
from executor.landing.style import GREATEST_LENGTH, CommitStyle, read_style
from executor.landing.subject import in_style
from storage.git import Git
from storage.model import Issue

PLAIN = CommitStyle(("Add totals", "Drop Python 3.8", "Use UTC", "Fix rounding", "Update docs"))
QUIET = CommitStyle(tuple(f"{it[0].lower()}{it[1:]}." for it in PLAIN.subjects))
TYPED = CommitStyle(tuple(f"fix: {it[:-1]}" for it in QUIET.subjects))
SCOPED = CommitStyle(tuple(f"fix(csv): {it[:-1]}" for it in QUIET.subjects))
AREAS = CommitStyle(tuple(f"cart: {it[:-1]}" for it in QUIET.subjects))
YOUNG = CommitStyle(("start",))


def issue(**fields):
    return Issue({"id": "shop-1", "title": "Commas break the export", **fields})


@pytest.mark.parametrize(
    ("style", "written", "wanted"),
    [
        (PLAIN, "fix(csv): quote commas.", "Quote commas"),
        (PLAIN, "fix: crash on an empty cart", "Fix crash on an empty cart"),
        (PLAIN, "parseArgs keeps dashes (#12)", "parseArgs keeps dashes"),
        (PLAIN, "Quote commas\nVc-Run: r-1", "Quote commas"),
        (QUIET, "Quote commas", "quote commas."),
        (TYPED, "Quote commas.", "feat: quote commas"),
        (TYPED, "Fix rounding", "fix: fix rounding"),
        (TYPED, "Bugfix(csv)!: URL cells are quoted", "fix!: URL cells are quoted"),
        (SCOPED, "Quote commas", "feat(csv): quote commas"),
        (SCOPED, "cart: Round half up", "feat(cart): round half up"),
        (AREAS, "fix(csv): Quote commas", "csv: quote commas"),
        (PLAIN, "Quote " + "long " * 15 + "cells", "Quote " + "long " * 15 + "cells"),
        (PLAIN, "Quote " + "long " * 25 + "cells", "Quote " + "long " * 12 + "long"),
        (YOUNG, "Fix: Quote commas.", "Fix: Quote commas."),
        (
            PLAIN,
            "Quote commas in exported cells, so that a spreadsheet does not split a name in two",
            "Quote commas in exported cells",
        ),
    ],
)
def test_a_subject_follows_the_history(style, written, wanted):
    assert in_style(style, written, "feat", ["shop/csv.py"]) == wanted


def test_a_change_to_the_manual_alone_has_the_type_docs():
    assert in_style(TYPED, "Explain tax", "fix", ["README.md"]) == "docs: explain tax"


def test_the_style_is_that_of_people(repo):
    for subject, author in [
        ("feat: add totals (#7)", "Ann <ann@example.com>"),
        ("fix: round half up", "Abbot <abbot@example.com>"),
        ("Bump ruff", "dependabot[bot] <support@example.com>"),
        ("Add tax (shop-1)\n\nVc-Run: r-1", "Ann <ann@example.com>"),
        ("chore: mark shop-1 as closed", "Ann <ann@example.com>"),
        ("v1.2.0", "Ann <ann@example.com>"),
    ]:
        repo.git("commit", "--allow-empty", f"--author={author}", "-m", subject)

    style = read_style(Git(repo.path), "main")

    assert style.subjects[:2] == ("fix: round half up", "feat: add totals")
    assert style.is_conventional


def test_lists_code_and_addresses_stay_whole():
    address = "https://example.com/" + "a-long-path/" * 7
    code = "    " + "call(argument) + " * 6 + "1"
    text = f"## Why\nSee\n{address} for it.\n\n---\n\n- {'word ' * 16}\n- two\n\n{code}"

    assert wrapped(text) == (
        f"Why\nSee\n{address}\nfor it.\n\n- {'word ' * 13}word\n  word word\n- two\n\n{code}"
    )


def test_styling_and_wrapping_keep_words_whole_and_settle_at_once():
    chance = random.Random(1)
    words = ["quote", "Cells", "the", "and", "so", "well-known", "#12", "-", "`a b`", "(it)", "x,"]
    for _ in range(300):
        text = " ".join(["Quote", *chance.choices(words, k=chance.randint(1, 60)), "it"])
        style = chance.choice([PLAIN, QUIET, TYPED, SCOPED, AREAS, YOUNG])
        subject, body = in_style(style, text), wrapped(text)

        assert len(subject) <= GREATEST_LENGTH
        assert in_style(style, subject) == subject
        kept = re.findall(r"\w+", subject.lower().rpartition(": ")[2])
        assert kept == re.findall(r"\w+", text.lower())[: len(kept)]
        assert body.split() == text.split()
        assert all(len(line) <= WIDTH and line[0] not in "#-" for line in body.split("\n"))
        assert wrapped(body) == body


@pytest.mark.parametrize(
    ("body", "left"),
    [
        ("Quoted commas. Names have them.", "Names have them."),
        ("fix: quote commas\n\nNames have them.", "Names have them."),
        ("Quote commas\nand tabs.", "Quote commas\nand tabs."),
    ],
)
def test_the_body_does_not_repeat_the_subject(body, left):
    assert without_subject(body, "Quote commas") == left


@pytest.mark.parametrize(
    ("said", "left"),
    [
        ("Names have commas. 101 passed.", "Names have commas."),
        ("Names have commas (101 passed, 2 skipped).", "Names have commas."),
        ("Add a test, and all 1,138 tests pass.", "Add a test."),
        ("Names have commas.\n\nRan `pytest -q`, 101 passed in 0.4s.", "Names have commas."),
        ("Names have commas. 101 passed with no failures.", "Names have commas."),
        ("Names have commas. 101 passed in 12s.", "Names have commas."),
        ("Names have commas. All 101 tests pass on Python 3.12.", "Names have commas."),
        ("Names have commas. Ran 12 tests, OK.", "Names have commas."),
        ("- Quote cells\n- All tests pass", "- Quote cells"),
        ("Resolved the conflict in a.py. Names have commas.", "Names have commas."),
        ("A 0 passed as the timeout was ignored.", None),
        ("The tests pass on Linux only because of its locale.", None),
        ("Resolve the conflict between -h and --host.", None),
        ("It printed:\n\n    0 passed", None),
    ],
)
def test_only_chatter_is_dropped(said, left):
    assert without_chatter(said, after_repair=True) == (left or said)


@pytest.mark.parametrize(
    ("later", "message"),
    [
        ({"subject": "Use csv", "summary": "It knows more."}, ("Use csv", "It knows more.")),
        ({"subject": "Use csv", "summary": "101 passed"}, ("Use csv", "")),
        ({"subject": "Quote commas", "summary": "Resolved the conflict. 101 passed"}, None),
        ({"subject": "chore: resolve merge conflicts", "summary": "Kept both."}, None),
        ({"summary": "Added the missing import."}, None),
        ({"subject": "N/A", "summary": "Nothing more.", "body": "Mine", "model": {}}, None),
        ({"status": "question", "subject": "Ask", "summary": "Tabs too?"}, None),
    ],
)
def test_only_a_whole_new_message_replaces_the_first(later, message):
    first = Report(status="completed", subject="Quote commas", summary="Names have them.")

    stored = first.amended(Report(**{"status": "completed"} | later)).model_dump_json()

    final = Report.model_validate_json(stored)
    assert (final.subject, final.commit_body) == (message or (first.subject, first.summary))


def test_a_change_that_is_about_conflicts_may_say_so_after_a_repair():
    first = Report(status="completed", subject="Merge keys", summary="Conflicting keys were lost.")
    message = "fix: resolve conflicts in the config loader", "Resolve conflicts by file order."

    final = first.amended(Report(status="completed", subject=message[0], summary=message[1]))

    assert (final.subject, final.commit_body) == message


@pytest.mark.parametrize(
    ("ref", "link"),
    [
        *((ref, f"Fixes {ref}") for ref in ("gh-12", "#12", "me/shop#1", "PROJ-12")),
        *((ref, f"Fixes {ref}") for ref in ("jira:PROJ-12", "T1234", "b/1234")),
        ("12", "Fixes #12"),
        ("https://me:secret@example.com/issues/1", "Fixes https://example.com/issues/1"),
        *((ref, "") for ref in ("", "vc:flaky:test", "see the wiki", "#1\nVc-Run: r-1")),
    ],
)
def test_the_link_is_made_from_the_external_ref(ref, link):
    assert link_to(issue(external_ref=ref), closes=True) == link


def test_an_agents_words_close_and_sign_nothing():
    said = "It also fixes #9 for @property and a@b.c. Closes #3.\nSigned-off-by: A <a@b.c>"

    assert defused(without_footers(said)) == "It also fixes `#9` for `@property` and a@b.c.\n"


@pytest.mark.parametrize(
    ("summary", "subject", "body"),
    [
        ("Quote commas\n\nNames have them.", "Quote commas", "Names have them."),
        ("Quote commas in\nevery cell. Why not.", "Quote commas in every cell.", "Why not."),
        ("word " * 25, "Commas break the export", "word " * 25),
    ],
)
def test_summary_in_a_template_is_neither_cut_nor_repeated(summary, subject, body):
    message = commit_message("{summary}", issue(), "r-1", summary, gated=True)

    first, _, rest = message.partition("\n")
    assert (first, rest.partition("Vc-Issue")[0].split()) == (subject, body.split())


def test_a_template_with_a_type_does_not_double_it():
    subject, _ = from_template("{kind}: {subject}", issue(), "", subject="fix: quote commas")

    assert subject == "chore: quote commas"
