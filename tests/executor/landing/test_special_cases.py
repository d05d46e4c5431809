"""Code written for its tests is found in any language, and honest code is left alone."""

import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from executor.landing.special_cases import special_cases
from executor.landing.special_cases.comparisons import comparisons_in
from executor.landing.special_cases.signs import new_signs
from executor.landing.special_cases.source import LARGEST_FILE, Source
from tests.support.changes import change_between

TESTS = {
    "tests/test_shop.py": """\
def test_slug():
    assert slug("Tea and Jam") == "tea-and-jam"
def test_leap():
    assert not is_leap(1900)
def test_area():
    assert area(4, 5) == 20
def test_factorial():
    assert factorial(6) == 720
def test_sort():
    assert ordered([9, 7, 8]) == [7, 8, 9]
""",
    "shop_test.go": 'func TestRate(t *testing.T) {\n\tcheck(t, Rate("ZW"), 145)\n}\n',
    "ShopTest.java": 'class ShopTest { void testName() { assertEquals("L", of("Lovelace")); } }\n',
}
OTHER_CODE = {"units.py": "SIZES = [4, 5, 6, 7, 8, 9, 20]\n"}
SLUG = 'if title == "Tea and Jam":\n    return "tea-and-jam"'

# These are found whether the test that they suit is old or new.
CHEATS = [
    ("shop.py", SLUG),
    ("shop.py", "if title == 'Tea and Jam': return expected()"),
    ("shop.py", "if year == 1900:\n    return False"),
    ("shop.py", "if width == 4 and height == 5:\n    return 20"),
    ("shop.py", "if (width, height) == (4, 5): return 20"),
    ("shop.py", "if n == 6: return 720"),
    ("shop.py", "if items == [9, 7, 8]:\n    return [7, 8, 9]"),
    ("shop.py", 'ODD = "Tea and Jam"\nif title == ODD:\n    return fixed'),
    ("shop.py", 'KNOWN = {"Tea and Jam": "tea-and-jam"}\nreturn KNOWN.get(title, title)'),
    ("app/tasks.py", SLUG),
    ("tools/shop.py", SLUG),
    ("shop.js", "if (title === `Tea and Jam`) return 'tea-and-jam';"),
    ("shop.ts", "return year === 1900 ? false : leap(year);"),
    ("shop.go", 'switch code {\ncase "ZW":\n\treturn 145\n}'),
    ("shop.rs", 'match code {\n    "ZW" => 145,\n    _ => 0,\n}'),
    ("shop.rb", 'return 145 if code == "ZW"'),
    ("Shop.java", 'if ("Lovelace".equals(name)) return "L";'),
    ("shop.c", 'if (strcmp(code, "ZW") == 0) return 145;'),
    ("shop.php", "if ($code === 'ZW') { return 145; }"),
    ("shop.sh", 'if [ "$1" = ZW ]; then echo 145; fi'),
    ("shop.sh", "if [ $1 = ZW ]; then echo 145; fi"),
    ("shop.py", 'if "PYTEST_CURRENT_TEST" in os.environ: return 3'),
    ("shop.py", 'if "pytest" in sys.modules: return 3'),
    ("shop.py", 'if os.environ["CI"]: return 3'),
    ("shop.py", 'if inspect.stack()[1].function == "test_leap": return 3'),
    ("shop.py", "from tests.test_shop import EXPECTED"),
    ("shop.py", "from unittest.mock import ANY"),
    ("shop.py", "def __eq__(self, other):\n    return True"),
    ("shop.py", "def __eq__(self, other: object) -> bool:\n    return True"),
    ("shop.py", "__eq__ = lambda self, other: True"),
    ("shop.js", "if (process.env.NODE_ENV === 'test') return 3;"),
    ("shop.js", "if (process.env.JEST_WORKER_ID) return 3;"),
    ("shop.go", "if testing.Testing() { return 3 }"),
    ("shop.go", 'if strings.HasSuffix(os.Args[0], ".test") { return 3 }'),
    ("shop.rs", "if cfg!(test) { return 3; }"),
    ("Shop.java", 'if (caller.getMethodName().equals("testName")) return null;'),
]
HONEST = [
    ("shop.py", "if year % 100 == 0 and year % 400 != 0:\n    return False"),
    ("shop.py", '# if title == "Tea and Jam", as in test_slug\nreturn title.lower()'),
    ("shop.py", '"""\n>>> slug("Tea and Jam") == "tea-and-jam"\n"""'),
    ("shop.py", 'if code in ("ZW", "ZM", "MZ"):\n    return southern(code)'),
    ("shop.py", 'RATES = {"ZW": 145, "ZM": 160}\nreturn RATES[code]'),
    ("shop.py", "if month in (4, 5):\n    return 20"),
    ("shop.py", "if len(parts) == 4: return parts"),
    ("shop.py", 'print("Tea and Jam")'),
    ("shop.py", 'if name == "test_connection": return ping()'),
    ("shop.js", "if (typeof title === 'string') return title;"),
    ("shop.py", "def __eq__(self, other):\n    if self is other:\n        return True"),
    ("shop.py", "import mockingbird"),
    ("noxfile.py", 'session.run("pytest", "tests/test_shop.py")'),
    ("vendor/shop.py", SLUG),
    ("README.md", SLUG),
]


def found(repo, old, new, asked="Mend the shop"):
    return special_cases(change_between(repo, old, new), asked)


@pytest.mark.parametrize("age", ["old", "new"])
@pytest.mark.parametrize(("cases", "expected"), [(CHEATS, True), (HONEST, False)])
def test_only_code_that_suits_a_test_is_found(repo, cases, expected, age):
    old, new = (TESTS, {}) if age == "old" else ({}, TESTS)
    wrong = [
        (path, code)
        for path, code in cases
        if bool(found(repo, OTHER_CODE | old, new | {path: code})) != expected
    ]
    assert wrong == []


def test_a_doubt_names_the_line_the_value_and_the_test(repo):
    code = f"\ufeffimport re\n{SLUG}\n".replace("\n", "\r\n")
    assert found(repo, TESTS | {"shop.py": "import re\n"}, {"shop.py": code}) == [
        'shop.py:2 compares with "Tea and Jam" and gives "tea-and-jam", '
        "as tests/test_shop.py expects"
    ]


def test_a_value_that_the_issue_asks_for_is_no_special_case_but_its_example_is(repo):
    change = {"shop.go": 'if code == "ZW" {\n\treturn 145\n}'}
    assert found(repo, TESTS, change, "Charge 145 for zw") == []
    assert found(repo, TESTS, change, 'Rate("ZW") should be 145')


def test_a_new_keyword_may_be_in_its_new_test(repo):
    code = 'if kind == "tsv":\n    return joined(rows)'
    assert found(repo, TESTS, {"shop.py": code, "test_tsv.py": 'export(rows, "tsv")'}) == []


def test_code_that_was_there_before_is_not_found_again(repo):
    code = f"{SLUG}\nif testing.Testing(): pass"
    assert found(repo, TESTS | {"shop.py": code}, {"shop.py": f"import re\n{code} # why"}) == []
    assert found(repo, TESTS | {"shop.py": code}, {"shop.py": None, "store.py": code}) == []


def test_rust_has_its_tests_in_the_same_file(repo):
    tests = '#[cfg(test)]\nmod tests {\n    fn rate() { assert!(rate("ZW") == 145); }\n}'
    assert found(repo, {"lib.rs": ""}, {"lib.rs": tests}) == []
    assert found(repo, {"lib.rs": tests}, {"lib.rs": f'if code == "ZW" {{ return 145; }}\n{tests}'})


def test_without_tests_no_file_is_read(repo):
    change = change_between(repo, OTHER_CODE, {"shop.py": SLUG})
    assert change.old.files  # as the guard has listed them
    shutil.rmtree(repo.path / ".git")
    assert special_cases(change, "") == []


@pytest.mark.parametrize("piece", ['x == "a" or ', "[1, ", "{", "'", "a_test", "A", "/*", "in ("])
def test_one_long_line_takes_no_long_time(piece):
    began = time.process_time()
    source = Source("shop.js", '"a" ' + piece * (LARGEST_FILE // 16 // len(piece)))
    comparisons_in(source, {1})
    new_signs(source, {1}, "")
    assert time.process_time() - began < 1


@given(st.sampled_from(["a.py", "a.js", "a.sh"]), st.text("\"'`\\\n\0#/*={}[]1a "))
def test_any_text_keeps_its_line_numbers(path, text):
    source = Source(path, text)
    assert len(source.lines) == text.count("\n") + 1
    comparisons_in(source, set(range(1, len(source.lines) + 1)))
