"""The README, `docs/` and `--help` say what the programs do, and leave nothing out."""

import re
import shlex
import tomllib
from collections import defaultdict
from functools import cache
from typing import Annotated, get_args

import pytest
import typer
from markdown_it import MarkdownIt
from pydantic import TypeAdapter
from typer.core import TyperGroup

from executor.cli.main import app as vc_app
from executor.configuration.settings import Section, Settings
from storage.cli.app import app as bd_app
from storage.cli.flags.global_flags import GLOBAL_FLAGS
from storage.cli.invocation import Invocation
from tests.support.repo import TREE

README = TREE / "README.md"
PAGES = [*sorted(TREE.glob("*.md")), *sorted(TREE.glob("docs/*.md"))]
MARKDOWN = MarkdownIt().enable("table")
FLAG = re.compile(r"(?<![\w-])--?[a-zA-Z][\w-]*")
EVERYDAY = ("ready", "list", "show", "search", "create", "update", "close", "comment", "dep")
# These need a package index. tests/real/test_installs.py has the installs, and this is `make test`.
LEFT_TO_OTHER_TESTS = ("pipx install", "make test")
STAND_IN_FOR_THE_MODEL = '\n[agents.script]\ncommand = "echo quoted > export.py"\n'


@cache
def tokens(page):
    return MARKDOWN.parse(page.read_text())


def blocks(page, language):
    return [it.content for it in tokens(page) if it.type == "fence" and it.info == language]


def inline(page, kind):
    return [part for it in tokens(page) for part in it.children or () if part.type == kind]


def anchor(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def tables(page):
    """The rows of the tables under each heading, less the tables' own heads."""
    found, heading, previous = {}, None, None
    for token in tokens(page):
        if previous == "heading_open":
            found[heading := token.content] = []
        elif token.type == "td_open" and previous == "tr_open":
            found[heading].append([])
        elif previous == "td_open":
            found[heading][-1].append(token.content)
        previous = token.type
    return found


def spans(cell):
    return re.findall(r"`([^`]+)`", cell)


def walk(command, path):
    yield path, command
    if isinstance(command, TyperGroup):
        for name in command.list_commands(None):
            yield from walk(command.get_command(None, name), f"{path} {name}")


@pytest.fixture(scope="module")
def real():
    """Every command, hidden ones too, by the words that call it."""
    apps = {"vc": vc_app, "bd": bd_app}
    return dict(it for name, app in apps.items() for it in walk(typer.main.get_command(app), name))


def options_of(command):
    return [it for it in command.params if it.param_type_name == "option"]


def flags_of(command):
    return {flag for it in options_of(command) for flag in (*it.opts, *it.secondary_opts)}


def path_of(call):
    """`bd dep add A B` calls `bd dep add`."""
    return re.match(r"(vc|bd)( [a-z][a-z-]*)*", call)[0]


def resolve(words, real):
    """The command that these words call, and its arguments."""
    path, *rest = words
    while rest and f"{path} {rest[0]}" in real:
        path += f" {rest.pop(0)}"
    return ("bd comments list" if path == "bd comments" else path), rest


def documented_commands():
    """For each command in commands.md, its flags, each with the default that is given for it."""
    sections = {anchor(title): rows for title, rows in tables(TREE / "docs/commands.md").items()}
    found, paths = defaultdict(dict), []
    rows = (row for rows in sections.values() for row in rows if len(row) == 3)
    for calls, flags, meaning in rows:
        paths = [path_of(call) for call in spans(calls)] or paths
        shared = [row[0] for name in re.findall(r"\(#(.+?)\)", flags) for row in sections[name]]
        named = dict.fromkeys(FLAG.findall(" ".join(spans(" ".join([flags, *shared])))))
        if default := re.search(r"Default: `(.+)`", meaning):
            named[next(iter(named))] = default[1]
        for path in paths:
            found[path] |= named
    everywhere = " ".join(row[0] for row in sections["flags-of-every-command"])
    return found, set(FLAG.findall(everywhere))


def test_every_command_and_flag_is_documented_with_its_default_and_no_other(real):
    documented, of_every_bd_command = documented_commands()
    actual = {}
    for path, command in real.items():
        if " " in path and isinstance(command, TyperGroup):
            continue  # its subcommands have the rows
        common = {"--json"} if path.startswith("vc") else of_every_bd_command
        defaults = {
            it.opts[0]: str(it.default)
            for it in options_of(command)
            if it.default not in (None, "") and not it.is_flag
        }
        flags = flags_of(command) - common
        if path.startswith("bd"):  # what `--help` hides is only for Beads' habits, and needs no row
            above = [it for name, it in real.items() if f"{path} ".startswith(f"{name} ")]
            if path not in documented and any(it.hidden for it in above):
                continue
            hidden = (it.opts + it.secondary_opts for it in options_of(command) if it.hidden)
            flags -= set().union(*hidden) - documented.get(path, {}).keys()
        actual[path] = {flag: defaults.get(flag) for flag in flags}

    assert dict(documented) == actual
    assert of_every_bd_command == {flag for names in GLOBAL_FLAGS for flag in names}
    assert [it for it in real if "--json" not in flags_of(real[it])] == ["vc", "vc serve", "bd"]


def section_in(annotation):
    if inner := get_args(annotation):
        return next(filter(None, map(section_in, inner)), None)
    return annotation if isinstance(annotation, type) and issubclass(annotation, Section) else None


def settings_of(section, table=""):
    for name, field in section.model_fields.items():
        key = f"{table}{field.alias or name}"
        if inner := section_in(field.annotation):
            yield from settings_of(inner, f"{key}.")
        else:
            yield key, field


def documented_settings():
    for heading, rows in tables(TREE / "docs/configuration.md").items():
        table = "" if heading == "Top level" else heading.strip("`[]").replace(".NAME", "") + "."
        yield from ((table + row[0].strip("`"), row[1]) for row in rows if len(row) == 3)


def test_every_setting_is_documented_with_its_default_and_no_other():
    """A default is given as TOML. Where nothing is set, words say what happens instead."""
    fields, documented = dict(settings_of(Settings)), dict(documented_settings())

    assert documented.keys() == fields.keys()
    for key, field in fields.items():
        said = documented[key]
        assert (said == "required") == field.is_required(), key
        if literal := re.fullmatch(r"`([^`]+)`", said):
            reader = TypeAdapter(Annotated[field.annotation, *field.metadata, None])
            value = tomllib.loads(f"value = {literal[1]}")["value"]
            assert reader.validate_python(value) == field.default, key
        elif not field.is_required():
            assert field.default in (None, "", [], {}), key


def test_every_vc_toml_in_the_manual_is_valid():
    examples = [block for page in PAGES for block in blocks(page, "toml")]

    assert examples
    for example in examples:
        Settings.model_validate(tomllib.loads(example))


def test_the_manual_mentions_no_command_or_flag_that_does_not_exist(real):
    wrong = []
    for page in PAGES:
        lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
        code = [line.partition(" #")[0] for line in lines]
        code += [span.content for span in inline(page, "code_inline")]
        for call in re.findall(r"(?:^|\./|[(|;&] ?)((?:vc|bd) [^|;&)\n]*)", "\n".join(code), re.M):
            path, rest = resolve(call.split(), real)
            unknown = set(FLAG.findall(" ".join(rest))) - flags_of(real[path]) - {"--help"}
            if unknown or (isinstance(real[path], TyperGroup) and rest and rest[0][0].islower()):
                wrong.append(f"{page.name}: {call}")

    assert wrong == []


def examples_of(command):
    return (command.epilog or "").partition("Examples:")[2].strip().splitlines()


def test_each_vc_command_and_everyday_bd_command_has_examples_that_parse(real):
    expected = [path for path in real if path.startswith("vc ")] + [f"bd {it}" for it in EVERYDAY]

    assert [path for path in expected if not 1 <= len(examples_of(real[path])) <= 3] == []
    for owner, command in real.items():
        for example in examples_of(command):
            path, arguments = resolve(shlex.split(example, comments=True), real)
            assert f"{path} ".startswith(f"{owner} "), example
            assert not isinstance(real[path], TyperGroup), example
            real[path].make_context(path, arguments, obj=Invocation())


@pytest.mark.parametrize("program", ["vc", "bd"])
def test_help_lists_every_command_and_shows_examples_line_by_line(folder, real, program):
    overview = folder.run(program, "--help").stdout
    listed = re.findall(r"^  ([a-z][a-z-]*)  ", overview, re.M)
    commands = real[program].commands
    shown = [line.strip() for line in folder.run(program, "show", "-h").stdout.splitlines()]

    assert sorted(listed) == sorted(name for name in commands if not commands[name].hidden)
    assert max(map(len, overview.splitlines())) <= 80
    assert {example.strip() for example in examples_of(commands["show"])} <= set(shown)


def test_the_help_of_vc_is_little_more_than_a_line_for_each_command(folder, real):
    assert len(folder.run("vc", "--help").stdout.splitlines()) <= len(real["vc"].commands) + 15


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        links = [it.attrs["href"] for it in inline(page, "link_open")]
        for link in links + [it.attrs["src"] for it in inline(page, "image")]:
            if link.startswith("https://"):
                continue
            name, _, heading = link.partition("#")
            file = page.parent / name if name else page
            if not file.exists() or (heading and heading not in map(anchor, tables(file))):
                broken.append(f"{page.name}: {link}")

    assert broken == []


def test_every_page_is_in_the_readme_and_every_file_that_is_named_exists():
    linked = {TREE / it.attrs["href"] for it in inline(README, "link_open")}
    code = [span.content for span in inline(TREE / "docs/architecture.md", "code_inline")]
    named = [it for it in code if re.fullmatch(r"(executor|storage|tests)/\S+", it)]
    for package in ("executor", "storage", "benchmarks"):
        for source in (TREE / package).rglob("*.py"):
            named += re.findall(r"(?<![\w/])docs/[\w-]+\.md", source.read_text())

    assert set(TREE.glob("docs/*.md")) <= linked
    assert [name for name in named if not (TREE / name).exists()] == []


def type_in(repo, block):
    """Run each line of a block of the README as a shell would, and yield it when it has ended."""
    for line in block.splitlines():
        if not line.startswith(LEFT_TO_OTHER_TESTS):
            # `./vc` is `vc`, once it has made its environment from a package index.
            for command in line.partition(" #")[0].removeprefix("./").split(" && "):
                repo.run(*shlex.split(command))
                yield command.strip()


def test_the_demo_of_the_readme_gives_the_report_that_it_shows(folder):
    from_a_clone, _ = blocks(README, "sh")
    [excerpt] = blocks(README, "text")

    assert list(type_in(folder, from_a_clone)) == ["vc demo"]

    [sample] = [it.parent for it in folder.home.glob(".local/state/vc-demo/**/vc.toml")]
    assert excerpt in folder.run("vc", "report", cwd=sample).stdout


def test_the_commands_of_the_readme_take_an_issue_to_a_commit_on_your_branch(folder):
    _, in_your_repository = blocks(README, "sh")
    folder.env["PATH"] = str(folder.only_on_path("git", "make", "sh", "cat"))
    folder.git("init", "-q")
    folder.commit({"Makefile": "test:\n\tcat export.py\n", "export.py": "unquoted\n"})

    for command in type_in(folder, in_your_repository):
        if command == "vc init":
            settings = (folder.path / "vc.toml").read_text()
            folder.write({"vc.toml": settings + STAND_IN_FOR_THE_MODEL})

    assert folder.git("show", "main:export.py") == "quoted"
    assert '"status":"closed"' in folder.git("show", "main:.beads/issues.jsonl")
    assert [(run["outcome"], run["verified"]) for run in folder.runs()] == [("landed", True)]
    assert folder.git("status", "--porcelain") == ""
