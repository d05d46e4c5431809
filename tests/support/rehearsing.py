"""A small history to rehearse: each commit sets a price, and its test checks that."""

GATE = 'for test in tests/*.sh; do sh "$test" || exit 1; done'
# It does what the title, such as "Set tea to 3", asks.
SOLVE = r"""eval "$(sed -E 's/.*"title": "Set (\w+) to (\w+).*/item=\1 price=\2/' "$VC_ISSUE_FILE")"
echo "$item=$price" > "$item.sh"
"""


def price(repo, item, amount, message=None, **others):
    files = {f"{item}.sh": f"{item}={amount}\n"}
    files[f"tests/{item}.sh"] = f'. ./{item}.sh && [ "${item}" = {amount} ]\n'
    return repo.commit(files | others, message or f"Set {item} to {amount}")


def open_shop(repo):
    return repo.commit({"tests/nothing.sh": "true\n"}, "Add a test")


def arguments(agent, *flags, gate=GATE):
    gates = ["--gate", gate] if gate else []
    return ["rehearse", "--agent-command", agent, *gates, "--max-attempts=1", "--repairs=0", *flags]


def rehearse(repo, agent=SOLVE, *flags, gate=GATE, **options):
    found = repo.vc(*arguments(agent, *flags, gate=gate), **options)
    assert list(repo.home.glob(".local/state/vc/*")) == []
    return found


def verdicts(found):
    return [case["verdict"] for case in found["cases"]]


def files_of(repo):
    return {file: file.read_bytes() for file in repo.path.rglob("*") if file.is_file()}
