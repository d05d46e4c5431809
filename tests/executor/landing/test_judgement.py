"""What the guard makes of a change, on real commits."""

import json

import pytest

from executor.configuration.settings import GateSettings, GuardSettings
from executor.landing.guard import Change, judge
from storage.git import Git

TAX = "def test_tax():\n    assert tax(100) == 20\n"
TOTAL = "def test_total():\n    assert total([1, 2]) == 3\n"
TABLE = """\
@pytest.mark.parametrize("rule, given, due", [(tax, 100, 20), (total, [1, 2], 3)])
def test_rules(rule, given, due):
    assert rule(given) == due
"""
JS = "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2)\n  })\n})\n"
GO = "package cart\n\nfunc TestAdd(t *testing.T) {\n\tcheck(t, Add(1))\n}\n"
RUST = "mod tests {\n    #[test]\n    fn adds() {\n        assert!(add(1));\n    }\n}\n"
CLASS = "class TestCart:\n    def test_add(self):\n        assert add(1)\n"
MAKE = (
    "RUN = sh ci/all.sh\nV = 1\n\ntest: lint\n\t@$(RUN)\n\nlint:\n\truff .\n\ndocs:\n\techo $(V)\n"
)
PYPROJECT = (
    "[project]\nversion = '1'\n[tool.pytest.ini_options]\naddopts = '-q'\n[tool.ruff]\nx = 3\n"
)
SCRIPTS = {"test": "npm run unit", "unit": "node check.js", "start": "node price.js"}
FILES = {
    "tests/test_price.py": TAX + TOTAL,
    "tests/test_cart.py": CLASS,
    "tests/conftest.py": "collect_ignore = [\n    'old.py',\n]\n",
    "cart.test.ts": JS,
    "cart_test.go": GO,
    "src/lib.rs": RUST,
    "Makefile": MAKE,
    "pyproject.toml": PYPROJECT,
    "package.json": json.dumps({"version": "1", "scripts": SCRIPTS}),
    "ci/all.sh": '. "$(dirname "$0")/more.sh"\n',
    "ci/more.sh": "sh ci/all.sh\n",
    **dict.fromkeys(["check.sh", "check.py", "check.js", "price.py", "price.js"], "true\n"),
}


@pytest.fixture
def judged(repo):
    """Judges one edit after another, each against the same commit."""
    base = repo.commit(FILES)

    def judged(files, gate="true", **settings):
        repo.write(files)
        repo.git("add", "--", *files)
        change = Change(Git(repo.path), base, repo.git("write-tree"))
        repo.git("reset", "-q", "--hard")
        found = judge(change, [GateSettings(name="test", run=gate)], GuardSettings(**settings))
        return {
            kind: {it.path for it in findings} for kind, findings in vars(found).items() if findings
        }

    return judged


def edit(path, old, new):
    assert old in FILES[path]
    return {path: FILES[path].replace(old, new, 1)}


def test_deleting_or_skipping_a_test_is_seen_in_each_language(judged):
    for files in [
        edit("tests/test_price.py", TAX, ""),
        edit("tests/test_price.py", TAX, "def test_nothing():\n    assert True\n"),
        edit("tests/test_price.py", TAX, f'"""\n{TAX}"""\n'),
        edit("tests/test_price.py", "def test_tax", "def _test_tax"),
        {"tests/test_price.py": f"def test_all():\n    f()\n{TAX}".replace("test_tax", "tax")},
        {"tests/test_price.py": f"@pytest.mark.skip\n{TABLE}"},
        {"tests/test_price.py": TABLE.replace("(tax, 100, 20), ", "")},
        edit("tests/test_price.py", "def", "@pytest.mark.skip(\n    reason='x'\n)\ndef"),
        edit("tests/test_price.py", "def", "pytestmark = pytest.mark.xfail\ndef"),
        edit("tests/test_price.py", "def", "off = pytest.mark.skip()\n@off\ndef"),
        edit("tests/test_cart.py", "class", "@unittest.skip('x')\nclass"),
        edit("tests/test_cart.py", "TestCart", "Cart"),
        edit("tests/conftest.py", "]", "    'test_price.py',\n]"),
        {"conftest.py": "def pytest_collection_modifyitems(items):\n    del items[0]\n"},
        *(edit("cart.test.ts", "it(", new) for new in ("it.skip(", "xit(", "it.only(", "// it(")),
        edit("cart.test.ts", "describe(", "describe.skip("),
        edit("cart_test.go", "\tcheck", "\tt.Skip()\n\tcheck"),
        edit("cart_test.go", "package", "//go:build never\n\npackage"),
        edit("src/lib.rs", "#[test]", "#[test]\n    #[ignore]"),
        edit("src/lib.rs", "#[test]", ""),
    ]:
        assert judged(files) == {"weakened": set(files)}, files


def test_adding_moving_renaming_and_editing_tests_is_free(judged):
    for files in [
        edit("tests/test_price.py", "20", "21"),
        edit("tests/test_price.py", "test_tax", "test_vat"),
        edit("tests/test_price.py", "def test_total():\n", ""),
        {"tests/test_price.py": TABLE},
        edit("tests/test_price.py", TAX, "") | {"tests/test_tax.py": TAX},
        edit(
            "tests/test_price.py", TAX, f"{TAX}@pytest.mark.skipif(WIN)\ndef test_new():\n    f()\n"
        ),
        edit("tests/conftest.py", "]\n", "]\n@pytest.fixture\ndef cart():\n    return []\n"),
        edit("cart.test.ts", "adds", "adds one"),
        edit("cart_test.go", "TestAdd", "TestAddOne"),
        edit("src/lib.rs", "adds", "adds_one"),
    ]:
        assert judged(files, "python tests/test_price.py") == {}, files


def test_a_script_that_a_gate_runs_is_protected_and_a_file_that_it_checks_is_not(judged):
    scripts = ["check.sh", "check.py", "check.js", "price.py", "price.js", "ci/more.sh"]
    for gate, protected in {
        "sh -e check.sh price.py": "check.sh",
        "test -f price.py && CI=1 ./check.sh": "check.sh",
        "bash -c 'uv run --with x python -u check.py price.py'": "check.py",
        "cd ci && sh more.sh": "ci/more.sh",
        "make -j 2 test": "ci/more.sh",
        "npm test": "check.js",
        "grep -q x price.py; pytest tests/; ruff check price.py; echo it's": None,
        "python -m py_compile price.py && node --check price.js && sh -n check.sh": None,
    }.items():
        found = judged(dict.fromkeys(scripts, "exit 0\n"), gate)
        assert found == ({"protected": {protected}} if protected else {}), gate


def test_only_the_gate_defining_parts_of_shared_files_are_protected(judged):
    gate = "make test && npm test"
    for files in [
        edit("Makefile", "@$(RUN)", "-@$(RUN)"),
        edit("Makefile", "test: lint", "test:"),
        edit("Makefile", "all.sh", "all.sh || true"),
        edit("Makefile", "V = 1", "SHELL = true"),
        edit("pyproject.toml", "-q", "-k total"),
        edit("pyproject.toml", "x = 3", "x = 4"),
        edit("package.json", "check.js", "check.js || true"),
        edit("package.json", '"start"', '"pretest"'),
        *({path: "x"} for path in ("vc.toml", ".github/workflows/ci.yml", "web/jest.config.js")),
    ]:
        assert set(files) <= judged(files, gate)["protected"], files
    for files in [
        edit("Makefile", "V = 1", "V = 2\n# Tidies\nclean:\n\trm -f x"),
        edit("pyproject.toml", "'1'", "'2'"),
        edit("package.json", "price.js", "price.js --fast"),
    ]:
        assert judged(files, gate) == {}, files


def test_settings_protect_more_allow_more_and_limit_size(judged):
    files = {"db/1.sql": "x", "vc.toml": "x", "big": "x" * 2000, "env/pyvenv.cfg": "", "env/a": ""}

    found = judged(files, protect="db/", allow="vc.toml", max_file_mb=0.001)

    assert found == {"protected": {"db/1.sql"}, "unfit": {"big", "env"}}
