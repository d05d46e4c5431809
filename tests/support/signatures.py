"""Importing this makes typer read each command's signature once in a process, not on every call."""

from functools import cache

import typer.main

typer.main.get_params_from_function = cache(typer.main.get_params_from_function)
