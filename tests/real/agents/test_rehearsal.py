"""`vc rehearse` with a real program, which works and supervises."""

from tests.real.agents.scripts import SUPERVISION, report, shell, when
from tests.support.rehearsing import GATE, open_shop, price, verdicts


def test_every_call_is_in_the_cost(repo, model):
    open_shop(repo)
    price(repo, "tea", 3)
    model.set_rules([*SUPERVISION, when("Set tea", shell("echo tea=3 > tea.sh"), report("Set it"))])
    repo.write({"vc.toml": "agents.codex.prices = { input = 10, output = 50 }"})

    found = repo.vc("rehearse", "--agent=claude", "--agent=codex", "--gate", GATE, "--max-cost=5")

    assert verdicts(found) == ["right", "right"]
    claude, codex = (agent["cost_usd"] for agent in found["agents"])
    assert claude > 0
    assert codex == 0.008  # four requests of 100 tokens in and 20 out
    assert found["cost_usd"] == round(claude + codex, 6)
