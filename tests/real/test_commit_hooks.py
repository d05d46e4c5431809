"""The real commitlint, husky, lint-staged and pre-commit, installed as their manuals say."""

import pytest

from tests.support.executing import drain, endings, report
from tests.support.hooks import calls, counting
from tests.support.messages import landed_message

CONVENTIONAL = '{"extends": ["@commitlint/config-conventional"]}'
LOCAL_HOOKS = """\
default_install_hook_types: [pre-commit, prepare-commit-msg, commit-msg]
repos:
- repo: local
  hooks:
  - {id: tidy, name: tidy, language: system, entry: sed -i s/messy/tidy/, stages: [pre-commit],
     files: '\\.md$'}
  - {id: sign, name: sign, language: system, stages: [prepare-commit-msg],
     entry: git interpret-trailers --in-place --trailer Signed-off-by=Jo}
  - {id: signed, name: signed, language: system, entry: grep -q ^Signed-off-by,
     stages: [commit-msg]}
"""
BROKEN_HOOK = """\
  - {id: lint, name: lint, language: system, entry: no-such-linter, always_run: true,
     stages: [pre-commit]}
"""


@pytest.fixture
def husky(repo, real_program, installed):
    """Give the project husky and commitlint. Its set-up links to them, in place of `npm ci`."""
    link = f"ln -s {installed('node_modules')} node_modules"
    repo.commit(
        {
            ".gitignore": "node_modules\n",
            ".commitlintrc.json": CONVENTIONAL,
            ".husky/commit-msg": "commitlint --edit\n",
            "vc.toml": f'[sandbox]\nsetup = "{link} && husky"\n',
        }
    )
    repo.run(real_program("husky"))


@pytest.fixture
def pre_commit(repo, installed):
    program = installed("pre-commit/bin/pre-commit")

    def install(config):
        repo.commit({".pre-commit-config.yaml": config})
        repo.run(program, "install")

    return install


@pytest.mark.parametrize(
    ("title", "said", "subject"),
    [
        ("Quote commas in cells.", {}, "fix: quote commas in cells. (shop-1)"),
        (
            "Commas",
            {"subject": "CSV keeps commas.", "summary": "    " + "x" * 120},
            "fix: `CSV` keeps commas",
        ),
    ],
)
def test_commitlint_under_husky_gets_a_message_that_it_accepts(repo, husky, title, said, subject):
    repo.create(title, "-t", "bug", "--id", "shop-1")

    drain(repo, counting(repo, f"touch one; {report(**said)}"))

    assert landed_message(repo).startswith(f"{subject}\n")
    assert calls(repo) == ["work"]


@pytest.mark.parametrize("confine", ["required", "none"])
def test_lint_staged_formats_and_leaves_the_users_stash_alone(repo, husky, confine):
    repo.git("config", "core.hooksPath", "nowhere")
    rules = '{"*.js": "sed -i s/messy/tidy/"}'
    repo.commit({".husky/pre-commit": "lint-staged\n", ".lintstagedrc.json": rules, "a.js": ""})
    repo.git("config", "core.hooksPath", ".husky/_")
    repo.write({"a.js": "mine"})
    repo.git("stash", "push", "a.js")
    repo.git("pack-refs", "--all")
    stash = repo.git("stash", "list", "--format=%H")
    repo.create("Add a script")

    drain(repo, "echo messy > a.js", "--confine", confine)

    assert repo.git("show", "vc/landed:a.js") == "tidy"
    assert repo.git("stash", "list", "--format=%H") == stash


def test_a_change_to_a_husky_script_is_held(repo, husky):
    repo.create("Quote commas")

    drain(repo, "echo true > .husky/commit-msg")

    assert endings(repo) == [("held", "protected_path")]


def test_pre_commit_formats_and_signs_off(repo, pre_commit):
    pre_commit(LOCAL_HOOKS)
    repo.create("Add a note")

    drain(repo, "echo messy > note.md")

    assert repo.git("show", "vc/landed:note.md") == "tidy"
    assert landed_message(repo).endswith("\nSigned-off-by: Jo")


def test_pre_commit_that_lacks_a_tool_costs_no_call(repo, pre_commit):
    pre_commit(LOCAL_HOOKS + BROKEN_HOOK)
    repo.create("Add a note")
    agent = ("--gate", "true", "--agent-command", counting(repo, "touch one"))

    for command in (("doctor",), ("execute", "--drain")):
        done = repo.run("vc", *command, *agent, status=1)
        assert "Executable `no-such-linter` not found" in done.stdout + done.stderr

    assert (endings(repo), calls(repo)) == ([("interrupted", "environment")], [])
