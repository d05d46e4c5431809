"""Find the files that import or open a file, by searching for its name."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from posixpath import basename, dirname, splitext

from executor.landing.guard.languages import is_prose, is_source
from storage.errors import GitError
from storage.git import Git

FOUND_NOTHING = 1
_IMPORT = re.compile(r"\b(import|require\w*|include|from|use|mod|source|load)\b|^\s*(\. |\")")
_COMMENT = re.compile(r"\s*(#(?!include)|//|/?\*)")


def stem_of(path: str) -> str:
    return splitext(basename(path))[0]


def name_of(path: str) -> str:
    """Return the name by which other files know this one."""
    if not is_source(path):
        return basename(path)
    is_package = path.endswith(".go") or stem_of(path) in ("__init__", "index", "mod")
    return basename(dirname(path)) if is_package and dirname(path) else stem_of(path)


def users_of(git: Git, paths: Collection[str], *commits: str) -> dict[str, set[str]]:
    """Return the files that import each module, or name each other file, in these commits."""
    mentions, imports = defaultdict(set), defaultdict(set)
    for user, line, name in _search(git, set(map(name_of, paths)), *commits):
        mentions[name].add(user)
        if _IMPORT.search(line) or not is_source(user):
            imports[name].add(user)
    return {it: (imports if is_source(it) else mentions)[name_of(it)] - {it} for it in paths}


def users_of_folders(git: Git, paths: Collection[str], *commits: str) -> dict[str, set[str]]:
    """Return the files that have each file's folder in a path, as to read all that is in it."""
    folders = {path: basename(dirname(path)) for path in paths}
    users = defaultdict(set)
    for user, line, name in _search(git, set(folders.values()), *commits):
        if re.search(rf"[\s\"'/]{re.escape(name)}[\"'/]", line):
            users[name].add(user)
    return {path: users[folder] for path, folder in folders.items()}


def is_mentioned(git: Git, names: set[str], commit: str) -> bool:
    return any(_search(git, names, commit))


def _search(git: Git, names: set[str], *commits: str) -> Iterator[tuple[str, str, str]]:
    """Yield the file, the line and the name of each mention, outside comments and prose."""
    if not (wanted := sorted((it for it in names if it and "\n" not in it), key=len, reverse=True)):
        return
    options = ("-z", "-I", "-F", "-w", "--no-color", "--no-line-number", "--no-column", "-f", "-")
    found = git.attempt("grep", *options, *commits, stdin="\n".join(wanted))
    if found.status > FOUND_NOTHING:
        raise GitError(f"`git grep` failed: {found.error}")
    any_name = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, wanted))})(?!\w)")
    for user, line in re.findall(r"\w+:([^\0]*)\0(.*)\n?", found.output):
        if not (is_prose(user) or basename(user).startswith(".git") or _COMMENT.match(line)):
            yield from ((user, line, name) for name in any_name.findall(line))
