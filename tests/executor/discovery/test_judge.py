"""When the judge is asked, what it is shown, and which issue a summary names as the original."""

import pytest

from executor.agents.report import Discovery
from executor.discovery.matching import find_matches
from executor.discovery.mentions import named_as_original
from executor.supervisor.judgement import ROOM, Item, judgement_prompt

COMMAS = "CSV export does not quote commas"


def prompts_for(repo, source, *found):
    asked = []
    find_matches(repo.session().database, found, asked.append, source)
    return asked


def test_the_judge_is_asked_only_about_a_likeness_that_could_be_a_duplicate(repo):
    source, other = repo.create(COMMAS), repo.create("Login times out")
    similar = Discovery(title="TSV export does not quote tabs")
    parts = [Discovery(title=f"Write the {it} page", relation="subtask") for it in ("cart", "help")]

    assert prompts_for(repo, source, similar, Discovery(title="Slow start"), *parts) == []
    assert len(prompts_for(repo, other, similar)) == 1


def test_the_judge_sees_each_candidates_text_status_and_dates(repo):
    steps = "Steps:\n1. Open it, e.g. in writer.py\n2) Wait 30 seconds (i.e. long)\n"
    known = repo.create(COMMAS, "-d", f"{steps}{'word ' * 300}The end.")
    [closed] = repo.bd("close", known, "--reason", "Quoted them")
    day = closed["closed_at"][:10]

    [prompt] = prompts_for(repo, None, Discovery(title="Quote commas in the CSV export"))

    assert f"Status: closed on {day}. Reason: Quoted them" in prompt
    assert "The end." in prompt
    assert "Only this candidate names: writer.py, 30\n" in prompt


def test_many_long_candidates_share_the_prompt():
    long = Item("shop-1", "Title", "word " * 2000)

    assert len(judgement_prompt(dict.fromkeys(range(10), (long, [long] * 10)))) < ROOM * 1.2


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("Duplicate of {open}.", "open"),
        ("No change needed: this is the same bug as `{open}`", "open"),
        ("Already fixed by the change for {done}; see cart.py", "done"),
        ("{done} already settled this.", "done"),
        ("It is covered by {open}", None),
        ("Unlike {done}, this works", None),
        ("It works, and is not a duplicate of {done}", None),
        ("Duplicate of {open}, or fixed in {done}", None),
        ("Duplicate of {own}", None),
        ("Duplicate of no-such", None),
    ],
)
def test_a_summary_names_an_original_only_in_plain_words(repo, summary, expected):
    ids = {name: repo.create(name) for name in ("own", "open", "done")}
    repo._bd_in_this_process("close", ids["done"])

    with repo.session().reading() as db:
        named = named_as_original(db, summary.format(**ids), ids["own"])

    assert (named and named.id) == ids.get(expected)
