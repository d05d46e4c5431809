"""`vc rehearse`. The longer stories are in `slow/test_rehearsals.py`."""

from tests.support.executing import report
from tests.support.rehearsing import SOLVE, files_of, open_shop, price, rehearse


def test_the_commits_own_tests_judge_and_nothing_of_the_users_changes(repo):
    open_shop(repo)
    tea, jam, egg = (price(repo, item, 3) for item in ("tea", "jam", "egg"))
    needless = repo.commit({"tea.sh": "tea=3 # a cup\n", "tests/more.sh": "true\n"}, "Tidy")
    repo.create("The user's own issue")
    repo.write({"vc.toml": f'land = "pr"\nauto_accept = true\nnotify = "touch {repo.path}/told"'})
    mistakes = "case $item in jam) echo jam=4 > jam.sh;; egg) rm tea.sh;; esac"
    before = files_of(repo)

    found = rehearse(repo, f"{SOLVE}{mistakes}; {report(cost_usd=0.25)}")

    keys = ("commit", "outcome", "cause", "hidden_tests")
    assert [tuple(case[key] for key in keys) for case in found["cases"]] == [
        (egg, "failed", "gate", None),
        (jam, "landed", None, "failed"),
        (tea, "landed", None, "passed"),
    ]
    assert [found[key] for key in ("right", "wrong", "not_landed", "cost_usd")] == [1, 1, 1, 0.75]
    assert [(it["commit"], it["reason"]) for it in found["skipped"]] == [
        (needless, "Its tests pass without its change to the code.")
    ]
    assert files_of(repo) == before
    assert repo.runs() == []
