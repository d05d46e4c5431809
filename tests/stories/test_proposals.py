"""What an agent files with `bd create`, when things go wrong."""

from tests.stories.slow.test_confinement import warnings_of_runs
from tests.support.executing import by_run, command_line, endings, pause, while_paused
from tests.support.in_process import environment_of, execute

FILE = "$TMPDIR/proposed-issues.jsonl"


def test_what_an_agent_filed_has_a_fate_though_the_executor_was_killed(repo):
    repo.create("One")
    executor = repo.start(*command_line(f"bd create 'TSV is wrong too'; {pause(repo)}", "--once"))

    with while_paused(repo):
        executor.kill()
        executor.wait()
        repo.run("vc", "cleanup")

    assert endings(repo) == [("interrupted", "crash")]
    assert repo.sql("SELECT title, fate FROM discoveries") == [("TSV is wrong too", "interrupted")]


def test_an_agent_is_told_what_its_proposal_loses(repo, session):
    repo.create("One")
    agent = "bd create Caches -t spike --acceptance Fast 2> ~/told; bd q Logs 2>> ~/told; touch a"

    with environment_of(repo):
        execute(repo, agent, gate=None)

    fields, kind = (repo.home / "told").read_text().splitlines()
    assert "without its acceptance criteria." in fields
    assert "as a task" in kind
    [filed] = repo.bd("list", "--title", "Caches")
    assert (filed["issue_type"], filed.get("acceptance_criteria")) == ("task", None)


def test_damaged_or_oversize_proposals_cost_only_themselves(repo, session):
    for title in ("Damaged", "Runaway"):
        repo.create(title)
    agent = by_run(
        Damaged=f"""printf 'oops\\n{{}}\\n' > {FILE}; bd create Kept; touch one
            yes | head -c 3000000 | bd create Long --body-file - 2> ~/refused; true""",
        Runaway=f"truncate -s 1G {FILE}; touch two",
    )

    with environment_of(repo):
        execute(repo, agent, gate=None)

    assert endings(repo) == [("landed", None)] * 2
    assert repo.sql("SELECT title FROM discoveries") == [("Kept",)]
    assert "limit of 4 MiB" in (repo.home / "refused").read_text()
    *damaged, oversize = warnings_of_runs(session).split("\n")
    assert len(damaged) == 2
    assert "limit of 4 MiB" in oversize
