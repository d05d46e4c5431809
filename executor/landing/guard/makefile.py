"""Extract the part of a makefile that some targets depend on."""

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
Rule = tuple[list[str], list[str], str]  # targets, prerequisites, recipe


class Makefile:
    def __init__(self, text: str) -> None:
        self._rules: list[Rule] = []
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
        self._plain: dict[str, list[int]] = {}
        self._patterns: list[tuple[str, int]] = []
        for number, (names, _, _) in enumerate(self._rules):
            for name in map(self._expand, names):
                if re.search(r"[%*?[]", name):
                    self._patterns.append((name.replace("%", "*"), number))
                else:
                    self._plain.setdefault(name, []).append(number)

    def recipes(self, targets: list[str]) -> list[str]:
        """Return the lines that making the targets runs. Each gets a shell of its own."""
        script = self._expand("\n".join(recipe for _, recipe in self._reached(targets)))
        return [line.lstrip("\t @+-") for line in script.split("\n")]

    def includes(self) -> list[str]:
        directives = (self._expand(directive).split() for directive in self._directives)
        return [path for words in directives if words[0].endswith("include") for path in words[1:]]

    def definition(self, targets: list[str]) -> str:
        """Return a text that differs between two makefiles if making the targets could."""
        settings = [self._variables.get(name) for name in _SETTINGS]
        reached = repr((self._reached(targets), settings, self._directives))
        return self._expand(reached)

    def _reached(self, targets: list[str]) -> list[tuple[str, str]]:
        first = [names[0] for names, _, _ in self._rules if names and names[0][0] != "."][:1]
        wanted = [*(targets or self._variables.get(".DEFAULT_GOAL", first)), *_SPECIAL_TARGETS]
        seen, reached = set(wanted), []
        for target in wanted:  # grows as it is read
            for _, needs, recipe in self._rules_for(target):
                reached.append((target, recipe))
                new = sorted(set(self._expand(" ".join(needs)).split()) - seen)
                wanted += new
                seen.update(new)
        return reached

    def _rules_for(self, target: str) -> list[Rule]:
        numbers = {*self._plain.get(target, ())}
        numbers.update(number for glob, number in self._patterns if fnmatchcase(target, glob))
        return [self._rules[number] for number in sorted(numbers)]

    def _expand(self, text: str) -> str:
        for _ in range(MOST_NESTED_VARIABLES):
            text = _REFERENCE.sub(lambda it: " ".join(self._variables.get(it[1], [it[0]])), text)
        return text
