"""An executor writes the issue file only for what it changed itself."""

from tests.support.in_process import environment_of, execute
from tests.support.lines import FILE, by_id, line


def test_with_nothing_to_do_it_leaves_an_older_branchs_file_alone(repo):
    repo.commit({FILE: line("a")})
    repo.git("branch", "old")
    repo.commit({FILE: line("a", 2, status="closed") + line("b", labels=["no-auto-claim"])})
    repo.show("a")
    repo.git("switch", "-q", "old")

    with environment_of(repo):
        execute(repo)
        assert repo.git("status", "--porcelain") == ""

        repo.issue_file.write_text(line("a") + line("c"))
        execute(repo)

    issues = by_id(repo.issue_file.read_text())
    assert [issues[f"shop-{name}"].get("status") for name in "abc"] == ["closed", None, "closed"]
