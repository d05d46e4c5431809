"""A tracker and the vc.toml beside it belong together, in any layout of repository."""

from pathlib import Path

import pytest

from executor.cluster import liveness
from executor.configuration.globs import matches
from executor.errors import UsageError
from executor.gates.plan import plan_gates
from executor.landing.worktrees import checkout_of
from executor.operations.doctor.coverage import check_coverage
from executor.operations.init import initialise
from executor.project import open_project
from executor.project.layout import find_layout, folder_to_initialise
from executor.sandbox.record import abandoned_names, record_file
from storage.git import Git
from storage.workspace import workspace_to_create
from tests.support.in_process import environment_of

TRACKER = {"svc/.beads/issues.jsonl": ""}
MAKEFILE = "test:\n\ttrue\n"


def gate(name, more=""):
    return f'[[gates]]\nname = "{name}"\nrun = "make test"\n{more}'


def gates_at(start):
    return [(it.name, it.cwd) for it in find_layout(start).settings().gates]


def init(start):
    return Path(initialise(folder_to_initialise(start), start=start).config)


@pytest.fixture
def mono(folder):
    folder.git("init", "-q")
    folder.commit({"svc/Makefile": MAKEFILE, "svc/lib/a": ""})
    with environment_of(folder):
        yield folder


def test_paths_count_from_the_files_folder(mono):
    paths = 'cwd = "lib"\npaths = ["*.py", "../shared", "/top"]\n'
    sandbox = '[sandbox]\nsetup = "pwd"\ncopy = ".env"\nroot = "boxes"\n'
    mono.write({"my [app]/.beads/issues.jsonl": "", "my [app]/vc.toml": gate("t", paths) + sandbox})

    settings = find_layout(mono.path / "my [app]").settings()

    [only] = settings.gates
    files = ["my [app]/a.py", "shared/a", "top/a", "a.py", "my a/a.py", "my [app]/top"]
    assert [it for it in files if matches(it, only.paths)] == files[:3]
    assert (only.cwd, settings.sandbox.root) == ("my [app]/lib", Path("my [app]/boxes"))
    assert matches("my [app]/.env", settings.sandbox.copied)
    assert matches("my [app]/vc.toml", settings.guard.protect)
    assert mono.run("sh", "-c", settings.sandbox.setup).stdout.strip().endswith("/my [app]")


def test_the_root_file_supplies_what_the_subfolders_leaves_out(mono):
    top = 'max_cost = 3\nworkers = 2\n[guard]\nprotect = "db"\n[sandbox]\nsetup = "make"\n'
    own = 'workers = 4\n[guard]\nprotect = "keys"\n[sandbox]\nlfs = false\n'
    mono.write(TRACKER | {"vc.toml": top + gate("top"), "svc/vc.toml": own})

    settings = find_layout(mono.path / "svc/lib").settings({"max_cost": 1})

    assert (settings.max_cost, settings.workers, settings.sandbox.setup) == (1, 4, "make")
    assert settings.guard.protect == ["db", "svc/keys", "svc/vc.toml"]
    assert gates_at(mono.path / "svc") == gates_at(mono.path) == [("top", ".")]
    mono.write({"svc/vc.toml": gate("own")})
    assert (gates_at(mono.path / "svc"), gates_at(mono.path)) == ([("own", "svc")], [("top", ".")])


@pytest.mark.parametrize(
    ("top", "own", "spares"),
    [
        ('spares = true\nsetup = "make"', "lfs = false", True),
        ('spares = true\nsetup = "make"', 'setup = "make db"', None),
        ('spares = true\nsetup = "make"', 'teardown = "dropdb test"', None),
        ('spares = true\nsetup = "make"', 'setup = "make db"\nspares = true', True),
        ("spares = true", "", None),  # a set-up may be detected in the subfolder
        ("spares = false", 'setup = "npm ci"', False),
    ],
)
def test_the_root_allows_spares_only_for_its_own_set_up(mono, top, own, spares):
    mono.write(TRACKER | {"vc.toml": f"[sandbox]\n{top}", "svc/vc.toml": f"[sandbox]\n{own}"})

    assert find_layout(mono.path / "svc").settings().sandbox.spares is spares


def test_a_mistake_names_its_file(mono):
    mono.write(TRACKER | {"svc/vc.toml": "worker = 2"})

    with pytest.raises(UsageError, match=r"^svc/vc\.toml: worker: unknown key"):
        open_project(start=mono.path / "svc")


def test_a_file_with_no_tracker_beside_it_is_named(mono):
    mono.write({".beads/issues.jsonl": "", "vc.toml": gate("top"), "svc/vc.toml": gate("own")})

    [warning] = find_layout(mono.path / "svc/lib").warnings

    assert warning.startswith(f"{mono.path}/svc/vc.toml is not read")
    assert gates_at(mono.path / "svc") == [("top", ".")]
    assert find_layout(mono.path).warnings == ()


def test_the_root_points_to_the_subfolders_trackers(mono):
    mono.write(TRACKER)

    with pytest.raises(UsageError, match=f"Go to one that has: {mono.path}/svc"):
        open_project(start=mono.path)


def test_gates_are_detected_in_the_subfolder_if_the_root_has_none(mono):
    mono.write(TRACKER)
    project = open_project(start=mono.path / "svc")

    assert "cd ./svc" in plan_gates(project).gates[0].run
    mono.write({"Makefile": MAKEFILE})
    assert plan_gates(project).gates[0].run == "make test"


def test_init_writes_beside_the_tracker_and_advises_on_that_folder_alone(mono):
    mono.commit({"web/go.mod": "module web\n", "web/a_test.go": ""})
    (mono.path / "svc/.beads").mkdir()

    assert init(mono.path / "svc/lib") == mono.path / "svc/vc.toml"

    assert gates_at(mono.path / "svc") == [("test", "svc")]
    assert not (mono.path / ".beads").exists()
    checks = check_coverage(open_project(start=mono.path / "svc"))
    assert [it for it in checks if it.status == "warning"] == []


def test_init_keeps_the_root_file_that_governs_a_tracker_in_use(mono):
    mono.write(TRACKER | {"vc.toml": gate("top")})
    mono.bd("create", "One", cwd=mono.path / "svc")

    assert init(mono.path / "svc") == mono.path / "vc.toml"
    assert not (mono.path / ".beads").exists()


def test_a_new_tracker_goes_beside_the_nearest_file_or_else_to_the_root(mono):
    start = str(mono.path / "svc/lib")

    assert workspace_to_create(start).root == str(mono.path)
    mono.write({"svc/vc.toml": ""})
    assert workspace_to_create(start).root == str(mono.path / "svc")


@pytest.mark.sqlite_only
def test_trackers_leave_each_others_executors_and_sandboxes_alone(mono):
    mono.write(TRACKER | {".beads/issues.jsonl": ""})
    top, own = (open_project(start=mono.path / it) for it in (".", "svc"))

    with liveness.alive(own):
        assert (liveness.living(top), liveness.living(own)) == ([], [own.executor_id])
    own.mark(liveness.lock_of(own, "crashed"))
    own.mark(record_file(own, "left", ".lock"))

    assert (liveness.dead(top), abandoned_names(top)) == ([], [])
    assert (liveness.dead(own), abandoned_names(own)) == (["crashed"], ["left"])
    (mono.path / "svc").rename(mono.path / "renamed")
    assert abandoned_names(top) == ["left"]


@pytest.mark.parametrize("name", ["shop.git", "hub/.bare", "hub/.git"])
def test_a_bare_repository_has_one_project_from_every_folder(mono, name):
    mono.commit({"Makefile": MAKEFILE})
    mono.git("clone", "-q", "--bare", ".", bare := mono.scratch / name)
    if bare.name == ".bare":
        (bare.parent / ".git").write_text("gitdir: ./.bare\n")
    main, feature = bare.parent / "main", bare.parent / "feature"
    for worktree in (feature, main):
        mono.git("worktree", "add", "-q", worktree, cwd=bare)

    assert init(feature / "svc") == main / "vc.toml"

    for start in (main, feature, bare, bare / "refs"):
        assert gates_at(start) == [("test", ".")]
        assert workspace_to_create(str(start)).root == str(main)
    (feature / "vc.toml").write_text(gate("own"))
    assert gates_at(feature) == [("own", ".")]


def test_a_file_beside_a_bare_git_directory_is_kept(mono):
    mono.git("clone", "-q", "--bare", ".", (hub := mono.scratch / "hub") / ".git")
    mono.git("worktree", "add", "-q", "main", cwd=hub)
    (hub / "vc.toml").write_text(gate("hub"))

    assert init(hub / "main") == hub / "vc.toml"
    assert gates_at(hub) == gates_at(hub / "main") == [("hub", ".")]


@pytest.mark.parametrize("name", ["store.git", "store/.git"])
def test_a_separate_git_directory_leads_worktrees_to_the_main_checkout(mono, name):
    (mono.scratch / "store").mkdir()
    mono.git("init", "-q", "--separate-git-dir", mono.scratch / name)
    mono.git("worktree", "add", "-q", linked := mono.scratch / "linked")

    assert init(mono.path) == mono.path / "vc.toml"

    assert find_layout(linked).files == {".": mono.path / "vc.toml"}
    assert workspace_to_create(str(linked)).root == str(mono.path)
    for start in (mono.path, linked):
        assert checkout_of(Git(start), "refs/heads/main") == str(mono.path)
