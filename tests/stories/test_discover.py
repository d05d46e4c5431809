import os
import pty
import subprocess


def steps(repo, *arguments):
    return [(step["action"], step["title"]) for step in repo.vc("discover", *arguments)]


def test_ruffs_findings_are_filed_once_kept_current_and_closed_when_gone(repo):
    repo.write({"ruff.toml": 'lint.select = ["F"]\n', "a.py": "import os\n", "b.py": "import re\n"})
    a, b = "Fix ruff's findings in a.py", "Fix ruff's findings in b.py"

    assert steps(repo, "--dry-run") == [("file", a), ("file", b)]
    assert repo.issue_file.read_text() == ""
    assert steps(repo, "--label", "mine") == [("file", a), ("file", b)]
    assert [it["labels"] for it in repo.bd("ready")] == [["finding", "lint", "mine", "ruff"]] * 2
    repo.write({"a.py": "\n\nimport os\n"})
    assert steps(repo) == []
    repo.write({"a.py": "import os, sys\n", "b.py": ""})
    assert steps(repo, "--partial", "--dry-run") == [("update", a)]
    assert steps(repo) == [("update", a), ("close", b)]
    repo.bd("close", repo.bd("ready")[0]["id"])
    repo.write({"b.py": "import re\n"})
    assert steps(repo) == [("reopen", b)]


def test_a_failing_test_has_gone_only_when_it_is_seen_to_pass(repo):
    def after(source):
        repo.write({"test_cart.py": f"import pytest\n{source}\n"})
        repo.run("python", "-B", "-m", "pytest", "--junitxml=out.xml", *quickly, status=None)
        return [action for action, _ in steps(repo, "out.xml")]

    quickly = ("-p", "no:cacheprovider", "--disable-plugin-autoload")
    assert after("def test_total(): assert False") == ["file"]
    assert after("def test_total(): pytest.skip()\ndef test_other(): pass") == []
    assert after("def test_total(): pass") == ["close"]


def test_bd_lists_likely_duplicates_and_merges_only_those_that_are_named(repo):
    first = repo.create("CSV export does not quote commas")
    second = repo.create("CSV export: quote commas", "-d", "Also in cells")
    third = repo.create("csv export does not quote commas!")
    repo.create("Translate the manual")

    [group] = repo.bd("duplicates")

    assert (group["original"]["id"], [it["id"] for it in group["duplicates"]]) == (
        first,
        [third, second],
    )
    repo.bd("duplicates", "--merge", second, "--into", first)
    assert [repo.show(it)["status"] for it in (first, second, third)] == ["open", "closed", "open"]
    assert "Also in cells" in repo.show(first)["comments"][0]["text"]


def test_bd_create_mentions_a_near_match_only_in_a_terminal(repo):
    known = repo.create("CSV export does not quote commas")
    create = ["bd", "create", "Quote commas in the CSV export"]
    screen, terminal = pty.openpty()

    subprocess.run(create, cwd=repo.path, env=repo.env, stdout=terminal, check=True)

    assert f"Resembles {known}" in os.read(screen, 4096).decode()
    assert "Resembles" not in repo.run(*create).stdout
    for descriptor in (screen, terminal):
        os.close(descriptor)
