"""Tell which projects and test files a set of gates covers, from their commands alone."""

import re
from collections.abc import Iterable
from functools import cached_property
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
        self._steps = [step for gate in gates for step in steps_of(checkout, gate)]

    def checks(self, project: Project) -> bool:
        """Whether any gate works on the project, or on one of its members."""
        known = (it for it in self._steps if it.language or it.tests or not project.language)
        return any(self._works_on(it, project) for it in known) or any(
            map(self.checks, project.members)
        )

    def tests(self, project: Project) -> bool:
        return any(step.tests and self._works_on(step, project) for step in self._steps)

    @property
    def tests_anything(self) -> bool:
        return any(step.tests for step in self._steps)

    def tests_not_run(self) -> list[str]:
        """Return the outermost folders of tests in which no gate runs any."""
        scopes = [(step, self._scopes(step)) for step in self._steps if step.tests]
        run = {it for it in self._test_files if any(self._runs(*scope, it) for scope in scopes)}
        with_some_run = {folder for path in run for folder in upwards(path)}
        missed = {
            next((it for it in upwards(path)[-2:0:-1] if it not in with_some_run), None)
            or (None if folder_of(path) in with_some_run else ".")
            for path in self._test_files
            if path not in run
        }
        return sorted(filter(None, missed))

    def _works_on(self, step: Step, project: Project) -> bool:
        if step.language not in (None, project.language):
            return False
        places = (step.folder, *self._paths_named(step))
        return any(self._reaches(it, project, step) for it in places)

    def _reaches(self, place: str, project: Project, step: Step) -> bool:
        if there := owner(self._projects, place, project.language):
            runs_at_top = place == there.folder and there is project.workspace
            return there is project or runs_at_top or there.folder == project.folder
        # From above all projects, as `pytest` at the top, unless it is told where to look.
        searches = step.language in (None, languages.PYTHON)
        starts = self._paths_named(step) or ([place] if searches else [])
        return is_within(project.folder, place) and place in starts

    def _runs(self, step: Step, scopes: list[str], test: str) -> bool:
        if not any(is_within(test, scope) for scope in scopes):
            return False
        if _IN_A_BROWSER.search(test) and languages.of_file(test) == languages.JAVASCRIPT:
            return bool(_IN_A_BROWSER.search(" ".join(step.words)))
        language = languages.of_file(test)
        project = language and owner(self._projects, test, language)
        if project:
            return self._works_on(step, project)
        return not language or step.language in (None, language, languages.C)  # CTest runs anything

    def _scopes(self, step: Step) -> list[str]:
        named = self._paths_named(step)
        with_tests = [it for it in named if any(is_within(test, it) for test in self._test_files)]
        is_a_script = step.language is None or any(map(self._checkout.files.get, with_tests))
        return [step.folder] if is_a_script else with_tests or [step.folder]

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
    def _test_files(self) -> list[str]:
        return [
            path
            for path in self._checkout.files
            if is_source(path) and is_test_material(path) and not NOT_OUR_OWN.search(path)
            if _NAMED_AS_A_TEST.search(basename(path)) or re.search(r"(^|/)tests?/[^/_]+$", path)
        ]
