"""The quick way into the everyday commands is the same program as the long way."""

import json
import re

import pytest
import typer

from storage.cli import app, fast_path
from storage.cli.invocation import Invocation
from storage.database import Connection


def test_both_entries_give_the_same_answers(bd, capfd):
    bd.create("e", "-t", "epic")
    bd.create("a", "-l", "x,y", "--parent", "e", "-a", "ann", "-p", "0")
    bd.create("b", "-l", "x", "--deps", "a")
    bd.create("c", "-l", "y", "-t", "bug")

    for line in (
        "--sandbox --no-daemon ready --allow-stale --limit 2 --json",
        "--json ready -t bug -t epic --unassigned --sort=oldest",
        "ready --parent e -p P0 --actor me --no-auto-flush --no-auto-import --json",
        "list --json --tree=false --status open --limit=0",
        "list --json -l x -l y -a ann",
        "list --json --all --label-any x,y --no-assignee --title B",
        "show a nope shop-b --json",
    ):
        assert fast_path.answer(Invocation(), line.split()), line
        quick = capfd.readouterr()
        assert app.run(Invocation(), line.split()) == 0
        assert capfd.readouterr() == quick, line
        assert '"id"' in quick.out, line


def test_every_thin_flag_means_the_same_to_typer():
    group = typer.main.get_command(app.app)
    for command, flags in fast_path.FLAGS.items():
        known = {
            flag: param.name
            for param in group.get_command(None, command).params
            for flag in param.opts
        }
        assert flags.items() <= (known | {"--tree=false": "flat"}).items()


@pytest.mark.parametrize(
    "line",
    [
        *("", "--json", "stats --json", "show --json", "ready --json --help"),
        *("ready --json -n", "ready --json -n x", "list --json extra", "list --json=false"),
    ],
)
def test_anything_else_is_left_to_typer(line):
    assert not fast_path.answer(Invocation(), line.split())


def test_both_entries_make_the_same_changes(bd, capfd):
    bd.create("a")

    def story(entry):
        title = "Title -p 1 -t Bug -d Words --acceptance=Done -l x,y -l z --deps a --json"
        entry(Invocation(), ["create", *title.split()])
        issue = json.loads(capfd.readouterr().out)["id"]
        for line in ("update {} --claim --notes n", "update {} -s open -s blocked", "close {} -f"):
            entry(Invocation(), line.format(issue).split())
        told = capfd.readouterr().out + json.dumps(bd.show(issue))
        return re.sub(r"\d{4}-[\d\-T:.]+Z", "TIME", told.replace(issue, "ID"))

    quick = story(fast_path.answer)

    assert quick == story(app.run)
    assert '"close_reason": "Closed"' in quick


def test_more_rows_take_no_more_queries(bd, monkeypatch):
    statements = []
    stream = Connection.stream

    def counted(self, sql, /, **parameters):
        statements.append(sql)
        return stream(self, sql, **parameters)

    def queries_after_adding(names):
        for name in names:
            bd.create(name, "--deps", "root")
            bd("create", "Free")
        statements.clear()
        for line in ("list", "ready", "blocked", "show shop-root", "stats"):
            bd(*line.split())
        return len(statements)

    monkeypatch.setattr(Connection, "stream", counted)
    bd.create("root")
    assert queries_after_adding("a") == queries_after_adding("bcd") > 0
