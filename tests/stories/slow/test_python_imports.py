"""Gates test the sandbox's code, though the user's checkout is installed in their environment."""

import os
import venv

import pytest

from executor.errors import UsageError
from tests.support.executing import by_run, endings
from tests.support.in_process import environment_of, execute

CHECK = "import shop.price, dependency; assert shop.price.TAX == 20"
BREAK = "echo 'TAX = 100' > src/shop/price.py"
FINDER = """\
import importlib.util, sys
MAPPING = {{'shop': '{root}/src/shop'}}
class Finder:
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py')
sys.meta_path.append(Finder)
"""
INSTALLS = {
    "path": {"__editable__.shop-1.pth": "{root}/src\n"},
    "egg-link": {"shop.egg-link": "{root}/src\n../", "easy-install.pth": "{root}/src\n"},
    "finder": {
        "__editable__.shop-1.pth": "import __editable___shop_1_finder\n",
        "__editable___shop_1_finder.py": FINDER,
    },
}
# What an editable install comes to, in the environment of whichever interpreter runs it.
INSTALLER = """\
import os, sysconfig
with open(sysconfig.get_path("purelib") + "/__editable__.shop-1.pth", "w") as file:
    print(os.path.abspath("src"), file=file)
"""


@pytest.fixture(autouse=True)
def _shop(repo):
    sources = {"src/shop/__init__.py": "", "src/shop/price.py": "TAX = 20\n"}
    repo.commit(sources | {".gitignore": ".venv\n__pycache__\n"})
    repo.create("Break")
    with environment_of(repo):
        yield


def install(repo, files, prefix=None, *, activate=True):
    prefix = prefix or repo.path / ".venv"
    venv.create(prefix, symlinks=True)
    [site] = prefix.glob("lib/*/site-packages")
    for name, text in (files | {"dependency.py": ""}).items():
        (site / name).write_text(text.format(root=repo.path))
    for name, code in {"check": CHECK, "installer": INSTALLER}.items():
        (prefix / "bin" / name).write_text(f"#!{prefix}/bin/python\n{code}")
        (prefix / "bin" / name).chmod(0o755)
    if activate:
        os.environ["PATH"] = f"{prefix}/bin:{os.environ['PATH']}"
    return site


@pytest.mark.parametrize("kind", INSTALLS)
@pytest.mark.parametrize("on_path", [True, False], ids=["on PATH", "named by path"])
def test_a_regression_in_the_sandbox_fails_the_gate(repo, kind, on_path):
    prefix = repo.path / ".venv" if on_path else repo.scratch / "my env"
    install(repo, INSTALLS[kind], prefix, activate=on_path)

    execute(repo, BREAK, "check" if on_path else f'"{prefix}/bin/python" -c "{CHECK}"', repairs=0)

    assert endings(repo) == [("failed", "gate")]


def test_a_deleted_package_is_not_found_in_the_checkout_instead(repo):
    install(repo, INSTALLS["path"])
    repo.create("Work")

    execute(repo, by_run(Break="rm -r src/shop"), "PYTHONPATH= check", repairs=0)

    assert endings(repo) == [("failed", "gate"), ("landed", None)]


@pytest.mark.parametrize("where", ["", "{root}/.venv/bin/"], ids=["on PATH", "named by path"])
def test_after_an_install_in_a_sandbox_the_environment_points_at_the_checkout(repo, where):
    site = install(repo, INSTALLS["path"])
    installer = f"{where.format(root=repo.path)}installer"

    told = execute(
        repo,
        f"{installer}; {BREAK}",
        "check",
        sandbox={"setup": installer},
        repairs=0,
        confine="none",
    )

    assert endings(repo) == [("failed", "gate")]
    assert (site / "__editable__.shop-1.pth").read_text() == f"{repo.path}/src\n"
    assert ("aimed at a sandbox" in told) == bool(where)


def test_an_install_that_cannot_be_redirected_is_refused_with_the_cure(repo):
    install(repo, {"__editable__.shop-1.pth": "{root}/build/__editable__.shop-1-py3-none-any\n"})

    with pytest.raises(UsageError, match="plain `pip install -e"):
        execute(repo, BREAK, "check")


def test_an_environment_without_such_an_install_is_used_as_it_is(repo):
    install(repo, {"inside.pth": "{root}/.venv/src/other\n", "beside.pth": "{root}-two/src\n"})
    own_program = f'test "$(command -v check)" = {repo.path}/.venv/bin/check'

    execute(repo, f'test -z "$PYTHONPATH" && {own_program} && touch made', own_program)

    assert endings(repo) == [("landed", None)]
