"""`vc report`, `vc diff` and `vc accept` agree on what waits."""

from tests.support.executing import WRITE_A_FILE, by_run, drain, report

KEYS = ("commit", "run", "issue", "subject")


def named(landings):
    return [[it[key] for key in KEYS] for it in landings]


def agreed_report(repo):
    found, dry_run = repo.vc("report"), repo.vc("accept", "--dry-run")
    assert named(found["landed"]) == named(dry_run["would_accept"]) == named(repo.vc("diff"))
    assert (found["to_accept"], found["would_drop"]) == (
        len(found["landed"]),
        dry_run["would_drop"],
    )
    return found


def test_the_report_lists_what_accept_brings_in_whoever_landed_it(repo):
    clash, kept, done = repo.create("Clash"), repo.create("Kept"), repo.create("Done")
    agent = by_run(
        f"{WRITE_A_FILE}; {report(cost_usd=1)}",
        Clash="echo ours > README.md",
        Done=report("already_done", cost_usd=0.5, duplicate_of=kept),
    )
    drain(repo, agent, "--once")
    drain(repo, agent)
    repo.commit({"README.md": "theirs\n"})
    refs = repo.git("for-each-ref")

    found, screen = agreed_report(repo), repo.run("vc", "report").stdout

    assert (found["night"]["runs"], found["night"]["cost_usd"]) == (3, 1.5)
    assert [[it["issue"] for it in found[key]] for key in ("landed", "would_drop", "closed")] == [
        [kept],
        [clash],
        [done],
    ]
    assert "Landed (1)  vc accept brings in 1 landing\n" in screen
    assert "$ vc diff   $ vc revise ID -m TEXT   $ vc accept --sync" in screen
    assert f"duplicate of {kept}" in screen
    assert "conflicts with main in README.md" in screen
    assert "To see which still apply" in repo.run("vc", "status").stdout
    assert repo.git("for-each-ref") == refs
    assert [it["issue"] for it in repo.vc("accept")["accepted"]] == [kept]
