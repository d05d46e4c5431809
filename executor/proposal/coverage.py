"""Tell which projects and test files a set of gates covers, from their commands alone."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, partial
from itertools import pairwise
from posixpath import basename, join, normpath

from executor.configuration.settings import GateSettings
from executor.landing.guard.languages import is_source, is_test_material
from executor.proposal import languages
from executor.proposal.checkout import Checkout, folder_of, is_within, upwards
from executor.proposal.project import Project, owner
from executor.proposal.search import NOT_OUR_OWN
from executor.proposal.steps import Step, steps_of

_NAMED_AS_A_TEST = re.compile(
    r"^test_.*\.(py|rb|c\w*)$|^tests?\.(py|m?js)$|([-_.](tests?|spec|cy)|Tests?|Spec)\.(?!sh$)"
)
_IN_A_BROWSER = re.compile(r"\b(e2e|cypress|playwright)\b")
_EXCLUDING = re.compile(r"--(ignore|exclude|deselect|cov|require|config|setup|import)|-[rcI]")


class Coverage:
    def __init__(
        self, checkout: Checkout, projects: list[Project], gates: Iterable[GateSettings]
    ) -> None:
        self._checkout, self._projects = checkout, projects
        self._owner = cache(partial(owner, projects))
        steps = (step for gate in gates for step in steps_of(checkout, gate))
        self._steps = [(step, self._worked_on(step)) for step in steps]

    def checks(self, project: Project) -> bool:
        """Whether any gate works on the project, or on one of its members."""
        return any(
            project in worked_on and (step.language or step.tests or not project.language)
            for step, worked_on in self._steps
        ) or any(map(self.checks, project.members))

    def tests(self, project: Project) -> bool:
        return any(step.tests and project in worked_on for step, worked_on in self._steps)

    @property
    def tests_anything(self) -> bool:
        return any(step.tests for step, _ in self._steps)

    def tests_not_run(self) -> list[str]:
        """Return the outermost folders of tests in which no gate runs any."""
        by_scope = defaultdict(list)
        for step, worked_on in self._steps:
            for scope in self._scopes(step) if step.tests else ():
                by_scope[scope].append((step, worked_on))
        run = {
            test
            for test in self._test_files
            if any(self._runs(*it, test) for scope in upwards(test) for it in by_scope[scope])
        }
        with_some_run = {folder for path in run for folder in upwards(path)}
        missed = {
            next((it for it in upwards(path)[-2:0:-1] if it not in with_some_run), None)
            or (None if folder_of(path) in with_some_run else ".")
            for path in self._test_files
            if path not in run
        }
        return sorted(filter(None, missed))

    def _worked_on(self, step: Step) -> set[Project]:
        language, named = step.language, self._paths_named(step)
        # From above all projects, `pytest` finds their tests, and `go test` must be told where.
        searched = named or ([step.folder] if language in (None, languages.PYTHON) else [])

        def reaches(place: str, project: Project) -> bool:
            if there := self._owner(place, project.language):
                runs_at_top = place == there.folder and there is project.workspace
                return there.folder == project.folder or runs_at_top
            return place in searched and is_within(project.folder, place)

        return {
            project
            for project in self._projects
            if language in (None, project.language)
            if any(reaches(place, project) for place in (step.folder, *named))
        }

    def _runs(self, step: Step, worked_on: set[Project], test: str) -> bool:
        if step.words[0] == "rake" and not worked_on:  # outside Ruby, it stands in for make
            return True
        kind_of_test = f"{folder_of(test)} {basename(test).partition('.')[2]}"
        if _IN_A_BROWSER.search(kind_of_test) and languages.of_file(test) == languages.JAVASCRIPT:
            return bool(_IN_A_BROWSER.search(" ".join(step.words)))
        language = languages.of_file(test)
        project = language and self._owner(folder_of(test), language)
        if project:
            return project in worked_on
        return not language or step.language in (None, language, languages.C)  # CTest runs anything

    def _scopes(self, step: Step) -> list[str]:
        named = self._paths_named(step)
        with_tests = [it for it in named if it in self._with_tests]
        is_a_script = step.language is None or any(map(self._checkout.files.get, with_tests))
        # CTest runs in a build folder, and its tests lie in the tracked folder above.
        home = next((it for it in upwards(step.folder) if it in self._checkout.folders), ".")
        if step.words[0] == "rake" and basename(home) in ("test", "tests"):
            home = folder_of(home)
        return [home] if is_a_script else with_tests or [home]

    def _paths_named(self, step: Step) -> list[str]:
        """Return the tracked paths among its arguments. `test` in `go test` is no folder."""
        takes_folders = step.language == languages.PYTHON or step.words[0] in ("rspec", "mocha")
        words = (
            re.sub(r"(\*|\.\.\.).*", "", word.rpartition("=")[2])
            for before, word in pairwise(step.words)
            if not _EXCLUDING.fullmatch(before) and not _EXCLUDING.match(word)
            if "/" in word or word not in ("test", "spec", "build") or takes_folders
        )
        paths = (normpath(join(step.folder, word)) for word in words if word)
        return [it for it in paths if it in self._checkout.folders or it in self._checkout.files]

    @cached_property
    def _with_tests(self) -> set[str]:
        return {path for test in self._test_files for path in upwards(test)}

    @cached_property
    def _test_files(self) -> list[str]:
        return [
            path
            for path in self._checkout.files
            if is_source(path) and is_test_material(path) and not NOT_OUR_OWN.search(path)
            if _NAMED_AS_A_TEST.search(basename(path)) or re.search(r"(^|/)tests?/[^/_]+$", path)
        ]
