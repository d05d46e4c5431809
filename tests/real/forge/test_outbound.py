"""What vc tells a forge. The runs are real, with a shell script as their agent."""

import re
from html import unescape

import pytest

from executor.forge import text
from executor.forge.connect import connect
from executor.forge.errors import ForgeUnavailable
from executor.project import open_project
from executor.sync import inbound, outbound
from storage.ledger.forge import outbox
from tests.support.executing import WRITE_A_FILE, blocker, report
from tests.support.forge.bed import OWNER, STRANGER, WRITER
from tests.support.forge.proxy import WRITES
from tests.support.in_process import execute
from tests.support.repo import wait_until

ASK = report("question", "Which rate applies?")


def start(forge, repo, monkeypatch, by=OWNER, **keys):
    """Return a function that syncs. vc.toml has no [forge], so that the executor does not."""
    forge.connect(repo, by=by)
    repo.commit({"vc.toml": ""})
    repo.enter(monkeypatch)
    keys |= {"kind": forge.kind, "url": forge.url, "repo": forge.repo}

    def sync():
        project, messages = open_project({"forge": keys}, start=repo.path), []
        project.listeners.append(lambda event: messages.append(event.message))
        client = connect(project)
        inbound.pull(project, client)
        outbound.push(project, client)
        return "\n".join(messages)

    return sync


def only_comment(forge, number):
    [comment] = [it for it in forge.comments(number) if it["body"].startswith("<!-- vc:")]
    return comment


def said(forge, number):
    return text.visible(only_comment(forge, number)["body"])


def notifications(forge, person):
    listed = forge.api("GET", "notifications", person)
    return sorted(it["subject"]["title"] for it in listed)


def test_one_comment_follows_the_work_until_the_commit_is_on_the_base(forge, repo, monkeypatch):
    sync = start(forge, repo, monkeypatch)
    number = forge.issue("Add tax")
    sync()
    first = only_comment(forge, number)["id"]
    assert said(forge, number).startswith("**vc has taken this,**")

    execute(repo, ASK)
    sync()
    assert "> Which rate applies?\n\nReply here to answer" in said(forge, number)

    forge.comment(number, "Twenty percent")
    sync()
    execute(repo)
    repo.vc("accept")
    repo.git("push", "origin", "vc/landed:refs/heads/preview")
    sync()
    assert said(forge, number).startswith("**vc has a change ready**")
    assert forge.show(number)["state"] == "open"

    # Squashed by someone else, and without the line by which the forge would close the issue.
    forge.push("main", {"a": "a"}, f"Squashed\n\n    Vc-Run: {repo.runs()[-1]['id']}")
    sync()
    assert forge.show(number)["state"] == "closed"
    assert said(forge, number) == "**vc has finished its change.** It passed the gates."
    assert only_comment(forge, number)["id"] == first

    forge.reopen(number, WRITER)
    sync()
    assert forge.show(number)["state"] == "open"


def test_each_ending_says_what_a_reply_does_and_nothing_private(github, repo, monkeypatch):
    sync = start(github, repo, monkeypatch)
    failing, held, done, dropped, later = map(
        github.issue, ["Fail", "Hold", "Done", "Drop", "Next"]
    )
    github.block(later, failing)
    sync()
    github.unlabel(dropped)
    sync()
    monkeypatch.setenv("SHOP_API_KEY", "plain-looking")
    gate = 'test ! -e bad || { echo "$PWD/bad: @sam broke it: $(cat bad)"; false; }'
    agent = f"""case $(cat "$VC_ISSUE_FILE") in
        *'"Fail"'*) printf 'plain-%s' looking > bad;;
        *'"Done"'*) {report("already_done", "It is.")};;
        *) {WRITE_A_FILE};;
    esac"""

    execute(repo, agent, gate, land="review")
    sync()

    assert said(github, failing).startswith("**vc has parked this** after 1 run.")
    assert "\nbad: @sam broke it: [secret]\n" in said(github, failing)
    assert not re.search(f"{repo.scratch}|@sam|vc retry", only_comment(github, failing)["body"])
    assert "A reply here does not approve it" in said(github, held)
    assert "> It is.\n\nClose the issue if you agree" in said(github, done)
    assert said(github, dropped).startswith("**vc has stopped:** the label was removed.")
    assert said(github, later).endswith(f"waits for:\n\n- #{failing}")
    assert len(github.issues("open")) == 5
    github.proxy.requests.clear()
    sync()
    assert github.proxy.seen(f"{WRITES}.*/repos/") == []


@pytest.mark.parametrize("lost", ["POST", "DELETE"])
def test_a_write_whose_answer_is_lost_is_not_repeated(forge, repo, monkeypatch, lost):
    sync = start(forge, repo, monkeypatch, by=WRITER)
    number = forge.issue("Add tax")
    copied = forge.comment(number, " " + text.marked(f"status:{number}", "Mine"), STRANGER)
    sync()
    execute(repo, ASK)

    fault = forge.proxy.failing(f"^{lost} .*comments", None, carried_out=True)
    with fault, pytest.raises(ForgeUnavailable):
        sync()
    sync()

    theirs, ours = forge.comments(number)
    assert (theirs["id"], theirs["body"][-4:]) == (copied, "Mine")
    assert "Which rate applies?" in ours["body"]
    assert len(forge.proxy.seen("^POST .*comments")) == 2


def test_a_rebuilt_database_leaves_the_question_standing(github, repo, monkeypatch):
    sync = start(github, repo, monkeypatch)
    number = github.issue("Add tax")
    sync()
    execute(repo, ASK)
    sync()
    asked = only_comment(github, number)

    repo.lose_database()
    repo.issue_file.write_text("")
    sync()
    sync()

    assert only_comment(github, number) == asked


def test_a_refusal_is_reported_once_and_stops_nothing_else(github, repo, monkeypatch):
    sync = start(github, repo, monkeypatch)
    locked, other = github.issue("Locked"), github.issue("Other")

    with github.proxy.failing(f"^POST .*/issues/{locked}/comments", 422):
        assert f"refused to take a comment on #{locked}" in sync()
        repo.sql("UPDATE forge_outbox SET due_at = 1 WHERE refusal IS NOT NULL")
        assert "refused" not in sync()
    sync()
    assert (len(github.comments(locked)), len(github.comments(other))) == (0, 1)

    repo.sql("UPDATE forge_outbox SET due_at = 1 WHERE refusal IS NOT NULL")
    sync()
    assert len(github.comments(locked)) == 1
    with open_project({}, start=repo.path).reading() as db:
        assert outbox.unsent(db) == 0


def test_a_post_that_the_forge_fails_on_holds_up_no_other(github, repo, monkeypatch):
    sync = start(github, repo, monkeypatch)
    numbers = broken, _ = github.issue("Broken"), github.issue("Other")

    with github.proxy.failing(f"^POST .*/{broken}/comments", 500), pytest.raises(ForgeUnavailable):
        sync()
    assert [len(github.comments(it)) for it in numbers] == [0, 1]
    sync()
    assert [len(github.comments(it)) for it in numbers] == [1, 1]


def test_a_discovery_is_filed_once_and_only_after_triage(forge, repo, monkeypatch):
    sync = start(forge, repo, monkeypatch, file_discoveries=True)
    number = forge.issue("Add tax")
    sync()
    found = {"title": "Ask @sam about rounding", "description": "Fixes #1"}
    agent = report("blocked", "Stuck", found, "Rename things", blocker("Upgrade"))
    execute(repo, agent, max_missions=1)
    sync()
    assert len(forge.issues()) == 1

    [chosen] = [it["id"] for it in repo.bd("list") if it["title"] == found["title"]]
    repo.vc("triage", "--accept", chosen)
    fault = forge.proxy.failing("^POST .*/issues$", None, carried_out=True)
    with fault, pytest.raises(ForgeUnavailable):
        sync()
    sync()

    _, filed = forge.issues()
    assert filed["title"] == text.inert(found["title"]) != found["title"]
    assert f"while working on #{number}." in filed["body"]
    assert filed["body"].endswith(text.inert("Fixes #1"))
    assert repo.show(chosen)["external_ref"] == filed["html_url"]

    execute(repo)
    sync()
    assert forge.show(filed["number"])["state"] == "open"
    repo.git("push", "origin", "vc/landed:main")
    sync()
    assert forge.show(filed["number"])["state"] == "closed"


def test_gitea_notifies_the_maintainer_of_a_question(gitea, repo, monkeypatch):
    sync = start(gitea, repo, monkeypatch, by=WRITER)
    gitea.issue("Add tax")
    sync()
    wait_until(lambda: notifications(gitea, OWNER), "the first notification")
    gitea.api("PUT", "notifications")
    assert notifications(gitea, OWNER) == []

    execute(repo, ASK)
    sync()

    wait_until(lambda: notifications(gitea, OWNER) == ["Add tax"], "the question's notification")


def test_gitea_acts_on_raw_text_and_not_on_inert_text(gitea, repo):
    gitea.connect(repo)
    spared, hit = gitea.issue("Spared", labels=[]), gitea.issue("Hit", labels=[])

    def words(number):
        refs = (f"#{number}", f"{gitea.repo}#{number}", gitea.show(number)["html_url"])
        lines = [f"Fixes {ref} @{STRANGER} (@{STRANGER})" for ref in refs]
        return "\n\n".join([*lines, "![a](b.png) <b>c</b> [d](e) [[f]] &#64;sam <!-- g -->"])

    posts = {"Inert": f"{text.inert(words(spared))}\n\n{text.code_block(words(spared))}"}
    for title, body in (posts | {"Raw": words(hit)}).items():
        gitea.comment(gitea.issue(title, body, labels=[]), body)
        gitea.push("main", {title: title}, f"{title}\n\n{body}", by=OWNER)

    wait_until(lambda: gitea.show(hit)["state"] == "closed", "the raw text to close its issue")
    wait_until(lambda: notifications(gitea, STRANGER) == ["Raw"], "the raw text's mention alone")
    assert gitea.show(spared)["state"] == "open"
    assert gitea.api("GET", f"issues/{spared}/timeline") in (None, [])
    asked = {"Mode": "comment", "Context": f"/{gitea.repo}", "Text": text.inert(words(spared))}
    page = gitea.ask("POST", "/markdown", **asked).body.decode()
    assert set(re.findall(r"<(\w+)", page)) == {"p"}
    shown = unescape(re.sub("</?p.*?>", "", page)).replace(text.BREAK, "")
    assert shown.split() == words(spared).split()
