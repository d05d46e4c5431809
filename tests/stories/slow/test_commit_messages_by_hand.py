"""Commit messages when a person, a reviewer or a hook has a say in the work."""

import json
import shlex
from pathlib import Path

import pytest

from tests.support.executing import drain, report
from tests.support.messages import QUOTE, conventional_history, landed_message, with_repair

GATE = ("--gate", "true")


def test_approval_keeps_the_message_and_undo_reverts_it_by_name(repo):
    conventional_history(repo)
    issue = repo.create("Commas break the export", "-t", "bug", "--external-ref", "PROJ-12")
    question = report("question", "Should tabs be quoted too?")
    drain(repo, with_repair(question), gate="test ! -e broken")

    repo.vc("approve", issue, *GATE)
    approved = landed_message(repo)
    repo.vc("undo", issue, *GATE)

    assert approved.startswith("fix: quote commas\n\nNames have them.\n\nFixes PROJ-12\n\n")
    assert approved.endswith("Vc-Agent: command")
    assert landed_message(repo).startswith("revert: fix: quote commas\n\nThis reverts ")
    assert "\n\nRefs PROJ-12\n\n" in landed_message(repo)
    assert "Vc-Agent" not in landed_message(repo)


def test_a_revert_names_the_commit_that_a_rebase_made_of_the_landing(repo):
    issue = repo.create("Commas break the export")
    drain(repo, QUOTE, "--auto-accept")
    repo.git("commit", "-q", "--amend", "--no-edit", "--date", "2020-01-01T00:00:00Z")

    repo.vc("undo", issue, *GATE)

    assert f"This reverts {repo.git('rev-parse', 'main')[:12]}," in landed_message(repo)


def test_a_persons_message_is_kept_as_written(repo):
    conventional_history(repo)
    issue = repo.create("Commas break the export")
    Path(repo.vc("takeover", issue, *GATE)["path"], "export.py").write_text("quoted\n")

    repo.vc("submit", issue, "-m", "Quote commas\n\nAlso fixes #9.", *GATE)

    assert landed_message(repo).startswith("Quote commas\n\nAlso fixes #9.\n\nVc-Issue")


@pytest.mark.parametrize("land", ["commit", "review"])
def test_work_that_a_reviewer_finds_incomplete_closes_nothing(repo, land):
    found = {"verdict": "incomplete", "summary": "Tabs remain", "remaining": [{"title": "Tabs"}]}
    boss = f'printf %s {shlex.quote(json.dumps(found))} > "$VC_REPORT_FILE"'
    settings = '[supervisor]\nagent = "boss"\nassess = false\n[agents.boss]\ncommand = '
    repo.write({"vc.toml": settings + json.dumps(boss)})
    issue = repo.create("Commas break the export", "--external-ref", "#12")

    drain(repo, QUOTE, "--once", "--land", land)
    if land == "review":
        assert "Refs #12" in repo.git("log", "-1", "--format=%B", repo.runs()[0]["saved_ref"])
        repo.vc("approve", issue, *GATE)

    assert landed_message(repo).startswith("Quote commas\n\nNames have them.\n\nRefs #12\n\n")


def test_a_hook_that_wants_a_new_style_gets_the_agents_own_subject(repo):
    for number in range(5):
        repo.git("commit", "--allow-empty", "-m", f"Add part {number}")
    hook = repo.path / ".git" / "hooks" / "commit-msg"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text('#!/bin/sh\ngrep -q "^fix: " "$1"\n')
    hook.chmod(0o755)
    repo.create("Commas break the export")

    drain(repo, f"touch a; {report(subject='fix: quote commas')}", "--repairs", "0")

    assert landed_message(repo).startswith("fix: quote commas\n")


@pytest.mark.parametrize(
    ("second", "subject"),
    [
        (report(subject="Quote commas and tabs"), "Quote commas and tabs"),
        (report(summary="Addressed the feedback."), "Quote commas"),
    ],
    ids=["a new message", "none"],
)
def test_revised_work_lands_under_one_message(repo, second, subject):
    issue = repo.create("Commas break the export")
    drain(repo, QUOTE)

    repo.vc("revise", issue, "-m", "Tabs too")
    drain(repo, f"touch tabs; {second}")

    assert repo.git("log", "--format=%s", "main..vc/landed") == subject
    assert "feedback" not in landed_message(repo)


@pytest.mark.parametrize(
    ("second", "subject"),
    [
        (report(summary="Quote tabs as well. Names have those too."), "Quote tabs as well ({})"),
        ("true", 'Follow up on "Commas break the export" ({})'),
    ],
    ids=["from the summary", "with no report"],
)
def test_a_follow_up_has_its_own_subject(repo, second, subject):
    issue = repo.create("Commas break the export")
    drain(repo, "touch commas", "--auto-accept")

    repo.vc("revise", issue, "-m", "Tabs too")
    drain(repo, f"touch tabs; {second}")

    assert repo.git("log", "--format=%s", "main..vc/landed") == subject.format(issue)
    assert landed_message(repo).count("Quote tabs") <= 1


def test_a_landing_on_a_remote_has_the_same_message(repo):
    conventional_history(repo)
    remote = repo.scratch / "shop.git"
    repo.git("clone", "-q", "--bare", "--template=", ".", remote)
    repo.git("remote", "add", "origin", remote)
    repo.create("Commas break the export", "-t", "bug", "--external-ref", "#12")

    drain(repo, QUOTE, "--remote", "origin")

    message = repo.git("-C", remote, "log", "-1", "--format=%B", "vc/landed")
    assert message.startswith("fix: quote commas\n\nNames have them.\n\nFixes #12\n\n")
    assert message.endswith("Vc-Agent: command")
