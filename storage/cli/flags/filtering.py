"""Give a command the rarer filters, which its help lists by name alone."""

from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from storage.tracker.criteria import CRITERIA, SEVERAL, SWITCH, Test


class Filtering(TyperCommand):
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.params += [
            TyperOption(
                param_decls=[flag],
                is_flag=metavar == SWITCH,
                multiple=metavar == SEVERAL,
                hidden=True,
                expose_value=False,
                callback=_store,
            )
            for flag, (metavar, _) in CRITERIA.items()
        ]

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        lines = [""]  # wrapped here, since typer would break a flag at its dashes
        for flag, (metavar, _) in CRITERIA.items():
            if len(lines[-1] + flag + metavar) > formatter.width - 5:
                lines.append("")
            lines[-1] += f"{flag} {metavar}".strip() + "  "
        with formatter.section("More filters"):
            for line in lines:
                formatter.write(f"  {line.rstrip()}\n")
        super().format_epilog(ctx, formatter)


def given_tests(context: typer.Context) -> dict[str, Test]:
    """Return the test of each rarer filter that was given, by its flag."""
    tests: dict[str, Test] = context.meta.setdefault(__name__, {})
    return tests


def _store(context: typer.Context, option: TyperOption, value: Any) -> None:
    if value.strip() if isinstance(value, str) else value:
        given_tests(context)[option.opts[0]] = CRITERIA[option.opts[0]].build(value)
