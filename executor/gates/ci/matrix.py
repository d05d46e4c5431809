"""List the variants of a job's matrix, the likeliest to run on this machine first."""

import re
import sys
from itertools import islice, product

from executor.gates.ci.documents import listed, mapping
from executor.gates.ci.expressions import UNKNOWN
from executor.gates.detect.files import Table

MAX_VARIANTS = 256  # GitHub's own limit
UNUSUAL = re.compile(
    r"nightly|beta|head|dev\b|pypy|jruby|truffle|graal|lowest|oldest|min(imal|imum)?\b|msrv|tip\b"
    r"|\dt\b|arm|aarch|i686|musl|wasm|san\b|sanitiz|valgrind|experimental': 'true",
    re.IGNORECASE,
)
NUMBERED = re.compile(r"\d(?:\.x)?(?:$|')")
PART = re.compile(r"shard|split|group|chunk|index|part|feature", re.IGNORECASE)  # of an axis


def variants(matrix: object) -> list[Table]:
    if isinstance(matrix, str):  # computed by another job
        return [{"*": UNKNOWN}]
    axes = {name: listed(values) for name, values in mapping(matrix).items()}
    included, excluded = (list(map(mapping, axes.pop(key, []))) for key in ("include", "exclude"))
    combinations = islice(product(*axes.values()), MAX_VARIANTS if axes else 0)
    rows = [dict(zip(axes, values, strict=True)) for values in combinations]
    rows = [row for row in rows if not any(entry.items() <= row.items() for entry in excluded)]
    added = []
    for entry in included[:MAX_VARIANTS]:
        fitting = [row for row in rows if all(row[k] == entry[k] for k in entry.keys() & axes)]
        for row in fitting:
            row.update(entry)
        if not fitting:
            added.append(entry)
    return sorted(rows + added, key=_distance) or [{}]


def versions(variant: Table) -> set[str]:
    """Return the values that look like a version, such as `3.12`, `20.x` or `g++-13`."""
    values = (str(value) for name, value in variant.items() if not PART.search(name))
    return {value for value in values if NUMBERED.search(value)}


def _distance(variant: Table) -> tuple[int, bool, bool]:
    python = f"'{sys.version_info.major}.{sys.version_info.minor}'"
    lints = str(variant.get("lint", "")).lower() not in ("", "false")
    return len(UNUSUAL.findall(str(variant))), not lints, python not in str(variant)
