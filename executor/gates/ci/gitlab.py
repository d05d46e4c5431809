"""Read the jobs that GitLab CI runs for a merge request."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from string import Template

from executor.gates.ci.documents import MAX_VALUES, Unreadable, listed, load, mapping
from executor.gates.ci.expressions import UNKNOWN, holds
from executor.gates.ci.github import MAX_SPARES, OTHER_SYSTEM
from executor.gates.ci.matrix import variants, versions
from executor.gates.ci.model import Job, Step, Unused
from executor.gates.detect.files import Table

FILE = ".gitlab-ci.yml"
MAX_DEPTH = 11  # GitLab's own limit for `extends`
INHERITED = ("before_script", "services", "tags")
BRANCH = {
    "$CI": "true",
    "$CI_DEFAULT_BRANCH": "main",
    "$CI_COMMIT_REF_NAME": "topic",
    **dict.fromkeys(("$CI_PROJECT_PATH", "$CI_PROJECT_NAMESPACE", "$CI_SERVER_HOST"), UNKNOWN),
}
# A merge request is checked by a pipeline of its own, or by that of its branch.
PIPELINES = (
    BRANCH | {"$CI_PIPELINE_SOURCE": "push", "$CI_COMMIT_BRANCH": "topic"},
    BRANCH
    | {"$CI_PIPELINE_SOURCE": "merge_request_event", "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
    | dict.fromkeys(("$CI_MERGE_REQUEST_ID", "$CI_MERGE_REQUEST_IID"), "1"),
)
REFS = {"merge_requests", "branches", "pushes"}


def read(root: Path) -> Iterator[Job | Unused]:
    if not (root / FILE).exists():
        return
    files: dict[str, Table] = {}
    yield from _include(root, FILE, files)
    pipeline: Table = {}
    for document in files.values():
        pipeline = _merge(pipeline, document)
    defaults = pipeline | mapping(pipeline, "default")
    inherited = {key: defaults[key] for key in (*INHERITED, "variables") if key in defaults}
    origins = {name: file for file, document in files.items() for name in document}
    for name, file in origins.items():
        if not name.startswith(".") and mapping(pipeline, name).keys() & {
            "script",
            "extends",
            "trigger",
        }:
            try:
                job = _merge(inherited, _extended(name, pipeline, {}))
                yield from _job(f"{file}: {name}", job, pipeline)
            except (Unreadable, RecursionError) as error:
                yield Unused(f"{file}: {name}", "the job", str(error), is_check=True)


def _include(root: Path, file: str, files: dict[str, Table]) -> Iterator[Unused]:
    """Add a file to `files` after those that it includes, since it overrides them."""
    files[file] = {}
    try:
        document = load(root, file)
    except Unreadable as error:
        yield Unused(file, "the file", str(error), is_check=True)
        return
    for entry in listed(document.get("include")):
        local = mapping(entry).get("local", entry)
        if not isinstance(local, str) or "://" in local:
            what = " ".join(map(str, mapping(entry).values())) or str(entry)
            yield Unused(file, f"include {what}", "it is not in this repository", is_check=True)
            continue
        names = [pattern := local.lstrip("/").removeprefix("./")]
        if "*" in pattern:
            paths = root.glob(re.sub(r"\*\*+/?", "**/*", pattern).replace("**/**", "**/*"))
            names = sorted(path.relative_to(root).as_posix() for path in paths)
        for name in names:
            if name not in files:
                yield from _include(root, name, files)
    del files[file]
    files[file] = document


def _merge(base: Table, over: Table) -> Table:
    both = (key for key in over if mapping(base, key) and mapping(over, key))
    return base | over | {key: _merge(base[key], over[key]) for key in both}


def _extended(name: str, pipeline: Table, done: dict[str, Table | None]) -> Table:
    if name not in done and name in pipeline:
        done[name], own = None, mapping(pipeline, name)
        job: Table = {}
        for parent in listed(own.get("extends")):
            job = _merge(job, _extended(str(parent), pipeline, done))
        done[name] = _merge(job, own)
    if (found := done.get(name)) is None:
        raise Unreadable(f"it extends {name}, which is defined elsewhere or extends itself")
    return found


def _flat(value: object, pipeline: Table) -> list[object]:
    """Flatten nested lists, with each `!reference` replaced by what it names."""

    def items(value: object, depth: int) -> Iterator[object]:
        yield None  # so that empty lists count towards the limit too
        if depth > MAX_DEPTH:
            raise Unreadable("its references are nested too deeply")
        if path := [str(key) for key in listed(mapping(value).get("!reference"))]:
            yield from items(mapping(pipeline, *path[:-1]).get(path[-1]), depth + 1)
        elif isinstance(value, list):
            for item in value:
                yield from items(item, depth + 1)
        else:
            yield value

    found = list(islice(items(value, 0), MAX_VALUES))
    if len(found) == MAX_VALUES:
        raise Unreadable("it is too large once its references are written out")
    return list(filter(None, found))


def _job(source: str, job: Table, pipeline: Table) -> Iterator[Job | Unused]:
    variables = mapping(job, "variables")
    env = {name: str(mapping(value).get("value", value)) for name, value in variables.items()}
    env = {
        name: Template(value).safe_substitute(env) if len(value) < 200 else value
        for name, value in env.items()
    }
    if why_not := _why_not(job, env, _flat(job.get("rules"), pipeline)):
        yield Unused(source, "the job", why_not, why_not.startswith(("it needs", "it starts")))
        return
    script = "\n".join(map(str, _flat([job.get("before_script"), job.get("script")], pipeline)))
    services = _flat(job.get("services"), pipeline)
    images = tuple(str(mapping(service).get("name", service)) for service in services)
    rows = [
        row for axes in listed(mapping(job, "parallel").get("matrix")) for row in variants(axes)
    ]
    for number, row in enumerate(rows[:MAX_SPARES] or [{}]):
        step = Step(script, env=env | {name: str(value) for name, value in row.items()})
        is_other = number > 0 and not versions(row) <= versions(rows[0])
        yield Job(source, (step,), images, spare=number > 0, other_versions=is_other)


def _why_not(job: Table, env: dict[str, str], rules: list[object]) -> str | None:
    if job.keys() & {"environment", "release", "pages"} or job.get("stage") == "deploy":
        return "it publishes or deploys"
    if job.keys() & {"secrets", "id_tokens"}:
        return "it needs a secret"
    if "trigger" in job:
        return "it starts another pipeline"
    if system := OTHER_SYSTEM.search(str(job.get("tags"))):
        return f"it runs on {system[0]}"
    only, never = (
        {*map(str, listed(mapping(job, key).get("refs") if mapping(job, key) else job.get(key)))}
        for key in ("only", "except")
    )
    variables = {f"${name}": value for name, value in env.items()}
    outcomes = [job | _rule(rules, variables | context) for context in PIPELINES]
    run = [each for each in outcomes if each.get("when", "always") in ("always", "on_success")]
    if not run or (only and not only & REFS) or {"branches", "merge_requests"} <= never:
        return "it does not run by itself for merge requests"
    allowed = all(str(each.get("allow_failure")).lower() == "true" for each in run)
    return "CI lets it fail" if allowed else None


def _rule(rules: list[object], context: Table) -> Table:
    for rule in map(mapping, rules):
        met = holds(rule.get("if", "true"), context)
        if met or (met is None and rule.get("when") != "never"):
            return rule
    return {"when": "never"} if rules else {}
