"""Refusals for the global flags, the tracker's upkeep, and the commands that we lack."""

IN_GIT = "This bd keeps issues in git, not in Dolt."
NO_MOLECULES = "This bd has no molecules or wisps."
NO_SERVER = f"{IN_GIT} To share a database, set VC_DATABASE_URL to PostgreSQL's URL."
NO_SYNC_BRANCH = "Issues are committed on the current branch: `bd sync`, with --pull or --push."
CONFLICTS = "Git merges the file field by field. For conflict markers, run `bd doctor --fix`."
NEW_PREFIX = "Ids keep their prefix. `bd config set issue_prefix NEW` sets that of new issues."

_COMMANDS = {
    "backup branch db-proxy-child diff federation flatten init-safety vc": (
        f"{IN_GIT} Use git on .beads/issues.jsonl, and `bd export -o FILE` for a copy."
    ),
    "history restore": f"{IN_GIT} See `git log -p -G ID -- .beads/issues.jsonl`.",
    "cook formula mol molecule pour protomolecule purge template wisp": (
        f"{NO_MOLECULES} File an epic, and its steps with `bd create --parent ID`."
    ),
    "activity audit": "See `vc activity` for what agents did, and git's log of the issue file.",
    "admin cleanup compact gc prune": (
        "Closed issues are kept whole. Remove those that you do not want with `bd delete`."
    ),
    "ado jira linear notion": "Convert that tracker's issues to JSONL, and run `bd import FILE`.",
    "github gitlab": "`vc sync` mirrors the issues of a forge.",
    "agent merge-slot slot swarm": (
        "`vc execute` runs agents side by side, and queues their merges. See `vc status`."
    ),
    "backend context": "`bd info` describes the tracker and its database.",
    "clean": "A merge leaves no files to clean up. `bd doctor` checks the tracker.",
    "daemon daemons": "There is no daemon: every command keeps the file current. Drop this step.",
    "deleted": "A deleted issue is a line with the status tombstone in `bd export`.",
    "detect-pollution": "Use `bd doctor --check=pollution`.",
    "gate": "File an issue for what is awaited, `bd dep add` it, and close it when that happens.",
    "mail message": "Leave a message on an issue with `bd comment ID TEXT`.",
    "migrate-hash-ids renumber": "Ids of any form work together, so leave them as they are.",
    "migrate-issues": "Use `bd export --id ID… -o FILE` here, and `bd import FILE` there.",
    "migrate-sync": NO_SYNC_BRANCH,
    "migrate-tombstones repair resolve-conflicts validate": "Use `bd doctor`, then add --fix.",
    "pin unpin": "Use `bd update ID --status pinned`, or --status open.",
    "preflight": "Run the project's own checks. `vc doctor` lists them.",
    "rename-prefix": NEW_PREFIX,
    "repo repos": "Each repository has its own tracker. Reach another with `bd -C DIR`.",
    "reset": "To start again, delete the .beads folder, which holds the run history too.",
    "rules": "Edit the agent's rules by hand. `bd remember` keeps a fact for every agent.",
    "set-state state": "A state is a label: use `bd label add ID NAME:VALUE` and `bd label list`.",
    "setup": "Paste `bd onboard` into AGENTS.md, or have the agent's start-up hook run `bd prime`.",
    "ship": "Say what it provides with `bd label add ID provides:NAME`.",
    "sql": "Use `bd query`, or `bd export` with jq. `bd info` names the database.",
    "thanks": "Beads' own repository lists its contributors.",
    "upgrade": "Upgrade the package that installed vc. The database follows by itself.",
    "worktree": "Use `git worktree`. All worktrees share the tracker, with no set-up.",
}

REFUSED: dict[str, dict[str, str]] = {
    "": _COMMANDS
    | {
        "--dolt-auto-commit --global": f"{IN_GIT} Drop the flag.",
        "--ignore-schema-skew": "A database that a newer vc has migrated needs that vc. Upgrade.",
        "--lock-timeout": "A write waits a minute for the lock. For less, run it under `timeout`.",
        "--profile": "Run it under `python -m cProfile`.",
    },
    "bootstrap": {"--dry-run": "A clone needs no set-up. `bd doctor` checks it."},
    "config": {
        "apply": "A setting takes effect as soon as it is set. Drop this step.",
        "drift show validate": "Use `bd config list`, and `bd doctor` for checks.",
    },
    "doctor": {
        "--fix-child-parent": "`bd dep cycles` finds such links, and `bd dep remove` removes one.",
        "--force --source": "The file is the source. `bd import --force FILE` makes its lines win.",
        "--gastown --gastown-duplicates-threshold": "Drop it. See `bd duplicates`.",
        "--orchestrator --orchestrator-duplicates-threshold": "Drop it. See `bd duplicates`.",
        "--interactive -i": "`bd doctor` shows what --fix would repair.",
        "--migration --server": NO_SERVER,
        "--output -o": "Use `bd doctor --json > FILE`.",
        "--perf": "Time the command that is slow, with `time`.",
    },
    "export": {
        "--events --events-reset": "`vc activity --json` gives the events.",
        "--scrub": "First delete trial issues: `bd doctor --check=pollution --clean --yes`.",
    },
    "help": {"--all --doc --list": "`bd help` lists the commands, and `bd help COMMAND` has one."},
    "hooks": {"uninstall": "Delete the hooks that Beads put in .git/hooks, or let them be."},
    "import": {
        "--clear-duplicate-external-refs": "Issues may share an external reference. Drop the flag.",
        "--dedup --dedupe-after": "Import, and then run `bd duplicates`.",
        "--rename-on-import": NEW_PREFIX,
        "--skip-existing -s": "An older line is skipped anyway. --dry-run counts the others.",
        "--strict": "Import, and then run `bd doctor`, which finds links to missing issues.",
    },
    "info": {
        "--thanks --whats-new": "`bd version` names the release; its repository has the rest."
    },
    "init": {
        "--agents-file --agents-profile --agents-template": "Paste `bd onboard` into that file.",
        "--backend --database --external --proxied-server* --server* --shared-server": NO_SERVER,
        "--debug --destroy-token --discard-remote --remote": f"{IN_GIT} Drop the flag.",
        "--branch -b --team": NO_SYNC_BRANCH,
        "--contributor --role": "`bd init --stealth` keeps your issues out of the repository.",
        "--reinit-local": "To start again, delete the .beads folder and run `bd init`.",
        "--skip-merge-driver": "Merges need it, and it changes no tracked file. Drop the flag.",
    },
    "merge": {
        "--debug": "Run it without the flag. A value that loses is kept in a comment.",
        "--dry-run --into": "To merge issues, use `bd duplicates --merge ID --into ID`.",
    },
    "migrate": {
        "--cleanup --update-repo-id": "There is nothing to migrate by hand. `bd doctor` checks.",
        "--to-dolt --to-sqlite": NO_SERVER,
        "--to-hash-ids hash-ids": _COMMANDS["migrate-hash-ids renumber"],
        "--to-separate-branch sync": NO_SYNC_BRANCH,
        "dolt ephemeral": NO_SERVER,
        "hooks schema tombstones": "Any command migrates the database. See also `bd doctor`.",
        "issues": _COMMANDS["migrate-issues"],
    },
    "onboard": {"--output": "Use `bd onboard >> AGENTS.md`."},
    "repair-deps": {"--interactive": "See the links without --fix, and `bd dep remove` each."},
    "sync": {
        "--accept-rebase --from-main --merge --set-mode mode": NO_SYNC_BRANCH,
        "--check": "Use `bd doctor`.",
        "--manual --ours --resolve --theirs": CONFLICTS,
        "--rename-on-import": NEW_PREFIX,
    },
    "version": {"--daemon": "There is no daemon. Drop the flag."},
}
