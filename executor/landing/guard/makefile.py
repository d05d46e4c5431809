"""The part of a makefile that some targets depend on."""

import re
from fnmatch import fnmatchcase

_ASSIGNMENT = re.compile(
    r"(?:(?:override|define) +)?([\w.-]+) *(?:[:?+!]*=|(?=\n))\s*(.*)", re.DOTALL
)
_RULE = re.compile(r"([^:=\n]+)::?(?!=)([^;\n]*);?(.*)", re.DOTALL)
_STATEMENT = re.compile(r"^define [\s\S]*?^endef|^[^\s#].*(?:\n+(?:\t|#|if|else|endif).*)*", re.M)
_REFERENCE = re.compile(r"\$[({]([\w.-]+)[)}]")
_SETTINGS = ("SHELL", ".SHELLFLAGS", "MAKEFLAGS", "PATH", ".DEFAULT_GOAL")
_SPECIAL_TARGETS = (".IGNORE", ".ONESHELL")
MOST_NESTED_VARIABLES = 5


class Makefile:
    def __init__(self, text: str) -> None:
        self._rules: list[tuple[list[str], list[str], str]] = []
        self._variables: dict[str, list[str]] = {"MAKE": ["make"]}
        self._directives: list[str] = []
        for statement in _STATEMENT.findall(text.replace("\\\n", " ")):
            statement = re.sub(r"(^|\s)#.*", "", statement).strip()
            if match := _ASSIGNMENT.match(statement):
                self._variables.setdefault(match[1], []).append(match[2])
            elif not statement.startswith("export ") and (match := _RULE.match(statement)):
                self._rules.append((match[1].split(), match[2].split(), match[3]))
            else:
                self._directives.append(statement)

    def recipes(self, targets: list[str]) -> list[str]:
        """What making the targets runs. Each line gets a shell of its own."""
        script = self._expand("\n".join(recipe for _, recipe in self._reached(targets)))
        return [line.lstrip("\t @+-") for line in script.split("\n")]

    def includes(self) -> list[str]:
        directives = (self._expand(directive).split() for directive in self._directives)
        return [path for words in directives if words[0].endswith("include") for path in words[1:]]

    def definition(self, targets: list[str]) -> str:
        """Differs between two makefiles if making the targets could."""
        settings = [self._variables.get(name) for name in _SETTINGS]
        reached = repr((self._reached(targets), settings, self._directives))
        return self._expand(reached)

    def _reached(self, targets: list[str]) -> list[tuple[str, str]]:
        first = [names[0] for names, _, _ in self._rules if names and names[0][0] != "."][:1]
        wanted = [*(targets or self._variables.get(".DEFAULT_GOAL", first)), *_SPECIAL_TARGETS]
        reached = []
        for target in wanted:  # grows as it is read
            for names, needs, recipe in self._rules:
                if any(fnmatchcase(target, self._expand(it).replace("%", "*")) for it in names):
                    reached.append((target, recipe))
                    wanted += sorted(set(self._expand(" ".join(needs)).split()) - set(wanted))
        return reached

    def _expand(self, text: str) -> str:
        for _ in range(MOST_NESTED_VARIABLES):
            text = _REFERENCE.sub(lambda it: " ".join(self._variables.get(it[1], [it[0]])), text)
        return text
