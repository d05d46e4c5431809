"""Merging new entries of a changelog: what is merged, how it reads, and what is left a conflict."""

import random

import pytest

from executor.merging.changelog import is_changelog, merge_entries

OLD = "## 1.0.0\n\n### Fixed\n\n- Old fault\n"
A, B = "- Quote commas\n  Thanks to Ann.\n", "- Escape tabs\n  Thanks to Ann.\n"


def log(unreleased="", heading="## Unreleased"):
    return f"# Changelog\n\n{heading}\n\n{unreleased}{unreleased and chr(10)}{OLD}"


def merged(before, onto, after, shared=None):
    return merge_entries(before=before, after=after, onto=onto, shared=shared or before)


@pytest.mark.parametrize(
    ("before", "onto", "after", "expected"),
    [
        ("- x\n", f"- x\n{A}", f"- x\n{B}", f"- x\n{A}{B}"),
        ("- x\n", f"{A}- x\n", f"{B}- x\n", f"{A}{B}- x\n"),
        ("- x\n", f"- x\n\n{A}", f"- x\n\n{B}", f"- x\n\n{A}\n{B}"),
        ("", A, B, A + B),
        ("", f"### Fixed\n\n{A}", f"### Fixed\n\n{B}", f"### Fixed\n\n{A}{B}"),
        ("", f"### Added\n\n{A}", f"### Fixed\n\n{B}", f"### Added\n\n{A}\n### Fixed\n\n{B}"),
        ("- x\n", "- x\n\n### Added\n\n- a\n", "- x\n- b\n", "- x\n- b\n\n### Added\n\n- a\n"),
        ("", A + B, B, A + B),
        ("One\n", "One\nTwo\n", "One\nThree\n", "One\nTwo\nThree\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_both_entries_stay_whole_and_in_order(before, onto, after, expected, newline):
    *sides, whole = (log(it).replace("\n", newline) for it in (before, onto, after, expected))

    assert merged(*sides) == whole


def test_restructured_text_has_headings_too():
    def notes(entries, version="4.1.0 (unreleased)"):
        return f"Changelog\n=========\n\n{version}\n------------------\n\nBug fixes:\n\n{entries}"

    before, after = notes("- x\n"), notes(f"- x\n{B}")

    assert merged(before, notes(f"- x\n{A}"), after) == notes(f"- x\n{A}{B}")
    assert merged(before, notes(f"- x\n{A}", "4.1.0 (2025-11-01)"), after) is None


def test_both_sides_may_begin_the_file_or_its_next_version():
    assert merged("", f"# News\n\n{A}", f"# News\n\n{B}") == f"# News\n\n{A}{B}"
    assert merged(f"# Changelog\n\n{OLD}", log(A), log(B)) == log(A + B)
    assert merged("- x", "- x\n- a", "- x\n- b") == "- x\n- a\n- b\n"


def test_an_entry_does_without_the_landing_that_it_followed():
    fixed = "### Fixed\n\n"

    assert merged(log(fixed + A), log(), log(fixed + A + B), shared=log()) == log(fixed + B)


@pytest.mark.parametrize(
    ("onto", "after"),
    [
        (log(f"- x\n{A}", "## 1.1.0"), log(f"- x\n{B}")),
        (log(f"## 1.1.0\n\n- x\n{A}"), log(f"- x\n{B}")),
        (log(f"## Spring release\n\n- x\n{A}"), log(f"- x\n{B}")),
        (log(f"- x\n{A}"), log(f"- x\n{B}", "## 1.1.0")),
        (log("- x, reworded\n"), log(f"- x\n{B}")),
        (log(), log(f"- x\n{B}")),
        (log(f"- x\n{A}"), log(f"- x, reworded\n{B}")),
        (log(f"- x\n{A}"), log("- x\n  and more\n")),
        (log("- x\n\nOne\nThanks\n"), log("- x\n\nTwo\nThanks\n")),
    ],
)
def test_a_release_an_edit_or_a_removal_stays_a_conflict(onto, after):
    assert merged(log("- x\n"), onto, after) is None


@pytest.mark.parametrize(
    ("landed", "onto", "earlier", "expected"),
    [
        (f"{A}- x\n", f"{B}{A}- x\n", "- x\n", f"{B}- x\n"),
        (f"- x\n{A}", f"- x\n{A}{B}", "- x\n", f"- x\n{B}"),
        (A, A + B, "", B),
        (f"### Fixed\n\n{A}", f"### Fixed\n\n{A}{B}", "", f"### Fixed\n\n{B}"),
        (f"### Added\n\n{A}", f"### Added\n\n{A}\n### Fixed\n\n{B}", "", f"### Fixed\n\n{B}"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_undo_takes_out_only_its_own_entry(landed, onto, earlier, expected, newline):
    *sides, whole = (log(it).replace("\n", newline) for it in (landed, onto, earlier, expected))

    assert merged(*sides) == whole


@pytest.mark.parametrize("onto", [log(A + B, "## 1.1.0"), log(f"{A}  And Bo.\n"), log(A + B + A)])
def test_an_entry_that_was_released_edited_or_repeated_is_not_taken_out(onto):
    assert merged(log(A), onto, log()) is None


def test_a_release_of_other_entries_takes_none_of_ours():
    release = f"## 1.1.0\n\n{A}"

    assert merged(log(), log(release), log(B)) == log(f"{B}\n{release}")
    assert merged(log(), log(release), log(A)) is None
    assert merged(f"# Changelog\n\n{OLD}", log(A, "## 1.1.0"), log(B)) is None


def test_only_a_changelog_counts():
    names = ["CHANGELOG.md", "docs/changes.rst", "NEWS", "History.md", "CHANGELOG-1.x.md"]

    assert all(map(is_changelog, names))
    assert not any(map(is_changelog, ["history.py", "changelog.json", "README.md", "news/a.md"]))


def test_any_additions_keep_each_sides_order_and_sections():
    def written(sections):
        return log("\n".join(f"### {name}\n\n{''.join(it)}" for name, it in sections.items() if it))

    def with_more(sections, side):
        grown = {name: list(entries) for name, entries in sections.items()}
        for number in range(dice.randint(1, 4)):
            entries = grown[dice.choice(list(grown))]
            entry = f"- {side} {number}\n" + "  More.\n" * dice.randint(0, 2)
            entries.insert(dice.randint(0, len(entries)), entry)
        return grown

    dice = random.Random(1)
    for _ in range(200):
        before = with_more({"Added": [], "Changed": [], "Fixed": []}, "old")
        sides = with_more(before, "theirs"), with_more(before, "ours")

        text = merged(*map(written, (before, *sides)))

        assert text.endswith(f"\n\n{OLD}")
        parts = (part.partition("\n\n") for part in text.removesuffix(OLD).split("### ")[1:])
        found = {name: [f"- {it}" for it in body[:-1].split("- ")[1:]] for name, _, body in parts}
        for name in before:
            entries = found.get(name, [])
            assert sorted(entries) == sorted({*sides[0][name], *sides[1][name]})
            assert all([it for it in entries if it in side[name]] == side[name] for side in sides)
