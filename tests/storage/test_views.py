"""What a person sees."""

import json
import sys

HOSTILE = "[bold]:smile: \x1b]0;owned\x07 [/nothing]"


def test_text_is_never_markup_or_control_codes(bd):
    bd.create("a")
    outputs = [
        bd.run("create", HOSTILE, "--id", "shop-b", "-d", HOSTILE, "-a", HOSTILE, "--deps", "a"),
        *(bd.run(*line.split()) for line in ("list", "blocked", "show a", "show b", "close a b")),
    ]
    for output in outputs:
        assert "[bold]:smile: \ufffd]0;owned\ufffd [/nothing]" in output.out
        assert "\x1b" not in output.out


def test_rows_fit_80_columns_and_stay_whole_in_a_pipe(bd, monkeypatch):
    title = " ".join(f"word{number}" for number in range(40))
    bd("create", title, "--id", "shop-a", "-d", "x" * 200)
    assert f"shop-a  P2   open    task  {title}\n" in bd.run("list").out

    monkeypatch.setenv("COLUMNS", "80")
    for line in ("list", "ready", "show a"):
        shown = bd.run(*line.split()).out
        assert max(map(len, shown.splitlines())) <= 80
        assert {"shop-a", *title.split()} <= set(shown.split())


def test_a_closed_issue_shows_its_reason_and_comments(bd, repo):
    comment = {"id": 7, "author": "vc", "text": "Gates passed"}
    closed = {"id": "shop-a", "title": "A", "status": "closed", "close_reason": "Landed as abc"}
    repo.issue_file.write_text(json.dumps(closed | {"comments": [comment]}))

    shown = bd.run("show", "a").out

    assert "Close reason\n  Landed as abc" in shown
    assert "Gates passed" in shown
    assert bd.show("a")["comments"][0]["id"] == "7"


def test_a_cut_list_says_so_and_quiet_says_nothing(bd):
    assert bd.run("-q", "create", "One").out == bd.run("create", "Two", "-q").out == ""
    assert "The first 1 issue; `--limit 0` shows all." in bd.run("list", "-n", "1").out


def test_piping_into_head_is_quiet(repo):
    lines = (json.dumps({"id": f"shop-{n}", "title": "long " * 90}) + "\n" for n in range(300))
    repo.issue_file.write_text("".join(lines))

    for command in ("list --all", "list --all --json", "export"):
        done = repo.run("bash", "-c", f"bd {command} | head -n 1; echo $PIPESTATUS")
        assert (done.stdout.splitlines()[1:], done.stderr) == (["141"], "")


def test_a_git_that_exits_without_reading_its_input_does_not_end_bd(repo):
    program = """if True:
        import sys
        from storage.cli import main
        from storage.git import Git

        more_than_a_pipe_holds = "x" * 2**20
        main.run = lambda _: Git(".").attempt("version", stdin=more_than_a_pipe_holds).status
        sys.exit(main.run_as_process())"""

    assert repo.run(sys.executable, "-c", program).returncode == 0
