"""Every released Python name still imports from its old path, and takes its old arguments."""

import ast
import inspect
from importlib import import_module
from pathlib import Path

import pytest

import vc_compat
from tests.support.repo import TREE

# A line is a module and its names. `name(a,b=,*,c)` gives the parameters, `=` marking a default.
LINES = Path(__file__).with_name("released_names.txt").read_text().splitlines()
RELEASED = {module: names for module, *names in map(str.split, LINES)}


def find(module, dotted):
    owner, _, member = dotted.partition(".")
    found = getattr(import_module(module), owner)
    fields = {
        name for cls in getattr(found, "__mro__", ()) for name in inspect.get_annotations(cls)
    }
    return found if not member or member in fields else getattr(found, member)


def require_old_calls_to_work(function, parameters):
    positional, _, keywords = f"{parameters},".partition("*,")
    positional, keywords = (list(filter(None, it.split(","))) for it in (positional, keywords))
    signature = inspect.signature(function)
    names = [name.rstrip("=") for name in positional]
    for old, new in zip(names, signature.parameters, strict=False):
        assert old in (new, "_"), f"its parameter {old} is now {new}"
    signature.bind(*names, **{name.rstrip("="): None for name in keywords})
    required = [name for name in positional if not name.endswith("=")]
    signature.bind(*required, **{name: None for name in keywords if not name.endswith("=")})


def test_every_released_name_is_there_with_its_parameters():
    broken = []
    for module, names in RELEASED.items():
        import_module(module)
        for entry in names:
            name, is_callable, parameters = entry.rstrip(")").partition("(")
            try:
                found = find(module, name)
                if is_callable:
                    require_old_calls_to_work(found, parameters)
            except (AttributeError, AssertionError, TypeError) as error:
                broken.append(f"{module}.{entry}: {error}")

    assert not broken, "Keep these working, through vc_compat.py:\n" + "\n".join(broken)


def test_an_old_path_gives_the_very_same_module_and_an_unknown_name_is_an_error():
    for old, new in vc_compat.MODULES.items():
        assert new is None or import_module(old) is import_module(new)
    with pytest.raises(AttributeError, match="no_such_name"):
        _ = import_module(next(iter(vc_compat.NAMES))).no_such_name


def test_our_own_code_imports_no_old_name():
    """mypy sees to the source, since it knows nothing of the table."""
    used = []
    for file in (*TREE.glob("tests/**/*.py"), *TREE.glob("benchmarks/**/*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            for name in (it.name for it in node.names) if isinstance(node, ast.ImportFrom) else ():
                is_old_path = not vc_compat.MODULES.keys().isdisjoint(
                    (node.module, f"{node.module}.{name}")
                )
                if is_old_path or name in vc_compat.NAMES.get(node.module, ()):
                    used.append(f"{file.relative_to(TREE)}: {node.module}.{name}")

    assert used == []
