"""Work that waits in a database of an earlier schema is carried on to its end."""

from tests.support.executing import WRITE_A_FILE, by_run, report
from tests.support.forked_executor import ForkedExecutor
from tests.support.in_process import execute
from tests.support.machines import violations
from tests.support.old_schemas import BACK_TO_SCHEMA

GATE = "test ! -e broken"
AGENT = by_run(
    Parked_1="touch broken",
    Parked=f"rm -f broken; {WRITE_A_FILE}",
    Asks_1=f"touch draft.txt; {report('question', 'Which rate?')}",
    Finds=f"{WRITE_A_FILE}; {report('completed', 'Did it', 'Receipts round down')}",
    Killed_1="touch half.txt",
)


def go_back(repo, version):
    for statement in BACK_TO_SCHEMA[version]:
        repo.sql(statement)
    if repo.new_database:
        repo.sql(f"UPDATE vc_schema SET version = {version}")
    else:
        repo.sql(f"PRAGMA user_version = {version}")


def test_work_in_each_state_is_finished_after_an_upgrade(repo):
    parked, asks, _ = map(repo.create, ("Parked", "Asks", "Finds"))
    execute(repo, AGENT, GATE, repairs=0)
    held = repo.create("Held")
    execute(repo, AGENT, GATE, land="review")
    killed = repo.create("Killed")
    assert ForkedExecutor(repo, AGENT, GATE, dies_at=GATE).wait() < 0
    assert repo.show(killed)["status"] == "in_progress"
    repo.create("Open", "--deps", held)
    repo.bd("defer", deferred := repo.create("Deferred"))
    issues = repo.issue_file.read_text()
    go_back(repo, min(BACK_TO_SCHEMA))

    assert repo.run("bd", "export").stdout == issues
    assert "Which rate?" in repo.run("vc", "report", "--all").stdout
    repo.vc("approve", held, "--gate", GATE)
    repo.vc("retry", parked)
    repo.vc("retry", asks, "-m", "The standard one")
    repo.vc("triage", "--accept-all")
    repo.bd("undefer", deferred)
    execute(repo, AGENT, GATE)
    repo.vc("accept", "--gate", GATE)

    ended = repo.bd("list", "--all")
    assert [it["status"] for it in ended] == ["closed"] * 8
    work = {"draft.txt", "half.txt", *(f"{it['id']}.txt" for it in ended)}
    assert set(repo.git("ls-files", "*.txt").split()) == work
    assert violations(repo) == {}
