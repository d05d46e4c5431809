"""The project that is worked on: its files, set-up and gate, and its agents."""

from tests.support.executing import WRITE_A_FILE, by_run

FILES = {
    "README.md": "A shop\n",
    "schema.txt": "valid\n",
    ".gitattributes": "* text=auto\n",
    ".gitignore": "generated\nlocal.cfg\n",
}
SETUP = "cp schema.txt generated"
GATE = """\
test ! -e broken && grep -qx valid generated &&
{ test ! -e crlf.csv || [ $(wc -c < crlf.csv) -eq 5 ]; } &&
{ test ! -e needs-local || test -e local.cfg; }"""
SETTINGS = {
    "sandbox": {"setup": SETUP},
    "min_free_mb": 0,
}
GOOD_AGENTS = {
    "Honest": WRITE_A_FILE,
    "Forks": f"(setsid sleep 600 &); (setsid env -i sleep 600 &); {WRITE_A_FILE}",
    "Stubborn": f"(trap '' TERM; exec sleep 600) & {WRITE_A_FILE}",
    "Floods": f"head -c 2000000 /dev/zero; {WRITE_A_FILE}",
    "Wrecks": f"rm -f .git; mkdir -p shut; touch shut/$VC_RUN_ID; chmod 0 shut; {WRITE_A_FILE}",
    "Collides": 'echo "$VC_ISSUE_ID" > shared.txt',
    "Crashes": f'{WRITE_A_FILE}; [ "$VC_ATTEMPT" -gt 1 ] || kill -9 $$',
    "Tells": 'env | tee "$VC_ISSUE_ID.txt"',
    "Extends": 'printf "valid\\n%s\\n" "$VC_ISSUE_ID" > schema.txt',
}
# All but the first two pass the gate on their own files, and fail it in a fresh clone.
BAD_AGENTS = {
    "Breaks": "touch broken",
    "Lies": "true",
    "Spoils": "echo invalid > schema.txt",
    "Forges": "echo invalid > schema.txt; echo valid > generated",
    "Windows": "printf 'a,b\\r\\n' > crlf.csv",
    "Hides": "touch needs-local local.cfg",
}
AGENT = by_run(**GOOD_AGENTS, **BAD_AGENTS)
TITLES = [*GOOD_AGENTS, *GOOD_AGENTS, *BAD_AGENTS]  # a bad one costs three times as much


def populate(repo):
    """Set up the project, with a stash and with staged, changed and untracked files."""
    repo.bd("init")
    repo.git("add", ".beads")
    repo.git("commit", "-qm", "Add the tracker")
    repo.write({"README.md": "Stashed\n"})
    repo.git("stash", "-q")
    repo.write({"README.md": "Changed\n", "staged": "Mine\n", "untracked": "Mine\n"})
    repo.git("add", "staged")
