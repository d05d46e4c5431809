"""What the everyday commands of `bd` need of `typing`, whose import would add a sixth to a read.

Type checkers get the real names, and so does any process that has loaded `typing` already, as `vc`
has. Only `bd` gets the stand-ins.
"""

import sys
from operator import itemgetter

__all__ = ["TYPE_CHECKING", "Any", "BinaryIO", "Literal", "NamedTuple", "NoReturn", "TypeVar"]

TYPE_CHECKING = False

if TYPE_CHECKING or "typing" in sys.modules:
    from typing import Any, BinaryIO, Literal, NamedTuple, NoReturn, TypeVar
else:
    Any = BinaryIO = NoReturn = object
    Literal = tuple  # anything that takes a subscript

    def TypeVar(_name):
        return object

    class NamedTuple(tuple):
        """Unlike `collections.namedtuple`, this compiles no code for each subclass."""

        def __init_subclass__(cls):
            body = vars(cls)
            cls._fields = cls.__match_args__ = tuple(cls.__annotations__)
            cls._field_defaults = {name: body[name] for name in cls._fields if name in body}
            for index, name in enumerate(cls._fields):
                setattr(cls, name, property(itemgetter(index)))

        def __new__(cls, *values, **named):
            if rest := cls._fields[len(values) :]:
                given = cls._field_defaults | named
                values += tuple([given[name] for name in rest if name in given])
            if len(values) != len(cls._fields) or (named and named.keys() - rest):
                raise TypeError(f"{cls.__name__} takes each of {cls._fields} once")
            return tuple.__new__(cls, values)

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            fields = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
            return f"{type(self).__name__}({fields})"

        @classmethod
        def _make(cls, values):
            return cls(*values)

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def _replace(self, /, **changes):
            return type(self)(**self._asdict() | changes)
