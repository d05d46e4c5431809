"""What the everyday commands of `bd` need of `typing`, whose import would add a sixth to a read.

Type checkers get the real names, and so does any process that has loaded `typing` already, as `vc`
has. Only `bd` gets the stand-ins.
"""

import sys
from collections import namedtuple

__all__ = ["TYPE_CHECKING", "Any", "BinaryIO", "Literal", "NamedTuple", "NoReturn", "TypeVar"]

TYPE_CHECKING = False

if TYPE_CHECKING or "typing" in sys.modules:
    from typing import Any, BinaryIO, Literal, NamedTuple, NoReturn, TypeVar
else:
    Any = BinaryIO = NoReturn = object
    Literal = tuple  # anything that takes a subscript

    def TypeVar(_name):
        return object

    class _AsNamedTuple(type):
        def __new__(cls, name, _bases, body):
            fields = type(name, (), body).__annotations__  # from Python 3.14, not in `body`
            made = namedtuple(name, fields, defaults=[body[it] for it in fields if it in body])
            for member in body.keys() - fields:
                setattr(made, member, body[member])
            return made

    NamedTuple = type.__new__(_AsNamedTuple, "NamedTuple", (), {})
