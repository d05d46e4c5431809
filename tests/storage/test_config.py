"""`bd config`, `bd kv`, and a tracker's own statuses and types."""

import json
import random

import pytest

from storage.settings.document import values_in, with_value

SETTINGS = ".beads/config.yaml"


@pytest.mark.parametrize(
    "declared",
    [
        'status.custom: "qa,review"\ntypes.custom: research\n',
        "\ufeffstatus:\r\n  custom: QA:wip, review\r\n\r\ntypes:\r\n  custom: [Research]\r\n",
        "status:\n  custom:\n    - qa\n    - review\ntypes: {custom: research}\n",
    ],
)
def test_declared_statuses_and_types_can_be_set_and_asked_for(bd, repo, declared):
    repo.write({SETTINGS: f"{declared}issue-prefix: shop\n"})

    assert bd("list", "--status", "review") == []
    assert bd.create("a", "-t", "research")["issue_type"] == "research"
    assert bd("update", "a", "--status", "QA")[0]["status"] == "qa"
    assert (bd.ids("list"), bd.ids("ready")) == (["shop-a"], [])
    assert [it["name"] for it in bd("statuses")["custom_statuses"]] == ["qa", "review"]
    assert bd("types")["custom_types"] == ["research"]


def test_a_word_that_an_issue_has_needs_no_declaration(bd, repo):
    old = {"id": "shop-old", "title": "Old", "status": "qa", "issue_type": "research"}
    repo.write({".beads/issues.jsonl": json.dumps(old) + "\n"})
    bd.create("a", "-t", "research")

    assert bd("update", "a", "-s", "qa")[0]["status"] == "qa"
    for typo in ("aq", "tombstone", ""):
        assert "qa. `bd config set status.custom" in bd.run("update", "a", "-s", typo, status=1).err


@pytest.mark.parametrize(
    ("text", "prefix"),
    [
        ('"issue-prefix": mall', "mall"),
        ("\ufeffissue-prefix : mall", "mall"),
        ("# Ours\rissue-prefix: mall\r", "mall"),
        ("issue-prefix: null # none yet", ""),
        ("issue-prefix: 'null'", "null"),
        ("issue-prefix: nullable", "nullable"),
        ("# issue-prefix: mall", ""),
    ],
)
def test_the_prefix_is_read_as_yaml_reads_it(bd, repo, text, prefix):
    repo.write({SETTINGS: text})

    assert bd("create", "A")["id"].startswith(f"{prefix or 'shop'}-")


def test_settings_are_set_read_and_removed(bd):
    bd("config", "set-many", "status.custom=qa", "custom.team=a=b", "issue_prefix=mall")

    assert bd.run("config", "get", "custom.team").out == "a=b\n"
    assert bd("create", "A")["id"].startswith("mall-")
    bd("config", "unset", "custom.team")
    assert bd("config", "list") == {"issue_prefix": "mall", "status.custom": "qa"}
    assert bd("config", "get", "custom.team") == {"key": "custom.team", "value": ""}


@pytest.mark.parametrize(
    ("key", "value", "status", "said"),
    [
        ("sync.branch", "issues", 0, "does not read it"),
        ("status.custom", "qa:active", 0, "categories change nothing"),
        ("jira.api_token", "abc", 1, "looks like a secret"),
        ("status.custom", "in review", 1, "single words"),
        ("a: b", "c", 1, "invalid key"),
        ("issue_prefix", "a b", 1, "invalid prefix"),
    ],
)
def test_a_setting_that_does_not_do_what_it_seems_to_says_so(bd, key, value, status, said):
    assert said in bd.run("config", "set", key, value, status=status).err
    assert (bd("config", "get", key)["value"] == value) == (status == 0)


def test_damaged_settings_are_named_and_left_alone(bd, repo):
    repo.write({SETTINGS: "a: [\n"})

    assert "not valid YAML" in bd.run("config", "set", "custom.a", "b", status=1).err
    assert (repo.path / SETTINGS).read_text() == "a: [\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("seed", range(10))
def test_any_series_of_edits_changes_only_those_settings(seed, newline):
    text = "\ufeff# ours\na:\n  b: 1 # why\n  c:\n    - x\n    - y\n# more\nd: |\n  e\nf:\ng: [h]\n"
    text, chance = text.replace("\n", newline), random.Random(seed)
    expected = {"a.b": "1", "a.c": "x,y", "d": "e\n", "g": "h"}
    for _ in range(12):
        key = chance.choice(["a.b", "a.c", "d", "f", "g", "a.new", "no"])
        expected[key] = chance.choice(["", "", "no", "007", "é: #'\"\n😀", "null"])
        text = with_value(text, key, expected[key])

        assert values_in(text) == {key: value for key, value in expected.items() if value}
        assert "# ours" in text
        assert "# more" in text


def test_values_and_memories_are_recalled_by_key(bd):
    bd("kv", "set", "build", "42")
    bd("remember", "Prices are in cents", "--key", "prices")

    assert bd("kv", "list") == {"build": "42"}
    assert bd("kv", "get", "build") == {"key": "build", "value": "42", "found": True}
    assert bd.run("recall", "prices").out == "Prices are in cents\n"
    bd("kv", "clear", "build")
    assert json.loads(bd.run("kv", "get", "build", "--json", status=1).out)["found"] is False
    assert "bd memories" in bd.run("recall", "build", status=1).err
