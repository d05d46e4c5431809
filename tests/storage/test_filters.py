"""Each filter and query keeps the issues that it should."""

import json
import shlex
import unicodedata

import pytest

from storage.tracker.criteria import CRITERIA


def link(kind, target):
    return [{"depends_on_id": f"shop-{target}", "type": kind}]


ISSUES = {
    "a": {"priority": 0, "issue_type": "bug", "labels": ["ui", "tech-debt"], "assignee": "Ann"}
    | {"description": "It Crashes", "due_at": "2020-03-01T12:00:00Z", "external_ref": "GH-9"},
    "b": {"issue_type": "feature", "notes": "Tried", "dependencies": link("blocks", "a")}
    | {"metadata": {"team": "Pay", "size": 3}, "created_at": "2021-06-01T12:00:00Z"},
    "c": {"priority": 4, "labels": ["ui"], "dependencies": link("parent-child", "d")}
    | {"defer_until": "2999-01-01T00:00:00Z", "updated_at": "2998-01-01T00:00:00Z"},
    "d": {"issue_type": "epic", "spec_id": "docs/Pay.md"},
    "p": {"status": "pinned"},
    "z": {"status": "closed", "closed_at": "2022-01-01T12:00:00Z"},
}
KEPT = {
    "list --desc-contains crash": "a",
    "list --notes-contains TRIED": "b",
    "list --external-contains gh-": "a",
    "list --spec docs/pay": "d",
    "list --priority-min P2 --priority-max 3": "bd",
    "list --created-after 2021-01-01": "b",
    "list --created-before 2021-01-01": "acd",
    "list --updated-after tomorrow": "c",
    "list --updated-before tomorrow": "abd",
    "list --all --closed-after 2021-01-01 --closed-before 2023-01-01": "z",
    "list --due-after 2020-01-01 --due-before 2021-01-01": "a",
    "list --defer-after +1d": "c",
    "list --defer-before +1d": "",
    "list --exclude-label UI,x": "bd",
    "list --exclude-type feat --exclude-type Epic": "ac",
    "list --label-pattern TECH-*": "a",
    "list --label-regex 'tech-(DEBT|x)'": "a",
    "list --metadata-field team=pay --metadata-field size=3": "b",
    "list --has-metadata-key team": "b",
    "list --empty-description": "bcd",
    "list --no-labels": "bd",
    "list --no-parent": "abd",
    "list --pinned": "p",
    "list --all --no-pinned": "abcdz",
    "list --deferred": "c",
    "list --overdue": "a",
    "list --created-after ''": "abcd",
    "list --ready": "ad",
    "list --state closed": "z",
    "list --filter-parent d": "c",
    "list -t enhancement": "b",
    "list --id SHOP-Z": "z",
    "list -l UI -l Tech-Debt": "a",
    "list --no-labels --reverse --sort id -n 1": "d",
    "ready --include-deferred": "acd",
    "ready --exclude-type epic": "a",
    "search item --no-labels --sort id -r -n 2": "pz",
    "children d": "c",
    "stale": "abdp",
    "stale -s closed -d 1": "z",
    "query priority<=2 AND NOT type=epic": "abp",
    "query 'label=UI or type=feat and assignee=none'": "abc",
    "query '(label=ui OR type=feat) AND assignee=none'": "bc",
    "query label!=ui": "bdp",
    "query status!=open": "pz",
    "query 'id=shop-* AND closed<2023-01-01' -a": "z",
    "query updated>7d": "c",
    "query created=2021-06-01T12:00:00Z": "b",
    """query 'description="it crashes"'""": "a",
    "query parent=shop-d OR pinned=true OR metadata.team=pay": "bcp",
}
MISTAKES = {
    "list --created-after soon": "invalid time",
    "list --priority-max 9": "invalid priority",
    "list --label-regex '('": "invalid --label-regex",
    "list --metadata-field team": "KEY=VALUE",
    "list --format '{{range .X}}'": "invalid format",
    "query colour=red": "invalid field",
    "query 'title>a'": "= or !=",
    "query '(type=bug'": "closing parenthesis",
    "query type=bug label=x": "AND or OR",
    """query 'title="open'""": "a value",
    "query ''": "a field",
    """query 'created>""'""": "invalid time",
    f"query '{'(' * 400}'": "Split it",
    "ready --claim -a ann": "unassigned",
    "show": "--current",
}


@pytest.fixture
def shop(bd, repo):
    then = dict.fromkeys(("created_at", "updated_at"), "2020-01-01T12:00:00Z") | {"priority": 2}
    lines = ({"id": f"shop-{n}", "title": f"Item {n}"} | then | it for n, it in ISSUES.items())
    repo.write({"in.jsonl": "\n".join(map(json.dumps, lines))})
    bd("import", "in.jsonl")
    return lambda line: "".join(sorted(it[-1] for it in bd.ids(*shlex.split(line))))


def test_each_filter_keeps_what_it_should(bd, shop):
    assert {line: shop(line) for line in KEPT} == KEPT
    assert set(CRITERIA) <= set(" ".join(KEPT).split())
    assert bd("count", "--no-labels", "--id", "shop-a,shop-z") == {"count": 1}


def test_a_mistake_is_explained(bd):
    for line, cure in MISTAKES.items():
        assert cure in bd.run(*shlex.split(line), status=1).err, line


def test_matching_ignores_case_in_every_script(bd):
    typed_as = {
        "Ошибка": "оШИБКА",
        "Überweisung": "überWEISUNG",
        "Straße": "STRASSE",
        "ΟΔΟΣ": "οδος",
        "İzmir": "izmir",
        "KAPI": "kap\u0131",
        unicodedata.normalize("NFD", "Éclair"): "éCLAIR",
    }
    for number, (stored, typed) in enumerate(typed_as.items()):
        fields = ("-l", stored, "-a", stored, "-d", stored)
        bd("create", f"{stored}!", "--id", f"shop-{number}", *fields)
        bd("remember", stored, "--key", number)
        for flag in ("--title", "--label", "--label-any", "--assignee", "--desc-contains"):
            assert bd.ids("list", flag, typed) == [f"shop-{number}"], (flag, typed)
        assert bd.ids("search", typed) == bd.ids("query", f"label={typed}") == [f"shop-{number}"]
        assert bd("memories", typed) == {str(number): stored}


def test_links_are_drawn_for_other_programs(bd, shop):
    def drawn(line):
        return bd.run(*shlex.split(line)).out

    bd("update", "a", "--title", 'Say "hi"')

    assert json.loads(drawn("list --format json")) == bd("list")
    assert drawn("list --format digraph") == "shop-b shop-a\nshop-c shop-d\n"
    assert drawn("list --format '{{.Type}}!'") == "blocks!\nparent-child!\n"
    for line in ("list --format dot", "graph b --dot"):
        assert '"shop-b" -> "shop-a" [label="blocks"];' in drawn(line)
        assert r'Say \"hi\""];' in drawn(line)
    assert drawn("dep tree b --format mermaid").endswith('Say #34;hi#34;"]\n  n0 --> n1\n')
    assert "Item d\n└ shop-c" in drawn("list --tree")
    assert "It Crashes" in drawn("list --long")
    assert "docs/Pay.md" in drawn("show d --long")
    assert drawn("view --short --id d") == "shop-d [P2 open] Item d\n"
    assert (
        drawn("query --parse-only id=a or id=b and not id=c") == "(id=a OR (id=b AND NOT id=c))\n"
    )
