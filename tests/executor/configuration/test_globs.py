"""One rule for the globs of a gate's `paths` and of the guard's `protect` and `allow`."""

import pytest

from executor.configuration.globs import matches


@pytest.mark.parametrize("glob", ["*.py", "**/*.py", "src/**/a.py", "src", "./src/", ".", "./"])
def test_a_star_crosses_folders_and_a_folder_stands_for_all_in_it(glob):
    assert matches("src/a.py", [glob])
    assert matches("src/deep/a.py", [glob])


def test_a_folder_is_matched_by_its_whole_name_from_the_top():
    assert matches("src", ["src/"])
    assert not matches("srcs/a.py", ["src"])
    assert not matches("lib/src/a.py", ["src"])


@pytest.mark.parametrize("glob", ["src/**/*.{ts,tsx}", "/src", "/src/*.tsx", "{lib,src}/", "/"])
def test_braces_list_alternatives_and_a_leading_slash_is_the_top(glob):
    assert matches("src/a.tsx", [glob])


def test_each_double_star_may_stand_for_no_folder():
    assert matches("a/x/b/c", ["a/**/b/**/c"])


def test_braces_also_match_themselves():
    assert matches("{{name}}/{a,b}.py", ["{{name}}/{a,b}.py"])
    assert not matches("src/a.js", ["src/*.{ts,tsx}"])
