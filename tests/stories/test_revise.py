"""`vc revise`: a landing goes back to its agent with your words, and lands once in the end."""

from tests.support.executing import by_run, drain, endings
from tests.support.revising import keeping_prompts, landed, prompt_of


def test_a_waiting_landing_is_revised_from_its_files_and_lands_once(repo):
    price, other = repo.create("Price", "-p", "1"), repo.create("Other")
    drain(repo, by_run(Price="printf 'net\\ntax = 19\\n' > price.txt"))

    done = repo.vc("revise", price, "-m", "Add the gross price", "-m", "price.txt:2: It is 20")

    assert (done["withdrawn"], done["follow_up"], done["dependents"]) == (True, False, [])
    assert (landed(repo), repo.show(price)["status"]) == ([other], "open")
    drain(repo, keeping_prompts(repo, "sed -i s/19/20/ price.txt; echo gross >> price.txt"))
    assert landed(repo) == [other, price]
    assert repo.git("show", "vc/landed:price.txt") == "net\ntax = 20\ngross"
    assert endings(repo, price) == [("interrupted", "superseded"), ("landed", None)]
    prompt = prompt_of(repo, price)
    assert all(it in prompt for it in ("Add the gross price", "It is 20", "2 | tax = 19"))


def test_a_landing_that_builds_on_it_leaves_too_and_returns_without_an_agent(repo):
    price, tax = repo.create("Price", "-p", "1"), repo.create("Tax")
    drain(repo, by_run(Price="seq 9 > price.txt", Tax="sed -i s/9/tax/ price.txt"))

    said = repo.run("vc", "revise", price, "-m", "Count from one").stdout

    assert f"{tax} conflicts without it, in price.txt" in said
    assert landed(repo) == []
    drain(repo, by_run("exit 1", Price="sed -i s/1/one/ price.txt"), "--workers", "2")
    assert landed(repo) == [price, tax]
    assert repo.git("show", "vc/landed:price.txt").split()[::8] == ["one", "tax"]
    assert repo.show(tax)["status"] == "closed"
    assert "Vc-Agent: command" in repo.git("log", "-1", "vc/landed")
